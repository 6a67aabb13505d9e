const assert = require('node:assert/strict');
const { test } = require('node:test');
const vm = require('node:vm');
const { seeded } = require('../support/random.js');

/** A context has V8's own function. */
const stringifyByV8 = vm.runInNewContext('JSON.stringify');

function outcome(stringify, ...values) {
  try {
    return stringify(...values);
  } catch (error) {
    return { failure: `${error}` };
  }
}

/** Rondo goes first, since V8 flattens the strings that it reads. */
const agrees = (value, space) =>
  assert.deepEqual(outcome(JSON.stringify, value, null, space), outcome(stringifyByV8, value, null, space));

const CHARACTERS = [...'"\\/\0\b\t\n\v\f\r\x1f\x7f\x80é\xff\u0100\u2028名😀'];
const NUMBERS = [
  0,
  -0,
  NaN,
  Infinity,
  2 ** 31,
  -(2 ** 31),
  2 ** 53 - 1,
  2 ** 53,
  2 ** 52 - 0.5,
  1e21,
  1e-5,
  9.9e-6,
  5e-324,
];
const SPACES = [undefined, undefined, undefined, null, 0, 2, -1, 11, 2.5, '', '\t', '"-,', 'é', 'eleven-long', true];

class Point {
  #hidden = 1;
  get size() {
    return this.#hidden;
  }
}

const RARE = [
  () => () => {},
  () => Symbol('value'),
  () => 1n,
  () => '\ud800',
  () => Object('boxed'),
  () => Buffer.from('ab'),
  () => new Map([[1, 2]]),
  () => new Error('failed'),
  () => new Proxy({ a: 1 }, {}),
  () => Object.create(new Proxy({}, { get: () => () => 'from a proxy' })),
  () => Object.create({ toJSON: (key) => key }),
  () => Object.defineProperty({ a: 1 }, 'toJSON', { value: () => 'hidden' }),
  () => Object.assign(Object.create(null), { toJSON: () => 'in a dictionary' }),
  () => Object.create(Object.assign(Object.create(null), { toJSON: () => 'inherited from a dictionary' })),
  () => Object.defineProperty({}, 'a', { get: () => 1, enumerable: true }),
  () => Object.defineProperty(Object.create(null), 'a', { get: () => 1, enumerable: true }),
  () => Object.assign([1], { toJSON: () => 'a list' }),
  () => Object.setPrototypeOf([1.5], { toJSON: () => 'numbers' }),
  () => Object.assign(new Date(0), { toISOString: () => 'own' }),
  () => Object.setPrototypeOf(new Date(0), null),
  () => Object.assign(Array.from({ length: 1 }), { 3: 0.5 }),
  () => ({ b: 1, 2: 1, 1: 2 }),
  () => ({ toJSON: 1, get: 2 }),
  () => new Date(NaN),
  () => new Date(-1),
  () => new Date(8e15),
  () => JSON.rawJSON('1e1000'),
  () => vm.runInNewContext('({ list: [new Date(5)] })'),
];

function generator(seed) {
  const { below, pick } = seeded(seed);
  const bits = new DataView(new ArrayBuffer(8));
  const several = (most, make) => Array.from({ length: below(most) }, make);
  const piece = (rarity = pick([1, 8, 1000])) =>
    several(pick([4, 20, 40, 400]), () => (below(rarity) ? pick('abc xyz') : pick(CHARACTERS))).join('');
  const text = () => several(pick([2, 2, 4, 24]), () => piece().slice(below(2))).reduce((all, next) => all + next, '');
  const anyDouble = () => {
    for (const at of [0, 4]) bits.setUint32(at, below(2 ** 32));
    return bits.getFloat64(0);
  };
  const number = () =>
    pick([() => pick(NUMBERS), anyDouble, () => (below(2 ** 32) - 2 ** 31) / 10 ** below(16), () => below(200) - 20])();
  const fields = (depth) =>
    several(7, () => [below(3) ? pick(['id', 'name', '']) + pick('abc') : text(), value(depth)]);
  const makers = [
    text,
    number,
    () => pick([true, false, null, undefined]),
    () => (below(12) ? new Date(below(2 ** 32) * 59_000 + below(1000)) : pick(RARE)()),
    () => several(6, number),
    (depth) => several(6, () => value(depth)),
    (depth) => pick([Object, Object.freeze])(Object.fromEntries(fields(depth))),
    (depth) =>
      Object.assign(
        pick([new Point(), Object.create(null), { [Symbol('key')]: 1 }]),
        Object.fromEntries(fields(depth)),
      ),
    (depth) => {
      const object = Object.defineProperty({ gone: 1, ...Object.fromEntries(fields(depth)) }, 'unlisted', { value: 1 });
      if (below(2)) delete object.gone;
      return object;
    },
  ];
  const value = (depth) => makers[below(depth === 0 ? 4 : makers.length)](depth - 1);
  return { value, space: () => pick(SPACES) };
}

test('random values give what V8 gives', () => {
  const { value, space } = generator(process.env.SEED ?? 'stringify');
  for (let round = 0; round < 6000; round++) agrees(value(round % 4), space());
  for (const make of RARE) for (const value of [make(), [make()], { key: make() }]) agrees(value);
});

test('each character is escaped wherever it stands', () => {
  const characters = [...Array.from({ length: 257 }, (_, code) => String.fromCharCode(code)), '😀'];
  for (const before of [0, 1, 15, 16, 17, 31, 158, 159, 160]) {
    for (const character of characters) {
      const text = ['a'.repeat(before), character, 'b'.repeat(before % 3)].join('');
      agrees({ [text]: text });
    }
  }
});

test('cycles, depth and length beyond the limits are left to V8', () => {
  const cycle = { list: [{}] };
  cycle.list[0].back = cycle;
  assert.throws(() => JSON.stringify(cycle), { name: 'TypeError', message: /property 'back' closes the circle/ });
  const shared = { a: 1 };
  assert.equal(JSON.stringify([shared, { shared }]), '[{"a":1},{"shared":{"a":1}}]');
  for (const depth of [63, 64, 65, 1000]) agrees(JSON.parse(`${'[{"a":'.repeat(depth)}1${'}]'.repeat(depth)}`), 1);
  const line = Buffer.alloc(1 << 16, 'é\n').toString();
  for (const length of [40, 1100])
    assert.ok(JSON.stringify(Array(length).fill(line)) === stringifyByV8(Array(length).fill(line)));
  assert.equal(JSON.stringify(['plain']), '["plain"]');
});

test('replacers and changed prototypes are heeded', () => {
  assert.equal(JSON.stringify({ a: 1, b: 2 }, ['b']), '{"b":2}');
  assert.equal(
    JSON.stringify([1], (key, value) => (key === '0' ? 'one' : value)),
    '["one"]',
  );
  const changes = [
    [Object.prototype, 'toJSON'],
    [Array.prototype, 'toJSON'],
    [Point.prototype, 'toJSON'],
    ...['toJSON', 'toISOString', 'valueOf', Symbol.toPrimitive].map((key) => [Date.prototype, key]),
  ];
  const value = { list: [new Point(), new Date(5)] };
  const usual = '{"list":[{},"1970-01-01T00:00:00.005Z"]}';
  for (const [holder, key] of changes) {
    const before = Object.getOwnPropertyDescriptor(holder, key);
    Object.defineProperty(holder, key, { value: () => NaN, configurable: true });
    const [ours, expected] = [JSON.stringify(value), stringifyByV8(value)];
    if (before) Object.defineProperty(holder, key, before);
    else delete holder[key];
    assert.deepEqual([ours, ours === usual, JSON.stringify(value)], [expected, false, usual]);
  }
});

test('it looks like the function that it replaces', () => {
  const { stringify } = JSON;
  assert.deepEqual(Object.getOwnPropertyDescriptors(stringify), { ...Object.getOwnPropertyDescriptors(stringifyByV8) });
  assert.equal(`${stringify}`, 'function stringify() { [native code] }');
  assert.equal(Object.keys(JSON).length, 0);
  assert.throws(
    () => JSON.stringify(1n),
    ({ stack }) => /^TypeError.*\n +at JSON\.stringify \(<anonymous>\)\n.*stringify\.test\.js/.test(stack),
  );
});
