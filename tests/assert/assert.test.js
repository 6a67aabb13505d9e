'use strict';
const assert = require('node:assert');
const { createSecretKey } = require('node:crypto');
const { SocketAddress } = require('node:net');
const { test } = require('node:test');
const { isDeepStrictEqual } = require('node:util');

function messageOf(fail) {
  try {
    fail();
  } catch (error) {
    return error.message;
  }
}

test('strict equality tells near values apart', () => {
  const different = [
    [0, -0],
    [[undefined], Array(1)],
    [{}, Object.create(null)],
    [Object.assign([], { a: 1 }), []],
    [{ [Symbol.iterator]: 1 }, {}],
    [new Date(1), new Date(2)],
    [new Error('a', { cause: 1 }), new Error('a')],
    [new Set([{ a: 1 }, { a: 1 }]), new Set([{ a: 1 }, { a: 2 }])],
    [new Map([[1, undefined]]), new Map([[2, undefined]])],
    [new Uint8Array(1), new Int8Array(1)],
    [new URL('http://a/'), new URL('http://b/')],
  ];
  for (const [one, other] of different) {
    assert.ok(!isDeepStrictEqual(one, other) && !isDeepStrictEqual(other, one));
  }
  assert.deepStrictEqual(
    new Map([
      [{ a: 1 }, NaN],
      [{ a: 2 }, 1],
    ]),
    new Map([
      [{ a: 2 }, 1],
      [{ a: 1 }, NaN],
    ]),
  );
});

test('cycles and deep nesting compare', () => {
  const ring = (value) => {
    const node = { value };
    return Object.assign(node, { next: { node } });
  };
  assert.deepStrictEqual(ring(1), ring(1));
  assert.notDeepStrictEqual(ring(1), ring(2));
  const loop = {};
  loop.next = loop;
  assert.notDeepStrictEqual(loop, { next: { next: loop } });
  const nest = (core) => Array.from({ length: 200 }).reduce((inner) => [inner], core);
  assert.notDeepStrictEqual(nest(1), nest(2));
});

test('lists without a prototype compare', () => {
  const bare = (list) => Object.setPrototypeOf(list, null);
  assert.partialDeepStrictEqual(bare([1, 2]), bare([2]));
  assert.deepEqual(bare(new Float64Array(2)), bare(new Float64Array(2)));
  assert.notDeepEqual(bare(new Float64Array(2)), bare(new Float64Array(3)));
});

test('a part must keep its order', () => {
  assert.partialDeepStrictEqual({ list: [1, { a: 1, b: 2 }, 3], more: 1 }, { list: [{ b: 2 }, 3] });
  assert.throws(() => assert.partialDeepStrictEqual([1, 2], [2, 1]), assert.AssertionError);
});

test('a failure shows the difference', () => {
  const message = messageOf(() => assert.deepStrictEqual({ a: 1, b: 2 }, { a: 1, b: 3 }));
  const lines = [
    'Expected values to be strictly deep-equal:',
    '+ actual - expected',
    '',
    '  {',
    '    a: 1,',
    '+   b: 2',
    '-   b: 3',
    '  }',
    '',
  ];
  assert.strictEqual(message, lines.join('\n'));
});

test('a failure shows the addresses of URLs', () => {
  assert.match(
    messageOf(() => assert.deepStrictEqual(new URL('http://a'), new URL('http://b'))),
    /\+ http:\/\/a\/\n- http:\/\/b\//,
  );
});

test('ok quotes its call', () => {
  const message = messageOf(() => assert.ok(')'.length > 1));
  assert.strictEqual(message, "The expression evaluated to a falsy value:\n\n  assert.ok(')'.length > 1)\n");
});

test('throws and rejects check the error', async () => {
  const fail = () => JSON.parse('{');
  assert.throws(fail, { name: 'SyntaxError', message: /JSON/ });
  assert.match(
    messageOf(() => assert.throws(fail, TypeError)),
    /instance of "TypeError"/,
  );
  await assert.rejects(
    assert.rejects(async () => {}),
    { message: 'Missing expected rejection.' },
  );
});

test('an Assert can ignore prototypes', () => {
  new assert.Assert({ skipPrototype: true }).deepStrictEqual(Object.create(null), {});
  assert.throws(() => new assert.Assert().equal(1, '1'), { operator: 'strictEqual' });
});

test('objects of the library differ by their private state', () => {
  const makers = [
    (n) => new Event(`e${n}`),
    (n) => new CustomEvent('e', { detail: { n } }),
    (n) => new TextDecoder('utf-8', { fatal: n > 0 }),
    (n) => new PerformanceMark('m', { startTime: 1, detail: n }),
    (n) => new SocketAddress({ port: n }),
    (n) => createSecretKey(`k${n}`),
    (n) => createSecretKey(`k${n}`).toCryptoKey({ name: 'HMAC', hash: 'SHA-256' }, true, ['sign']),
    (n) => Object.defineProperty(new Map([[1, n]]), Symbol.toStringTag, { value: 'Object' }),
  ];
  for (const make of makers) {
    assert.ok(isDeepStrictEqual(make(1), make(1)), `${make}`);
    assert.ok(!isDeepStrictEqual(make(0), make(1)), `${make}`);
  }
});

test('a whole may hold the very part that it is compared with', () => {
  const part = { a: {} };
  assert.partialDeepStrictEqual({ a: part }, part);
});
