// Bindings make numbers, short strings and Buffers in V8's heap themselves, where V8 leaves them room.

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { program } = require('../support/programs.js');

/** Keeps many of each through collections, and then compares them with what JavaScript makes. */
function makeMany() {
  const { deepEqual, equal } = require('node:assert/strict');
  const whole = Buffer.alloc(300, 'the quick brown fox ');
  const kept = [];
  for (let index = 0; index < 20_000; index++) {
    const [start, end] = [index % 7, index % 300];
    const made = [whole.toString('latin1', start, end), whole.subarray(start, end), Buffer.from(`${index}é`)];
    if (index % 37 === 0) kept.push([index, start, end, ...made, performance.now()]);
  }
  globalThis.gc();
  for (const [index, start, end, text, part, pooled, time] of kept) {
    const plain = new Uint8Array(whole.buffer, start, Math.max(end - start, 0));
    const expected = String.fromCharCode(...plain);
    equal(text, expected);
    equal(new Map([[expected, 1]]).get(text), 1);
    deepEqual([part.buffer === whole.buffer, part.byteOffset, part.byteLength], [true, start, plain.length]);
    deepEqual([Buffer.isBuffer(part), [...part]], [true, [...plain]]);
    equal(new TextDecoder().decode(new Uint8Array(pooled.buffer, pooled.byteOffset, pooled.length)), `${index}é`);
    equal(time > 0 && time <= performance.now(), true);
  }
  const memory = new ArrayBuffer(100);
  const parts = [Buffer.from(memory)];
  parts.push(parts[0].subarray(1), parts[0].subarray(2).subarray(3));
  memory.transfer();
  deepEqual(
    parts.map((part) => [part.length, part[0]]),
    parts.map(() => [0, undefined]),
  );
}

for (const flags of [
  [],
  ['--stress-incremental-marking'],
  ['--minor-ms'],
  ['--no-inline-new'],
  ['--track-array-buffer-views'],
]) {
  test(`they are like V8's own, with the flags [${flags}]`, () => {
    const { status, stderr } = program(makeMany, ['--expose-gc', ...flags]);
    assert.equal(status, 0, stderr);
  });
}

test("the snapshot's contexts can be made after scavenges and compactions in any order", () => {
  const collectAndMake = () => {
    const vm = require('node:vm');
    for (const type of ['minor', 'major', 'minor', 'minor', 'major', 'major']) {
      globalThis.gc({ type });
      console.log(vm.runInNewContext('[base, 1].map(String).join("")', { base: type }));
    }
  };
  const { stdout, stderr } = program(collectAndMake, ['--expose-gc', '--compact-on-every-full-gc']);
  assert.equal(stdout, 'minor1\nmajor1\nminor1\nminor1\nmajor1\nmajor1\n', stderr);
});

test('a part of a Buffer has nothing of the whole but its bytes', () => {
  const whole = Object.assign(Buffer.alloc(100, 1), { label: 'whole' });
  const [one, other] = [whole.subarray(1, 3), whole.subarray(1, 3)];
  one.label = 'one';
  one[0] = 2;
  assert.deepEqual([other.label, other[0], whole[1]], [undefined, 2, 2]);
  assert.equal(new WeakMap([[one, 1]]).has(other), false);
  assert.equal(Object.getPrototypeOf(Buffer.prototype.subarray.call(new Uint8Array(100), 1)), Buffer.prototype);
});

test('a part can be taken of a Buffer on any kind of memory', () => {
  const resizable = new ArrayBuffer(4, { maxByteLength: 8 });
  for (const whole of [Buffer.alloc(4), Buffer.from(new SharedArrayBuffer(4)), Buffer.from(resizable, 0, 4)]) {
    whole.subarray(1, 3).fill(7);
    assert.deepEqual([...whole], [0, 7, 7, 0]);
    assert.equal(whole.subarray(4).byteOffset, 4);
  }
  const part = Buffer.from(resizable, 0, 4).subarray(2);
  resizable.resize(3);
  assert.equal(part.length, 0);
});
