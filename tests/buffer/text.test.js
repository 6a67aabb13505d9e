const assert = require('node:assert/strict');
const { isAscii, isUtf8, transcode } = require('node:buffer');
const { DatabaseSync } = require('node:sqlite');
const { StringDecoder } = require('node:string_decoder');
const { test } = require('node:test');
const { deserialize, serialize } = require('node:v8');
const { seeded } = require('../support/random.js');

const { below } = seeded('text');
const textFrom = (alphabet, longest) =>
  Array.from({ length: below(longest) }, () => alphabet[below(alphabet.length)]).join('');

// The language's own encoder, which shares no code with Buffer's.
const utf8Of = (text) =>
  Array.from(encodeURIComponent(text.toWellFormed()).matchAll(/%(..)|./gs), ([one, hex]) =>
    hex ? parseInt(hex, 16) : one.charCodeAt(0),
  );

const ALPHABETS = [
  ['a', 'é', '\x7f', '\x80', 'ÿ'],
  ['a', 'plain text that runs on for a good long while', 'é'],
  ['a', '\u07ff', 'ж'],
  ['a', 'é', '\u0800', '漢', '\ud7ff', '\ue000', '\uffff'],
  ['a', 'é', '漢', 'and some more', '😀'],
  ['a', '漢', '\ud83d', '\ude00'],
];

test('UTF-8 is right for text of every width and length', () => {
  for (let round = 0; round < 600; round++) {
    const text = textFrom(ALPHABETS[round % ALPHABETS.length], 300);
    const bytes = Buffer.from(text);
    assert.deepEqual([...bytes], utf8Of(text));
    assert.equal(Buffer.byteLength(text), bytes.length);
    assert.equal(bytes.toString(), text.toWellFormed());
    assert.equal(Buffer.stringLength(bytes), text.length);
  }
});

test('a write cuts no character in two and touches nothing after what it wrote', () => {
  for (let round = 0; round < 600; round++) {
    const text = textFrom(ALPHABETS[round % ALPHABETS.length], 200);
    const target = Buffer.alloc(below(500) + 1, 0xff);
    const written = target.write(text);
    assert.ok(text.toWellFormed().startsWith(target.toString('utf8', 0, written)));
    assert.ok(written === Buffer.byteLength(text) || written > target.length - 4);
    assert.ok(target.subarray(written).every((byte) => byte === 0xff));
  }
});

test('malformed UTF-8 is replaced, in short and long input', () => {
  for (const padding of ['', 'é'.repeat(400)]) {
    const bytes = Buffer.concat([Buffer.from(padding), Buffer.from('e282ff61f09f', 'hex')]);
    assert.equal(bytes.toString(), `${padding}\ufffd\ufffda\ufffd`);
    assert.equal(isUtf8(bytes), false);
  }
  assert.equal(isAscii(Buffer.from('abc')), true);
});

test('Base64 takes either alphabet, skips strangers and ends at padding', () => {
  assert.equal(Buffer.from('-_-_', 'base64').toString('base64'), '+/+/');
  assert.equal(Buffer.from('+/+/', 'base64url').toString('base64url'), '-_-_');
  assert.equal(Buffer.from(' aG\r\nVs bG8', 'base64').toString(), 'hello');
  assert.equal(Buffer.from('aGk=aGk=', 'base64').toString(), 'hi');
  const long = Buffer.from(Array.from({ length: 10_000 }, () => below(256)));
  assert.deepEqual(
    Buffer.from(`${long.toString('base64').slice(0, 9000)}\n${long.toString('base64').slice(9000)}`, 'base64'),
    long,
  );
});

test('hex ends before the first bad pair', () => {
  assert.deepEqual([...Buffer.from('0aFf1g22', 'hex')], [10, 255]);
  assert.deepEqual([...Buffer.from('abc', 'hex')], [0xab]);
});

test('atob is strict, and btoa takes only Latin-1', () => {
  assert.equal(atob(' w6k= '), 'Ã©');
  assert.equal(btoa('é'), '6Q==');
  for (const bad of ['a', 'a-b_', 'é', 'YQ='])
    assert.throws(() => atob(bad), { name: 'InvalidCharacterError', code: 5 });
  assert.throws(() => btoa('€'), { name: 'InvalidCharacterError' });
});

test('decoders give the same text wherever the chunks are cut', () => {
  const text = 'aé漢😀z';
  for (const encoding of ['utf8', 'utf16le', 'base64']) {
    const bytes = Buffer.from(text, encoding === 'base64' ? 'utf8' : encoding);
    for (let first = 0; first <= bytes.length; first++) {
      for (let second = first; second <= bytes.length; second++) {
        const chunks = [bytes.subarray(0, first), bytes.subarray(first, second), bytes.subarray(second)];
        const decoder = new StringDecoder(encoding);
        assert.equal(chunks.map((chunk) => decoder.write(chunk)).join('') + decoder.end(), bytes.toString(encoding));
        if (encoding === 'base64') continue;
        const web = new TextDecoder(encoding === 'utf8' ? 'utf-8' : 'utf-16le');
        assert.equal(chunks.map((chunk) => web.decode(chunk, { stream: true })).join('') + web.decode(), text);
      }
    }
  }
});

test('TextDecoder drops a BOM, knows legacy encodings, and can be fatal', () => {
  assert.equal(new TextDecoder().decode(Buffer.from('\ufeffa')), 'a');
  assert.equal(new TextDecoder('utf-8', { ignoreBOM: true }).decode(Buffer.from('\ufeffa')), '\ufeffa');
  assert.equal(new TextDecoder(' Shift_JIS').decode(Buffer.from('8abf', 'hex')), '漢');
  assert.equal(new TextDecoder('latin1').decode(Buffer.of(0x80)), '€');
  const strict = new TextDecoder('utf-8', { fatal: true });
  assert.throws(() => strict.decode(Buffer.of(0xff), { stream: true }), { code: 'ERR_ENCODING_INVALID_ENCODED_DATA' });
  assert.equal(strict.decode(Buffer.from('fine')), 'fine');
  assert.throws(() => new TextDecoder('nonesuch'), { code: 'ERR_ENCODING_NOT_SUPPORTED' });
});

test('TextEncoder gives arrays of their own, and says how far it got', () => {
  const encoder = new TextEncoder();
  for (const text of ['', 'é', 'x'.repeat(64), 'x'.repeat(65)]) {
    assert.deepEqual([...new Uint8Array(encoder.encode(text).buffer)], utf8Of(text));
  }
  assert.deepEqual(encoder.encodeInto('a😀b', new Uint8Array(4)), { read: 1, written: 1 });
});

test('transcode marks what the target cannot hold', () => {
  assert.equal(transcode(Buffer.from('é€'), 'utf8', 'latin1').toString('latin1'), 'é?');
  assert.throws(() => transcode(Buffer.from('a'), 'utf8', 'hex'), { code: 'U_ILLEGAL_ARGUMENT_ERROR' });
});

test('a wide character is no digit of hex or Base64, and Latin-1 takes its low byte', () => {
  assert.equal(Buffer.from('61Ł1', 'hex').toString(), 'a');
  for (const text of ['YWŁJj', 'YWĽJj', 'YW😀Jj']) {
    for (const encoding of ['base64', 'base64url']) assert.equal(Buffer.from(text, encoding).toString(), 'abc');
  }
  assert.equal(Buffer.from('aŁb', 'latin1').toString(), 'aAb');
  assert.equal(Buffer.alloc(2).write('aŁb', 'ascii'), 2);
});

test('a lone surrogate measures three bytes, and a pair four', () => {
  for (let round = 0; round < 500; round++) {
    const text = textFrom(['a', 'é', '✓', '\ud83d', '\ude00'], 200);
    assert.equal(Buffer.byteLength(text), encodeURIComponent(text.toWellFormed()).replace(/%../g, '.').length);
  }
});

test('text of any width crosses into a binding and back, short or long', () => {
  const echo = new DatabaseSync(':memory:').prepare('select ? as text');
  for (const alphabet of [
    ['a', 'é'],
    ['a', 'é', '✓', '😀'],
    ['a', '\ud83d', '\ude00'],
  ]) {
    for (const longest of [20, 800, 5000]) {
      for (let round = 0; round < 20; round++) {
        const text = textFrom(alphabet, longest);
        assert.equal(echo.get(text).text, text.toWellFormed());
        assert.equal(deserialize(serialize([text]))[0], text);
        assert.equal(Buffer.from(`\0${text}`, 'utf16le').toString('utf16le', 2), text);
        assert.equal(Buffer.concat([Buffer.of(0), Buffer.from(text, 'utf16le')]).toString('utf16le', 1), text);
      }
    }
  }
});

test('Base64 of every short length decodes, and a bad tail spoils no byte of the target', () => {
  for (let size = 0; size < 140; size++) {
    const bytes = Uint8Array.from({ length: size }, () => below(256));
    for (const encoding of ['base64', 'base64url']) {
      for (const text of [bytes.toBase64(), bytes.toBase64({ alphabet: 'base64url', omitPadding: true })]) {
        assert.deepEqual([...Buffer.from(text, encoding)], [...bytes]);
        const target = Buffer.alloc(size + 8, 0xff);
        assert.equal(target.write(`${text}!!!!`, encoding), size);
        assert.deepEqual([...target], [...bytes, ...Array(8).fill(0xff)]);
      }
    }
  }
  assert.equal(Buffer.from('QR==', 'base64').toString(), 'A');
});

test('a growing text is measured rightly after each addition', () => {
  const { below, pick } = seeded('growing');
  const pieces = ['', 'plain', 'é', '名前', '\ud83d', '\ude00', '\ude00 and on', '-'.repeat(600)];
  for (let round = 0; round < 60; round++) {
    const [texts, sizes, parts] = [['', ''], [], [[], []]];
    for (let step = 0; step < 100; step++) {
      const [which, piece] = [below(10) ? 0 : 1, pick(pieces)];
      const inFront = below(20) === 0;
      texts[which] = inFront ? piece + texts[which] : texts[which] + piece;
      parts[which][inFront ? 'unshift' : 'push'](piece);
      if (below(3)) sizes.push([Buffer.byteLength(texts[which]), Buffer.from(parts[which].join('')).length]);
    }
    for (const [found, expected] of sizes) assert.equal(found, expected);
  }
});
