// Plain data is copied, or written as a message is, without V8's serializer. A regular expression beside it sends the same data through V8.
const assert = require('node:assert/strict');
const { test } = require('node:test');
const { inspect } = require('node:util');
const v8 = require('node:v8');
const { markAsUncloneable } = require('node:worker_threads');
const { LEAVES, randomData } = require('../support/data.js');
const { program } = require('../support/programs.js');
const { seeded } = require('../support/random.js');

const whole = (value) => inspect(value, { depth: null, showHidden: true, maxArrayLength: null, maxStringLength: null });

function checkAgainstV8(value) {
  const copies = [structuredClone(value), structuredClone(value, { transfer: [] })];
  copies.push(v8.deserialize(v8.serialize(value)));
  const expected = whole(structuredClone([/x/, value])[1]);
  for (const copy of copies) assert.equal(whole(copy), expected);
}

test('each kind of value is copied as V8 copies it', () => {
  for (const make of LEAVES) for (const value of [make(), [make()], { a: make() }]) checkAgainstV8(value);
  const random = seeded('cloning');
  for (let round = 0; round < 500; round++) checkAgainstV8(randomData(random));
});

test('v8.serialize writes the bytes that V8 writes', () => {
  const wide = [1, 63, 64, 9000].map((length) => '語'.repeat(length));
  for (const value of [...wide, ...wide.map((text) => [1, text]), { a: [-1, 0.5, null], b: [0.5], c: new Date(5) }]) {
    const serializer = new v8.Serializer();
    serializer.writeHeader();
    serializer.writeValue(value);
    assert.deepEqual(v8.serialize(value), serializer.releaseBuffer());
  }
});

test('damaged bytes are read, or refused, as V8 does', () => {
  const outcomeOf = (read) => {
    try {
      return whole(read());
    } catch (error) {
      return error.message;
    }
  };
  const random = seeded('damage');
  const tags = Buffer.from('\0\x01\x02\x80"c0_TINDoA{$^a1');
  for (let round = 0; round < 3000; round++) {
    const bytes = v8.serialize({ a: [round, 'a', { 語: 0.5, a: null, b: '1' }], b: new Date(round), c: [[], {}] });
    for (let left = random.below(3); left >= 0; left--) bytes[2 + random.below(bytes.length - 2)] = random.pick(tags);
    const reader = new v8.DefaultDeserializer(bytes);
    reader.readHeader();
    assert.equal(
      outcomeOf(() => v8.deserialize(bytes)),
      outcomeOf(() => reader.readValue()),
    );
  }
});

test('optimised code sees the right values as a field takes ever more kinds, while the heap is collected', () => {
  const body = () => {
    const { deepStrictEqual } = require('node:assert');
    const kinds = [(n) => n, (n) => n + 0.5, (n) => ({ n }), (n) => ({ m: n }), (n) => [n], String, () => null];
    const kept = [];
    for (let shape = 0; shape < 12; shape++) {
      const keys = Array.from({ length: shape + 1 }, (_, index) => `k${shape}_${index}`);
      const read = new Function('it', `return [${keys.map((key) => `it.${key}?.n ?? it.${key}`)}]`);
      for (let round = 0; round < 1500; round++) {
        const kindAt = (index) => kinds[(shape + index + Math.floor(round / (400 + index * 50))) % kinds.length];
        const value = Object.fromEntries(keys.map((key, index) => [key, kindAt(index)(round)]));
        const copy = structuredClone(value, { transfer: [] });
        deepStrictEqual(
          read(copy),
          keys.map((key) => value[key]?.n ?? value[key]),
        );
        for (const each of [value, copy]) Object.assign(each, { added: round, [keys[0]]: each[keys[0]] });
        if (round % 50 === 0) kept.push([copy, value]);
      }
    }
    for (const [copy, value] of kept) deepStrictEqual(copy, value);
    console.log(kept.length);
  };
  const { stdout, stderr } = program(body, ['--gc-interval=300', '--stress-compaction']);
  assert.equal(stdout, '360\n', stderr);
});

test('objects that are met twice stay one', () => {
  const [shared, numbers] = [new Date(), [0.5]];
  const value = { numbers, list: [shared, shared, numbers] };
  value.self = value;
  const copy = structuredClone(value);
  assert.ok(copy.self === copy && copy.list[0] === copy.list[1] && copy.list[2] === copy.numbers);
  assert.notEqual(copy.list[0], shared);
});

test('a copy shares nothing with its source, and is of the base classes', () => {
  class List extends Array {}
  const value = JSON.parse('{"__proto__":{"a":[[]]}}');
  value.list = List.of({});
  const copy = structuredClone(value);
  const inner = (holder) => Object.values(holder)[0].a[0];
  assert.ok(inner(copy) !== inner(value) && copy.list[0] !== value.list[0]);
  assert.deepEqual([copy, copy.list].map(Object.getPrototypeOf), [Object.prototype, Array.prototype]);
});

test('a getter runs once, and what cannot be copied is refused', () => {
  let reads = 0;
  structuredClone([{ a: 1 }, Object.defineProperty({}, 'got', { get: () => ++reads, enumerable: true })]);
  assert.equal(reads, 1);
  const marked = { a: 1 };
  markAsUncloneable(marked);
  for (const part of [marked, new Proxy({}, {}), new Proxy([], {}), Symbol(), () => {}]) {
    assert.throws(() => structuredClone({ part }), { name: 'DataCloneError' });
  }
});

test("the library's classes are not taken for plain ones", () => {
  const histogram = require('node:perf_hooks').createHistogram();
  const { copied } = structuredClone({ copied: [histogram, new Blob(['a']), new DOMException('gone')] });
  assert.deepEqual([copied[0].count, copied[1].size, copied[2].message], [0, 1, 'gone']);
  assert.throws(() => structuredClone([new URL('http://a.example')]), { name: 'DataCloneError' });
});

test('deep data is copied, and data too deep for the stack is an error', () => {
  const nested = (depth) => Array.from({ length: depth }).reduce((inner) => [inner], []);
  assert.equal(JSON.stringify(structuredClone(nested(200))), JSON.stringify(nested(200)));
  assert.throws(() => structuredClone(nested(200_000)), RangeError);
});
