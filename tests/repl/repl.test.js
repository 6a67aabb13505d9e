'use strict';
const assert = require('node:assert');
const fs = require('node:fs');
const { execFileSync } = require('node:child_process');
const repl = require('node:repl');
const { PassThrough } = require('node:stream');
const { test } = require('node:test');
const { promisify } = require('node:util');
const { scratch } = require('../support/scratch.js');

function session(...lines) {
  const output = execFileSync(process.execPath, ['-i'], { input: `${lines.join('\n')}\n`, encoding: 'utf8' });
  return output
    .split('\n')
    .slice(2, -1)
    .map((line) => line.replace(/^([>|] )+/, ''));
}

const start = (options) => repl.start({ input: new PassThrough(), output: new PassThrough(), ...options });

test('input may span lines, await and fail', () => {
  const lines = session(
    'Math.max(1,',
    '2)',
    '{ a: _ }',
    'const late = await Promise.resolve(3)',
    'late',
    'nothing',
    'await Promise.reject(5)',
  );
  assert.deepStrictEqual(lines, [
    '2',
    '{ a: 2 }',
    'undefined',
    '3',
    'Uncaught ReferenceError: nothing is not defined',
    'Uncaught 5',
  ]);
});

test('import() works with and without await', () => {
  const lines = session(
    "void (globalThis.loading = import('node:path'))",
    '(await loading).sep',
    "(await import('node:os')).EOL",
  );
  assert.deepStrictEqual(lines, ['undefined', "'/'", "'\\n'"]);
});

test('completion finds names and properties without side effects', async (t) => {
  const server = start();
  t.after(() => server.close());
  server.write('let calls = 0, garden = { rose: 1, get wet() { return calls++, {} } }\n');
  const complete = async (line) => (await promisify(server.complete).call(server, line))[0];
  assert.deepStrictEqual(await complete('f(gard'), ['garden']);
  assert.deepStrictEqual(await complete('garden.ro'), ['garden.rose']);
  assert.deepStrictEqual(await complete('garden.wet.'), []);
  assert.deepStrictEqual(await complete('require("node:querys'), ['node:querystring']);
  server.write('calls\n');
  assert.strictEqual(server.last, 0);
});

test('history outlives a session', async (t) => {
  const file = scratch(t)('history');
  const open = async () => {
    const server = start({ terminal: true });
    t.after(() => server.close());
    return promisify(server.setupHistory).call(server, file);
  };
  (await open()).write('1 + 1\n[\n2,\n\n].length\n');
  assert.strictEqual(fs.readFileSync(file, 'utf8'), '].length\r\r2,\r[\n1 + 1');
  const later = await open();
  assert.deepStrictEqual(later.history, ['[\n2,\n\n].length', '1 + 1']);
  later.write('', { name: 'up' });
  later.write(' + 6\n');
  assert.strictEqual(later.last, 7);
});
