'use strict';
const assert = require('node:assert/strict');
const { test } = require('node:test');
const { fuzzPeers } = require('./fuzz-peers.js');

test('damaged conversations end no process, hold up no client and leave no descriptor', async () => {
  assert.equal(await fuzzPeers('quick', (count) => count >= 300), 300);
});
