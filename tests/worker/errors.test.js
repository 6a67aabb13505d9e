const assert = require('node:assert/strict');
const { once } = require('node:events');
const { test } = require('node:test');
const { Worker } = require('node:worker_threads');

test('an error that refers to itself many times reaches the parent', async () => {
  const source = `const error = new TypeError('knot');
    throw Object.assign(error, { a: error, b: error, c: error, d: error, cause: new Error('why', { cause: error }) });`;
  const [error] = await once(new Worker(source, { eval: true }), 'error');
  assert.ok(error instanceof TypeError);
  assert.equal(error.message, 'knot');
  assert.equal(error.d, error);
  assert.equal(error.cause.cause, error);
});
