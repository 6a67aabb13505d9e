// What Rondo lacks must load, answer questions truthfully, and refuse only when it is used.
const assert = require('node:assert/strict');
const { createHistogram } = require('node:perf_hooks');
const sea = require('node:sea');
const { test } = require('node:test');
const { createTracing, getEnabledCategories } = require('node:trace_events');
const { WASI } = require('node:wasi');

test('no program is a single executable', () => {
  assert.equal(sea.isSea(), false);
  assert.throws(() => sea.getAsset('a'), { code: 'ERR_NOT_IN_SINGLE_EXECUTABLE_APPLICATION' });
});

test('a missing API names itself when it is used', () => {
  const tracing = createTracing({ categories: ['node', 'v8'] });
  assert.deepEqual([tracing.categories, tracing.enabled, getEnabledCategories()], ['node,v8', false, undefined]);
  const code = 'ERR_NOT_IMPLEMENTED';
  assert.throws(() => tracing.enable(), { code, message: /trace events/ });
  assert.throws(() => new WASI({ version: 'preview1' }), { code, message: /wasi\.WASI/ });
  assert.throws(() => createHistogram().ewmaMean, { code, message: /histogram\.ewmaMean/ });
});
