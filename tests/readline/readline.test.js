'use strict';
const assert = require('node:assert');
const readline = require('node:readline');
const { PassThrough, Readable } = require('node:stream');
const { test } = require('node:test');

// A dumb terminal gets no editing.
process.env.TERM = 'xterm';

function terminal(options) {
  const [input, output] = [new PassThrough(), new PassThrough({ encoding: 'utf8' })];
  const reader = readline.createInterface({ input, output, terminal: true, ...options });
  return { reader, output, type: (text) => input.emit('data', text) };
}

test('lines are the same wherever the input is cut', async () => {
  const bytes = Buffer.from('a\r\né\n\nb\rc');
  for (let cut = 1; cut < bytes.length; cut++) {
    const input = Readable.from([bytes.subarray(0, cut), bytes.subarray(cut)]);
    const lines = await Array.fromAsync(readline.createInterface({ input, crlfDelay: Infinity }));
    assert.deepStrictEqual(lines, ['a', 'é', '', 'b', 'c']);
  }
});

test('a slow taker pauses the input and loses nothing', async () => {
  const input = Readable.from(Array(20).fill('x\n'.repeat(500)));
  const reader = readline.createInterface({ input });
  let pauses = 0;
  reader.on('pause', () => pauses++);
  assert.strictEqual((await Array.fromAsync(reader)).length, 10000);
  assert.ok(pauses > 1);
});

test('an error of the input ends the iteration', async () => {
  const input = new PassThrough();
  const lines = Array.fromAsync(readline.createInterface({ input }));
  input.destroy(new Error('torn'));
  await assert.rejects(lines, /torn/);
});

test('keys edit the line', () => {
  const { reader, type } = terminal();
  type('one two😀\x7f\x1bb\x0b\x01\x19 ');
  assert.deepStrictEqual([reader.line, reader.cursor], ['two one ', 4]);
  type('\rt\x1b[A');
  assert.strictEqual(reader.line, 'two one ');
});

test('a tab completes what the candidates share', () => {
  const { reader, type } = terminal({ completer: (line) => [['status', 'stash'], line] });
  type('s\t');
  assert.strictEqual(reader.line, 'sta');
});

test('sequences become named keys', () => {
  const input = new PassThrough();
  const keys = [];
  readline.emitKeypressEvents(input);
  input.on('keypress', (_, { name, ctrl, shift }) => keys.push([name, ctrl, shift]));
  for (const piece of ['\x1b[1;', '5C\x1b[15~A']) input.emit('data', piece);
  assert.deepStrictEqual(keys, [
    ['right', true, false],
    ['f5', false, false],
    ['a', false, true],
  ]);
});

test('a promised question is answered or aborted', async () => {
  const input = new PassThrough();
  const reader = readline.promises.createInterface({ input });
  const answer = reader.question('?');
  input.write('yes\n');
  assert.strictEqual(await answer, 'yes');
  await assert.rejects(reader.question('?', { signal: AbortSignal.abort() }), { name: 'AbortError' });
  reader.close();
  await assert.rejects(reader.question('?'), { code: 'ERR_USE_AFTER_CLOSE' });
});
