'use strict';
const assert = require('node:assert/strict');
const { test } = require('node:test');
const { sweep } = require('./sweep/run.js');

test('no arguments make a public function panic, crash or hang', async () => {
  const { swept, faults } = await sweep({ seed: 'quick', calls: 16 });
  assert.deepEqual(faults, []);
  assert.ok(swept > 1500, `only ${swept} functions were found`);
});
