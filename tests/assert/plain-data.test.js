// Plain data is compared natively. A proxy around each object leaves the same data to the general comparison.
const assert = require('node:assert/strict');
const { createSecretKey } = require('node:crypto');
const { test } = require('node:test');
const { isDeepStrictEqual } = require('node:util');
const { LEAVES, randomData } = require('../support/data.js');
const { seeded } = require('../support/random.js');

function veiled(value) {
  const isPlain = Array.isArray(value) || (value?.constructor === Object && Object.isExtensible(value));
  return isPlain ? new Proxy(value, { get: (target, key) => veiled(target[key]) }) : value;
}

function check(one, other) {
  const answer = isDeepStrictEqual(one, other);
  assert.equal(answer, isDeepStrictEqual(veiled(one), veiled(other)));
  return answer;
}

test('each kind of value equals its twin and no other', () => {
  for (const [place, make] of LEAVES.entries()) {
    for (const [otherPlace, makeOther] of LEAVES.entries()) {
      const answer = check({ a: [make()] }, { a: [makeOther()] });
      if (place === otherPlace) assert.ok(answer, `${make}`);
    }
  }
  for (let seed = 0; seed < 300; seed++) {
    assert.ok(check(randomData(seeded(seed)), randomData(seeded(seed))));
    check(randomData(seeded(seed), 1), randomData(seeded(-seed), 1));
  }
});

test('large sets and maps are paired in any order', () => {
  const shuffled = (list) => list.map((_, index) => list[(index * 7 + 3) % list.length]);
  const members = () => Array.from({ length: 60 }, (_, seed) => [randomData(seeded(seed % 50), 2)]);
  assert.ok(isDeepStrictEqual(new Set(members()), new Set(shuffled(members()))));
  assert.ok(isDeepStrictEqual(new Set(members()), new Set(members().reverse())));
  assert.ok(!isDeepStrictEqual(new Set(members()), new Set(shuffled(members()).with(9, ['other']))));
  const entries = (value) =>
    Array.from({ length: 20 }, (_, id) => [id % 2 ? { id, b: 0 } : { b: 0, id: 0 }, value ?? id]);
  assert.ok(isDeepStrictEqual(new Map(entries()), new Map(shuffled(entries()))));
  assert.ok(!isDeepStrictEqual(new Map(entries()), new Map(shuffled(entries(0)))));
});

test('small differences are found', () => {
  const symbol = Symbol();
  const tags = new WeakMap();
  const prototype = {
    get [Symbol.toStringTag]() {
      return tags.get(this);
    },
  };
  const tagged = (tag, made = Object.create(prototype)) => (tags.set(made, tag), made);
  const pairs = [
    [[0], [-0]],
    [tagged('One'), tagged('Other')],
    [new Date(1), new Date(2)],
    [new Date(1), Object.assign(new Date(1), { 0: 1 })],
    [new URL('http://a.example'), new URL('http://b.example')],
    [createSecretKey('a'), createSecretKey('b')],
    [new (class One {})(), new (class Other {})()],
    [
      [0.5, 0],
      [0.5, -0],
    ],
    [[undefined], Array(1)],
    [[1], Object.assign([1], { named: 1 })],
    [[1], Object.setPrototypeOf([1], Object.prototype)],
    [{ a: 1 }, { b: 1 }],
    [{ a: 1 }, { a: 1, 0: 1 }],
    [{ a: 1 }, { a: 1, [symbol]: 1 }],
    [
      { a: 1, [symbol]: 1 },
      { a: 1, [symbol]: 2 },
    ],
    [{ a: 1 }, require('node:vm').runInNewContext('({ a: 1 })')],
    [new Uint8Array(1), Object.assign(new Uint8Array(1), { named: 1 })],
  ];
  for (const [one, other] of pairs) assert.ok(!isDeepStrictEqual(one, other) && !isDeepStrictEqual(other, one));
  assert.ok(isDeepStrictEqual({ a: 1, b: 2 }, { b: 2, a: 1 }));
});

test('what both sides share is not walked to its end', () => {
  let shared = [1];
  // It has 8 ** 14 leaves.
  for (let depth = 0; depth < 14; depth++) shared = Array(8).fill(shared);
  assert.ok(isDeepStrictEqual({ shared, n: 1 }, { shared, n: 1 }));
  assert.ok(!isDeepStrictEqual({ shared, n: 1 }, { shared, n: 2 }));
});
