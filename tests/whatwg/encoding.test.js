const assert = require('node:assert/strict');
const { test } = require('node:test');
const { seeded } = require('../support/random.js');

const EDGES = [
  0x41, 0x80, 0x8f, 0x90, 0x9f, 0xa0, 0xbb, 0xbf, 0xc1, 0xc2, 0xe0, 0xe2, 0xed, 0xef, 0xf0, 0xf1, 0xf4, 0xf5,
];
const WHOLE = ['\ufeff', 'é', '€', '😀'].map((character) => [...Buffer.from(character)]);

test('UTF-8 decodes to the same text wherever it is cut', () => {
  const { below, pick } = seeded('cuts');
  for (let round = 0; round < 3000; round++) {
    const bytes = Uint8Array.from(Array.from({ length: 5 }, () => (below(2) ? pick(WHOLE) : pick(EDGES))).flat());
    const decoder = new TextDecoder('utf-8', { ignoreBOM: round % 3 === 0 });
    const expected = decoder.decode(bytes);
    let text = '';
    for (let at = 0; at < bytes.length;) text += decoder.decode(bytes.slice(at, (at += below(4))), { stream: true });
    assert.equal(text + decoder.decode(), expected, `${bytes}`);
  }
});

test('a streaming decoder waits only for a character that can still be completed', () => {
  const first = (...bytes) => new TextDecoder().decode(Uint8Array.from(bytes).buffer, { stream: true });
  for (const start of [[0xc2], [0xe0, 0xa0], [0xed, 0x9f], [0xf0, 0x90, 0x80], [0xf4, 0x8f]]) {
    assert.equal(first(...start), '');
  }
  for (const wrong of [[0xc1], [0xf5], [0xe0, 0x9f], [0xed, 0xa0], [0xf0, 0x8f, 0x80], [0xf4, 0x90]]) {
    assert.equal(first(...wrong), '\ufffd'.repeat(wrong.length));
  }
});

test('a streaming decoder keeps a copy of an unfinished character, and can be fatal', () => {
  const decoder = new TextDecoder('utf-8', { fatal: true });
  const chunk = Buffer.from([0x61, 0xc3]);
  assert.equal(decoder.decode(chunk, { stream: true }), 'a');
  assert.equal(decoder.decode(chunk.fill(0xa9).subarray(1), { stream: true }), 'é');
  decoder.decode(Uint8Array.of(0xc3), { stream: true });
  assert.throws(() => decoder.decode(), { code: 'ERR_ENCODING_INVALID_ENCODED_DATA' });
  assert.equal(decoder.decode(Buffer.from('\ufeffb')), 'b');
});
