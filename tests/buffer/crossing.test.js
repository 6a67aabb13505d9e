// Bindings read strings and typed arrays straight from V8's heap, so each form that they take there is tried.

const assert = require('node:assert/strict');
const querystring = require('node:querystring');
const { test } = require('node:test');
const { seeded } = require('../support/random.js');

const { below, pick } = seeded('crossing');
const unitsOf = (text) => Array.from({ length: text.length }, (_, index) => text.charCodeAt(index));
const PIECES = [
  'a',
  'é',
  'thirteen-long',
  'a piece with é that is long enough to slice',
  '漢',
  '漢字'.repeat(9),
  'x'.repeat(300),
];

/** The same text at each call, as a rope of flat strings, slices and strings that were used as keys. */
function ropeMaker(depth) {
  if (depth > 0 && below(4) > 0) {
    const [left, right] = [ropeMaker(depth - 1), ropeMaker(depth - 1)];
    return () => left() + right();
  }
  const [piece, start] = [pick(below(4) === 0 ? PIECES : PIECES.slice(0, 4)), below(5)];
  return pick([
    () => piece,
    () => piece.slice(start),
    () => Object.keys({ [piece + start]: 0 })[0],
    () => {
      const key = piece + start;
      return key in {} ? '' : key;
    },
  ]);
}

test('a string gives the same bytes however V8 holds it', () => {
  for (let round = 0; round < 3000; round++) {
    const make = ropeMaker(round % 5);
    const flat = String.fromCharCode(...unitsOf(make()));
    const bytes = Buffer.from(make(), 'utf16le');
    assert.deepEqual(
      Array.from({ length: flat.length }, (_, index) => bytes.readUInt16LE(index * 2)),
      unitsOf(flat),
    );
    assert.equal(Buffer.from(make()).toString(), flat);
    assert.equal(querystring.escape(make()), encodeURIComponent(flat));
  }
});

test('a long result can be read back and sliced', () => {
  const bytes = Buffer.alloc(400_001, 'long enough, é');
  for (const encoding of ['base64', 'base64url', 'hex']) {
    const text = bytes.toString(encoding);
    assert.ok(Buffer.from(text, encoding).equals(bytes));
    assert.ok(Buffer.from(text.slice(12), encoding).equals(bytes.subarray(encoding === 'hex' ? 6 : 9)));
  }
  assert.ok(atob(btoa(bytes.toString('latin1'))) === bytes.toString('latin1'));
  assert.ok(Buffer.from(bytes.toString('base64').replace(/.{76}/g, '$&\r\n'), 'base64').equals(bytes));
});

test('text of every size converts as its pieces do, and shows nothing beyond its bytes', () => {
  for (const size of [0, 1, 2, 3, 4095, 4096, 6143, 6144, 32_767, 32_768, 65_537, 300_000]) {
    const bytes = Buffer.from(Array.from({ length: size }, () => below(256)));
    for (const encoding of ['base64', 'base64url', 'hex', 'latin1']) {
      let text = '';
      for (let at = 0; at < size; at += 30) text += bytes.toString(encoding, at, at + 30);
      assert.ok(bytes.toString(encoding) === text);
      const back = Buffer.from(text, encoding);
      assert.ok(back.equals(bytes));
      if (size > Buffer.poolSize) assert.equal(back.buffer.byteLength, size);
    }
  }
  assert.equal(Buffer.from(`aGk=${'A'.repeat(100_000)}`, 'base64').toString(), 'hi');
});

test('a view gives the bytes that it has now, whatever its kind and its buffer', () => {
  const hex = (view) => Buffer.prototype.hexSlice.call(view);
  const differs = (view, bytes) => Buffer.compare(view, Uint8Array.from(bytes));
  for (let round = 0; round < 5000; round++) {
    assert.equal(hex(Uint8Array.of(1, 2)), '0102');
    assert.equal(hex(new Uint16Array(100).fill(0xabab).subarray(97)), 'ab'.repeat(6));
    assert.equal(hex(new Uint8Array(new SharedArrayBuffer(3), 1)), '0000');

    const resizable = new ArrayBuffer(4, { maxByteLength: 8 });
    const [tracking, fixed] = [new Uint8Array(resizable).fill(7), new Uint8Array(resizable, 2, 2)];
    assert.equal(differs(fixed, [7, 7]), 0);
    resizable.resize(3);
    assert.deepEqual([differs(tracking, [7, 7, 7]), differs(fixed, [])], [0, 0]);

    const memory = new ArrayBuffer(100);
    const views = [new Uint8Array(memory), new Uint8Array(memory, 8, 1)];
    assert.equal(differs(views[1], [0]), 0);
    memory.transfer();
    assert.deepEqual([differs(views[0], []), differs(views[1], [])], [0, 0]);
  }
});
