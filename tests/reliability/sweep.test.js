'use strict';
const assert = require('node:assert/strict');
const crypto = require('node:crypto');
const fs = require('node:fs');
const { BlockList } = require('node:net');
const { test } = require('node:test');
const tls = require('node:tls');
const { sweep } = require('./sweep/run.js');

test('no arguments make a public function panic, crash or hang', async () => {
  const { swept, faults } = await sweep({ seed: 'quick', calls: 16 });
  assert.deepEqual(faults, []);
  assert.ok(swept > 1500, `only ${swept} functions were found`);
});

test('a list of four billion holes is refused at its first', () => {
  const holes = Object.assign([], { length: 2 ** 32 - 1 });
  const list = new BlockList();
  for (const use of [
    () => fs.writevSync(1, holes),
    () => tls.convertALPNProtocols(holes, {}),
    () => list.addAddresses(holes),
    () => list.addCIDRs(holes),
    () => list.fromJSON(holes),
  ]) {
    assert.throws(use, { code: 'ERR_INVALID_ARG_TYPE' });
  }
});

test('a secret of 2 GiB is refused before any work is done', () => {
  const huge = new Uint8Array(2 ** 31);
  assert.throws(() => crypto.pbkdf2Sync(huge, 'a', 1, 8, 'sha256'), { code: 'ERR_OUT_OF_RANGE' });
  assert.throws(() => crypto.scryptSync('a', huge, 8), { code: 'ERR_OUT_OF_RANGE' });
});
