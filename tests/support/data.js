'use strict';

class Point {
  x = 1;
}

const joined = (...parts) => parts.reduce((whole, part) => whole + part);
const grown = (count) =>
  Object.assign({}, ...Array.from({ length: count }, (_, index) => ({ [`k${index}`]: index / 2 })));

/** Each makes a fresh value. Between them they have every way in which V8 stores plain data, and its neighbours. */
const LEAVES = [
  ...[undefined, null, true, false, 0, -0, -1, 2 ** 31 - 1, -(2 ** 31), 2 ** 31, 0.5, NaN, 7n].map((it) => () => it),
  ...['', 'a', 'é', '日本', '\ud800', 'long '.repeat(40)].map((it) => () => it),
  () => joined('a piece of narrow text, ', 'and another', ' é'),
  () => joined('a piece of narrow text, ', '日本語', ' and narrow again'),
  () => joined(...Array.from({ length: 200 }, (_, index) => `piece ${index}`)),
  () => 'a text that is long enough to be sliced'.slice(2, 30),
  () => [0.5, -0, 2],
  () => [0.5, NaN],
  () => Object.assign(Array(3), { 0: 0.5 }),
  () => Object.assign(Array(2), { 0: 'a' }),
  () => [undefined, 'a'],
  () => Object.assign([1], { named: 1 }),
  () => Object.freeze([1]),
  () => Object.freeze({ a: 1 }),
  () => grown(12),
  () => grown(1100),
  () => ({ 1: 'index', a: 1 }),
  () => ({ 4294967295: 'past the last index' }),
  () => JSON.parse('{"__proto__":1}'),
  () => Object.defineProperty({ a: 1 }, 'hidden', { value: 2 }),
  () => Object.defineProperty({}, 'got', { get: () => 3, enumerable: true }),
  () => ({ a: 1, [Symbol.for('symbol')]: 2 }),
  () => ({ __proto__: { inherited: 1 }, a: 1 }),
  () => new Point(),
  () => new Date(5),
  () => new Date(-5e12),
  () => Object.assign(new Date(5), { named: 1 }),
  () => new Map([[1, {}]]),
];

/** Nested arrays and objects, some of them met twice. */
function randomData(random, depth = 3, made = []) {
  const choice = random.below(depth > 0 ? 8 : 2);
  if (choice === 0 && made.length > 0) return random.pick(made);
  if (choice < 2) return random.pick(LEAVES)();
  const items = Array.from({ length: random.below(3) }, () => randomData(random, depth - 1, made));
  made.push(choice < 5 ? items : Object.fromEntries(items.map((item) => [random.pick(['a', 'b', 'ü', '語']), item])));
  return made.at(-1);
}

module.exports = { LEAVES, randomData };
