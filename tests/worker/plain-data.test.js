// Plain data is copied, or written as a message is, without V8's serializer. A date beside it sends the same data through V8.
const assert = require('node:assert/strict');
const { test } = require('node:test');
const { inspect } = require('node:util');
const { markAsUncloneable } = require('node:worker_threads');
const { LEAVES, randomData } = require('../support/data.js');
const { seeded } = require('../support/random.js');

const whole = (value) => inspect(value, { depth: null, showHidden: true, maxArrayLength: null, maxStringLength: null });

function checkAgainstV8(value) {
  const copies = [structuredClone(value), structuredClone(value, { transfer: [] })];
  const expected = whole(structuredClone([new Date(), value])[1]);
  for (const copy of copies) assert.equal(whole(copy), expected);
}

test('each kind of value is copied as V8 copies it', () => {
  for (const make of LEAVES) for (const value of [make(), [make()], { a: make() }]) checkAgainstV8(value);
  const random = seeded('cloning');
  for (let round = 0; round < 500; round++) checkAgainstV8(randomData(random));
});

test('objects that are met twice stay one', () => {
  const [shared, numbers] = [{}, [0.5]];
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

test('deep data is copied, and data too deep for the stack is an error', () => {
  const nested = (depth) => Array.from({ length: depth }).reduce((inner) => [inner], []);
  assert.equal(JSON.stringify(structuredClone(nested(200))), JSON.stringify(nested(200)));
  assert.throws(() => structuredClone(nested(200_000)), RangeError);
});
