const assert = require('node:assert/strict');
const { test } = require('node:test');
const { outputOf } = require('../support/programs.js');

test('what loads on first use has the descriptor of a plain value', () => {
  const places = [
    [globalThis, 'WebSocket', false],
    [globalThis, 'structuredClone', true],
    [require('node:crypto'), 'scrypt', true],
    [require('node:http'), 'Agent', true],
    [require('node:http2'), 'connect', true],
    [require('node:util'), 'parseArgs', true],
    [require('node:zlib'), 'Gzip', true],
  ];
  for (const [owner, name, enumerable] of places) {
    const descriptor = Object.getOwnPropertyDescriptor(owner, name);
    assert.deepEqual(descriptor, { value: owner[name], writable: true, enumerable, configurable: true });
    assert.equal(typeof descriptor.value, 'function');
  }
});

test('it can be mocked before it is read', (t) => {
  const crypto = require('node:crypto');
  t.mock.method(crypto, 'pbkdf2Sync', () => 'mocked');
  assert.equal(crypto.pbkdf2Sync(), 'mocked');
  t.mock.restoreAll();
  assert.equal(crypto.pbkdf2Sync('a', 'b', 1, 4, 'sha1').length, 4);
});

test('it can be replaced, inherited, deleted and frozen before it is read', () => {
  const http2 = require('node:http2');
  http2.getDefaultSettings = 1;
  assert.equal(http2.getDefaultSettings, 1);
  const heir = Object.create(http2);
  heir.getPackedSettings = 2;
  assert.equal(typeof http2.getPackedSettings, 'function');
  assert.equal(heir.getUnpackedSettings, http2.getUnpackedSettings);
  assert.deepEqual(Object.keys(heir), ['getPackedSettings']);
  delete http2.Http2ServerRequest;
  assert.equal(http2.Http2ServerRequest, undefined);
  Object.freeze(http2);
  assert.equal(http2.Http2ServerResponse.name, 'Http2ServerResponse');
  assert.ok(Object.isFrozen(http2));
});

test('what is removed while it loads stays removed', () => {
  const program = `
    const path = require('node:path');
    const { assign } = Object;
    Object.assign = (...values) => (delete path.win32, assign(...values));
    console.log(path.win32.sep, path.win32);`;
  assert.equal(outputOf(['-e', program]).trim(), '\\ undefined');
});

test('a frozen module gives the same value each time', () => {
  const program = `
    const https = Object.freeze(require('node:https'));
    console.log(https.globalAgent === https.globalAgent);`;
  assert.equal(outputOf(['-e', program]).trim(), 'true');
});

test('a module in use is no hash table, whichever members have loaded', () => {
  const program = `
    const util = require('node:util');
    for (let count = 0; count < 1e4; count++) util.types.isDate(util.inspect);
    util.parseArgs;
    console.log(%HasFastProperties(util));`;
  assert.equal(outputOf(['--allow-natives-syntax', '-e', program]).trim(), 'true');
});

test("a getter of Node's stays one, so listing descriptors opens nothing", () => {
  for (const name of ['localStorage', 'navigator', 'performance']) {
    assert.equal(typeof Object.getOwnPropertyDescriptor(globalThis, name).get, 'function');
  }
});
