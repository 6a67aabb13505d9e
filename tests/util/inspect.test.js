'use strict';
const assert = require('node:assert');
const { test } = require('node:test');
const { format, formatWithOptions, inspect, stripVTControlCharacters } = require('node:util');

test('shows each kind of value', () => {
  class Shelf extends Map {}
  const holes = [1];
  holes[3] = 4;
  const cases = [
    [-0, '-0'],
    ["it's", `"it's"`],
    ['\ud800\n', "'\\ud800\\n'"],
    [holes, '[ 1, <2 empty items>, 4 ]'],
    [{ 'a-b': 1n, [Symbol('s')]: null }, "{ 'a-b': 1n, Symbol(s): null }"],
    [new Shelf([[1, new Set([2])]]), 'Shelf(1) [Map] { 1 => Set(1) { 2 } }'],
    [Shelf, '[class Shelf extends Map]'],
    [Object.create(null), '[Object: null prototype] {}'],
    [new Intl.Collator(), 'Intl.Collator {}'],
    [Promise.resolve(4), 'Promise { 4 }'],
    [new Uint8Array([1, 255]).buffer, 'ArrayBuffer { [Uint8Contents]: <01 ff>, [byteLength]: 2 }'],
    [new Map([[1, 2]]).entries(), '[Map Entries] { [ 1, 2 ] }'],
    [Object('a'), "[String: 'a']"],
    [{ a: { b: { c: { d: 1 } } } }, '{ a: { b: { c: [Object] } } }'],
  ];
  for (const [value, text] of cases) assert.strictEqual(inspect(value), text);
});

test('labels cycles', () => {
  const ring = { next: {} };
  ring.next.next = ring;
  assert.strictEqual(inspect(ring), '<ref *1> { next: { next: [Circular *1] } }');
});

test('runs no getter and no trap', () => {
  const refuse = () => assert.fail('ran');
  const guarded = Object.defineProperty({}, 'a', { get: refuse, enumerable: true });
  assert.strictEqual(inspect(guarded), '{ a: [Getter] }');
  assert.strictEqual(inspect(new Proxy([1], new Proxy({}, { get: refuse }))), 'Proxy([ 1 ])');
});

test('puts many numbers in a grid, and cuts long lists', () => {
  assert.strictEqual(inspect([1, 20, 3, 4, 500, 6, 7]), '[\n    1, 20, 3, 4,\n  500,  6, 7\n]');
  assert.match(inspect(new Uint8Array(1e6)), /\.\.\. 999900 more items\n\]$/);
});

test('survives a nesting deeper than the stack', () => {
  let deep = [];
  for (let level = 0; level < 20000; level++) deep = [deep];
  assert.match(inspect(deep, { depth: null, compact: true }), /Inspection interrupted prematurely/);
});

test('shows errors with their class and cause', () => {
  class NotFoundError extends Error {}
  const error = new NotFoundError('gone', { cause: 404 });
  error.stack = 'Error: gone\n    at here';
  assert.strictEqual(inspect(error), 'NotFoundError: gone\n    at here {\n  [cause]: 404\n}');
});

test('gives a custom hook the depth that is left', () => {
  assert.strictEqual(inspect([{ [inspect.custom]: (depth) => `left ${depth}` }]), '[ left 1 ]');
});

test('colours add nothing but escapes', () => {
  const value = { pattern: /(?<a>x{1,2})[^b-c]\k<a>/g, date: new Date(0), list: [1, 'a', null] };
  const colored = inspect(value, { colors: true, breakLength: Infinity });
  assert.notStrictEqual(colored, stripVTControlCharacters(colored));
  assert.strictEqual(stripVTControlCharacters(colored), inspect(value, { breakLength: Infinity }));
});

test('format fills specifiers and appends the rest', () => {
  assert.strictEqual(
    format('%s:%d:%i:%f:%j%c%%', 'a', '4', 5.9, '1.5x', [1], 'css', { b: 2 }),
    'a:4:5:1.5:[1]% { b: 2 }',
  );
  assert.strictEqual(format('%s %s', { toString: () => 'own' }), 'own %s');
  assert.strictEqual(formatWithOptions({ numericSeparator: true }, '%d', 1234567.8912), '1_234_567.891_2');
});

test('a string shows its controls and lone surrogates escaped, and its quotes only if it must', () => {
  assert.equal(inspect('\0\v\n\\\x7f\x9f\xa0😀\ud800'), "'\\x00\\x0B\\n\\\\\\x7F\\x9F\xa0😀\\ud800'");
  assert.equal(inspect("it's\n"), '"it\'s\\n"');
  assert.equal(inspect('\'"`'), "'\\'\"`'");
});
