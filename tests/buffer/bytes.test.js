const assert = require('node:assert/strict');
const { test } = require('node:test');
const { inspect } = require('node:util');
const { seeded } = require('../support/random.js');

test('the pool cannot be transferred from under other Buffers', () => {
  const [one, other] = [Buffer.from('one'), Buffer.from('other')];
  assert.throws(() => one.buffer.transfer(), TypeError);
  assert.throws(() => structuredClone(one, { transfer: [one.buffer] }), { name: 'DataCloneError' });
  assert.equal(other.toString(), 'other');
});

test('concat cuts or pads to the length asked for', () => {
  const pieces = [Buffer.from('ab'), new Uint8Array([99])];
  assert.equal(Buffer.concat(pieces).toString(), 'abc');
  assert.equal(Buffer.concat(pieces, 1).toString(), 'a');
  assert.equal(Buffer.concat(pieces, 5).toString(), 'abc\0\0');
  assert.throws(() => Buffer.concat(['ab']), { code: 'ERR_INVALID_ARG_TYPE', message: /list\[0\]/ });
});

test('copy and fill allow overlap', () => {
  const bytes = Buffer.from('abcdef');
  assert.equal(bytes.copy(bytes, 2, 0, 99), 4);
  assert.equal(bytes.toString(), 'ababcd');
  assert.equal(bytes.fill(bytes.subarray(3)).toString(), 'bcdbcd');
  assert.throws(() => bytes.fill('zz', 'hex'), { code: 'ERR_INVALID_ARG_VALUE' });
});

test('searching, forwards and backwards', () => {
  for (const padding of ['', '-'.repeat(500)]) {
    const bytes = Buffer.from(`abcabc${padding}`);
    assert.deepEqual(
      [bytes.indexOf('bc', 2), bytes.lastIndexOf('bc', 3), bytes.indexOf(99), bytes.indexOf('cb')],
      [4, 1, 2, -1],
    );
  }
  assert.equal(Buffer.from('\u6100\u0000a', 'utf16le').indexOf('a', 0, 'utf16le'), 4);
});

test('numbers of every width agree with DataView', () => {
  const bytes = Buffer.alloc(9);
  const view = new DataView(bytes.buffer);
  const cases = {
    Int16: -2,
    UInt16: 65000,
    Int32: -70000,
    UInt32: 4e9,
    BigInt64: -(2n ** 40n),
    Float: 1.5,
    Double: Math.PI,
  };
  for (const [kind, value] of Object.entries(cases)) {
    const getter = `get${{ Float: 'Float32', Double: 'Float64' }[kind] ?? kind.replace('UI', 'Ui')}`;
    for (const order of ['LE', 'BE']) {
      bytes[`write${kind}${order}`](value, 1);
      assert.equal(view[getter](1, order === 'LE'), value);
      assert.equal(bytes[`read${kind}${order}`](1), value);
    }
  }
  bytes.writeIntBE(-(2 ** 40) - 5, 0, 6);
  assert.equal(bytes.readIntBE(0, 6), -(2 ** 40) - 5);
  assert.throws(() => bytes.readUInt32BE(6), { code: 'ERR_OUT_OF_RANGE' });
  assert.throws(() => bytes.writeUInt8(256), { code: 'ERR_OUT_OF_RANGE' });
});

test('a buffer that shrinks while the arguments are read is not overrun', () => {
  const memory = new ArrayBuffer(1 << 16, { maxByteLength: 1 << 16 });
  const bytes = Buffer.from(memory).fill(97);
  const shrinking = { toString: () => (memory.resize(2), 'latin1') };
  assert.equal(bytes.toString(shrinking), 'aa');
});

test('inspection shows the bytes and any properties', () => {
  assert.equal(inspect(Object.assign(Buffer.from('hi'), { note: 1 })), '<Buffer 68 69, note: 1>');
  assert.match(inspect(Buffer.alloc(52)), / 00 \.\.\. 2 more bytes>$/);
});

test('concat of large pieces cuts, pads and copies as that of small ones does', () => {
  const pieces = [Buffer.alloc(40_000, 'a'), new Uint8Array(0), new Uint8Array([98]), Buffer.alloc(30_000, 'c')];
  const text = `${'a'.repeat(40_000)}b${'c'.repeat(30_000)}`;
  for (const length of [undefined, 35_000, 40_001, 50_000, 90_000]) {
    assert.equal(Buffer.concat(pieces, length).toString(), text.slice(0, length).padEnd(length, '\0'));
  }
  assert.throws(() => Buffer.concat(pieces, 2 ** 52), RangeError);
});

test('a list that is nearly all holes is copied by the items that it has', () => {
  const longest = [1, 2];
  longest[2 ** 32 - 2] = 0x103;
  for (const source of [longest, { type: 'Buffer', data: longest }, { __proto__: longest }]) {
    const copy = Buffer.from(source);
    assert.deepEqual([copy.length, ...copy.subarray(0, 3), copy.at(-1)], [2 ** 32 - 1, 1, 2, 0, 3]);
  }
  const items = { __proto__: { 5: 1, 6: 9 }, length: 2 ** 21, 6: '2', '07': 3, [-1]: 4, [2 ** 21]: 5 };
  Object.defineProperty(items, 9, { get: () => 6 });
  assert.ok(Buffer.from(items).equals(new Uint8Array(items)));
  assert.equal(Buffer.from(new Proxy(items, { get: (_, name) => (name === '3' ? 7 : items[name]) }))[3], 7);
});

test('one character is found where its byte and its Buffer are', () => {
  const bytes = Buffer.from('a,b,é,');
  for (const method of ['indexOf', 'lastIndexOf']) {
    for (const from of [undefined, -Infinity, -99, -8, -7, -1, 0, 1, 2, 6, 7, 99, Infinity]) {
      for (const end of [undefined, 0, 1, 2, 6, 99]) {
        const expected = bytes[method](Buffer.from(','), from, end);
        assert.deepEqual([bytes[method](',', from, end), bytes[method](44, from, end)], [expected, expected]);
      }
    }
  }
  assert.equal(bytes.indexOf('é'), 4);
});

test('a backward search agrees with that of a string, however common the last byte', () => {
  const { below } = seeded('backward');
  const text = (length) => Array.from({ length }, () => 'aaab'[below(4)]).join('');
  for (let round = 0; round < 2000; round++) {
    const [whole, part, from] = [text(below(300)), text(1 + below(12)), below(320)];
    assert.equal(Buffer.from(whole).lastIndexOf(part, from), whole.lastIndexOf(part, from));
  }
});

test('the items of an array become bytes as in a Uint8Array', () => {
  const items = Object.assign([1], { 2: '3', 3: 2.7, 4: -1, 5: 300, 6: null, 7: { valueOf: () => 9 } });
  assert.deepEqual([...Buffer.from(items)], [1, 0, 3, 2, 255, 44, 0, 9]);
  assert.throws(() => Buffer.from([1n]), TypeError);
});

test('a 64-bit write takes only a BigInt within its range', () => {
  const bytes = Buffer.alloc(8);
  assert.throws(() => bytes.writeBigInt64BE('7'), TypeError);
  for (const beyond of [2n ** 63n, -(2n ** 63n) - 1n, 2n ** 128n]) {
    assert.throws(() => bytes.writeBigInt64BE(beyond), { code: 'ERR_OUT_OF_RANGE' });
  }
  assert.throws(() => bytes.writeBigUInt64BE(2n ** 64n), { code: 'ERR_OUT_OF_RANGE' });
  assert.throws(() => bytes.writeBigUInt64LE(-1), /must be >= 0n and < 2n \*\* 64n/);
  assert.deepEqual(bytes, Buffer.alloc(8));
});
