'use strict';
const assert = require('node:assert');
const { Console } = require('node:console');
const { PassThrough, Writable } = require('node:stream');
const { test } = require('node:test');
const { outputOf } = require('../support/programs.js');

function printedBy(use) {
  const stream = new PassThrough({ encoding: 'utf8' });
  use(new Console(stream));
  return stream.read();
}

const run = (source) => outputOf(['-e', source]);

test('groups indent every line', () => {
  const text = printedBy(({ group, groupEnd, log, count }) => [group('a'), log('b\nc'), groupEnd(), count(), count()]);
  assert.strictEqual(text, 'a\n  b\n  c\ndefault: 1\ndefault: 2\n');
});

test('a table allows for wide characters', () => {
  const lines = [
    '┌─────────┬────────┐',
    '│ (index) │ a      │',
    '├─────────┼────────┤',
    "│ 0       │ '日本' │",
    '└─────────┴────────┘',
    '',
  ];
  assert.strictEqual(
    printedBy(({ table }) => table([{ a: '日本' }])),
    lines.join('\n'),
  );
});

test('a broken stream throws only if asked to', () => {
  const broken = () => new Writable({ write: () => assert.fail('broken') });
  new Console(broken()).log('lost');
  assert.throws(() => new Console({ stdout: broken(), ignoreErrors: false }).log('lost'), /broken/);
});

test('the global console keeps its order with process.stdout, and follows a patch', () => {
  const patch =
    'const { write } = process.stdout; process.stdout.write = (text) => write.call(process.stdout, `<${text}`)';
  assert.strictEqual(run(`console.log(1); process.stdout.write('2'); ${patch}; console.log(3)`), '1\n2<3\n');
});

test('the global console follows a replaced process.stdout', () => {
  const replace =
    "Object.defineProperty(process, 'stdout', { value: { write: (text) => fs.writeSync(1, `<${text}`) } })";
  assert.strictEqual(run(`${replace}; console.log('a')`), '<a\n');
});
