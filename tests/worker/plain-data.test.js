// Plain data is copied, or written as a message is, without V8's serializer. A regular expression beside it sends the same data through V8.
const assert = require('node:assert/strict');
const { test } = require('node:test');
const { inspect } = require('node:util');
const v8 = require('node:v8');
const { markAsUncloneable } = require('node:worker_threads');
const { LEAVES, randomData } = require('../support/data.js');
const { seeded } = require('../support/random.js');

const whole = (value) => inspect(value, { depth: null, showHidden: true, maxArrayLength: null, maxStringLength: null });

function checkAgainstV8(value) {
  const copies = [structuredClone(value), structuredClone(value, { transfer: [] })];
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
