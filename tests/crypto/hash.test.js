const assert = require('node:assert/strict');
const crypto = require('node:crypto');
const { test } = require('node:test');

const SHA256_ABC = 'ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad';

test('a digest is the same through every interface', async () => {
  assert.equal(crypto.createHash('RSA-SHA256').update('a').update(Buffer.from('bc')).digest('hex'), SHA256_ABC);
  assert.equal(crypto.createHash('sha256').update('616263', 'hex').digest().toString('hex'), SHA256_ABC);
  assert.equal(crypto.hash('sha256', 'abc'), SHA256_ABC);
  assert.equal(Buffer.concat(await crypto.createHash('sha256').end('abc').toArray()).toString('hex'), SHA256_ABC);
  assert.equal(Buffer.from(await crypto.subtle.digest('SHA-256', Buffer.from('abc'))).toString('hex'), SHA256_ABC);
  assert.equal(crypto.hash('shake128', '', { outputLength: 4 }), '7f9c2ba4');
});

test('hashes that overlap keep their own states', () => {
  const make = [
    () => crypto.createHash('sha256'),
    () => crypto.createHmac('sha256', 'key'),
    () => crypto.createHash('md5'),
  ];
  const running = [];
  for (const create of [...make, ...make]) {
    running.push(create().update('a'));
    assert.throws(() => crypto.createHmac('shake128', 'key').digest());
    crypto.hash('sha1', 'in between');
  }
  const copy = running[0].copy();
  const digests = running.map((each) => each.update('bc').digest('hex'));
  assert.deepEqual(
    digests,
    [...make, ...make].map((create) => create().update('abc').digest('hex')),
  );
  assert.equal(copy.update('bc').digest('hex'), SHA256_ABC);
  assert.throws(() => copy.update('more'), { code: 'ERR_CRYPTO_HASH_FINALIZED' });
});

test('an HMAC never uses the key or the hash of the one before', () => {
  const tag = (hash, key) =>
    crypto.createHmac(hash, key).update('what do ya want for nothing?').digest('hex').slice(0, 16);
  const long = 'k'.repeat(300);
  const [empty, other, ofLong] = ['', 'Jeff', long].map((key) => tag('sha256', key));
  assert.equal(new Set([empty, other, ofLong]).size, 3);
  for (const [key, expected] of [
    ['Jeff', other],
    [long, ofLong],
    ['', empty],
  ]) {
    // RFC 4231, case 2.
    assert.deepEqual(
      [tag('sha512', 'Jefe'), tag('sha256', 'Jefe'), tag('sha256', 'Jefe')],
      ['164b7a7bfcf819e2', '5bdcc146bf60754e', '5bdcc146bf60754e'],
    );
    assert.equal(tag('sha256', key), expected);
  }
});

test('a MAC by name', async () => {
  const key = Buffer.from('2b7e151628aed2a6abf7158809cf4f3c', 'hex');
  // RFC 4493, example 1.
  const cmac = crypto.createMac('cmac', key, { cipher: 'aes-128-cbc' });
  assert.equal(cmac.final('hex'), 'bb1d6929e95937287fa37d129b756746');
  assert.throws(() => cmac.update('more'), { code: 'ERR_CRYPTO_MAC_FINALIZED' });
  const [streamed] = await crypto.createMac('HMAC', key, { digest: 'sha256' }).end('abc').toArray();
  assert.deepEqual(streamed, crypto.createHmac('sha256', key).update('abc').digest());
  assert.throws(() => crypto.createMac('hmac', key, { digest: 'sha256', outputLength: 3 }), /not supported/);
  assert.throws(() => crypto.createMac('gmac', key, { cipher: 'aes-128-gcm' }), /options\.iv/);
});

test('derivation functions give the results of their RFCs', () => {
  assert.equal(
    crypto.pbkdf2Sync('password', 'salt', 2, 20, 'sha1').toString('hex'),
    'ea6c014dc72d6f8ccd1ed92ace1d41f0d8de8957',
  );
  assert.equal(crypto.scryptSync('', '', 8, { N: 16, r: 1, p: 1 }).toString('hex'), '77d6576238657b20');
  assert.equal(
    Buffer.from(crypto.hkdfSync('sha256', Buffer.alloc(22, 0x0b), '', '', 8)).toString('hex'),
    '8da4e775a563c18f',
  );
  assert.throws(() => crypto.scryptSync('', '', 8, { N: 2 ** 20 }), { code: 'ERR_CRYPTO_INVALID_SCRYPT_PARAMS' });
});

test('HKDF chains its blocks, and gives no more than was asked for', async () => {
  const hex = (text) => Buffer.from(text, 'hex');
  // The first case of RFC 5869.
  const inputs = [Buffer.alloc(22, 0x0b), hex('000102030405060708090a0b0c'), hex('f0f1f2f3f4f5f6f7f8f9')];
  const expected = hex('3cb25f25faacd57a90434f64d0362f2a2d2d0a90cf1a5a4c5db02d56ecc4c5bf34007208d5b887185865');
  for (const length of [1, 32, 33, 42]) {
    assert.deepEqual(Buffer.from(crypto.hkdfSync('sha256', ...inputs, length)), expected.subarray(0, length));
  }
  const longest = await new Promise((resolve) => crypto.hkdf('sha512', ...inputs, 255 * 64, (_, key) => resolve(key)));
  assert.equal(crypto.hash('md5', Buffer.from(longest)), '64e5bbc92026f458eff2d375238cff74');
});

test('random values are fresh, in range, and in memory of their own', () => {
  const draws = Array.from({ length: 1000 }, () => crypto.randomBytes(16));
  assert.equal(new Set(draws.map((bytes) => bytes.toString('hex'))).size, draws.length);
  assert.equal(draws[0].buffer.byteLength, 16);
  assert.deepEqual(new Set(draws.map(() => crypto.randomInt(-1, 2))), new Set([-1, 0, 1]));
  assert.match(crypto.randomUUID(), /^[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$/);
  assert.deepEqual([...crypto.randomFillSync(new Uint32Array(12), 1, 10)].map(Boolean), [
    false,
    ...Array(10).fill(true),
    false,
  ]);
});

test('a digest does not depend on how its key and its input were given', () => {
  const hashOf = (name, ...parts) => crypto.hash(name, Buffer.concat(parts), 'buffer');
  for (const name of ['sha1', 'sha256', 'md5']) {
    for (const key of ['', 'clé', 'k'.repeat(64), 'k'.repeat(65), 'k'.repeat(300)]) {
      for (const text of ['', 'naïve 漢', 'x'.repeat(5000)]) {
        // RFC 2104.
        const block = Buffer.concat([key.length > 64 ? hashOf(name, Buffer.from(key)) : Buffer.from(key)], 64);
        const pad = (byte) => block.map((each) => each ^ byte);
        const expected = hashOf(name, pad(0x5c), hashOf(name, pad(0x36), Buffer.from(text)));
        const [waiting, overtaken] = [key, Buffer.from(key)].map((given) =>
          crypto.createHmac(name, given).update(text),
        );
        const inParts = crypto
          .createHmac(name, key)
          .update(text.slice(0, 3))
          .update(Buffer.from(text.slice(3)));
        const inHex = crypto.createHmac(name, key).update(Buffer.from(text).toString('hex'), 'hex');
        for (const hmac of [waiting, overtaken, inParts, inHex]) assert.deepEqual(hmac.digest(), expected);
      }
    }
    const original = crypto.createHash(name).update('a');
    assert.equal(original.copy().update('b').digest('hex'), crypto.hash(name, 'ab'));
    assert.equal(original.digest('hex'), crypto.hash(name, 'a'));
  }
  assert.equal(crypto.hash('sha1', 'abc'), 'a9993e364706816aba3e25717850c26c9cd0d89d');
});

test("PBKDF2 gives OpenSSL's key, whichever library derives it", () => {
  for (const digest of ['sha1', 'sha256']) {
    for (const size of [0, 1, 20, 33, 64, 65, 200]) {
      const [password, salt] = [Buffer.alloc(size, 'password'), Buffer.alloc(200 - size, 'salt')];
      // Only OpenSSL knows the old name.
      const expected = crypto.pbkdf2Sync(password, salt, 1 + size, size, `RSA-${digest.toUpperCase()}`);
      assert.deepEqual(crypto.pbkdf2Sync(password, salt, 1 + size, size, digest), expected);
      assert.equal(expected.length, size);
    }
  }
});

test('each digit of a UUID is random, but for its version, variant and time', () => {
  const digitsAt = (uuids, place) => [...new Set(uuids.map((uuid) => uuid[place]))].sort().join('');
  for (const options of [undefined, { disableEntropyCache: true }]) {
    const uuids = Array.from({ length: 1000 }, () => crypto.randomUUID(options));
    [...'xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx'].forEach((kind, place) => {
      assert.equal(digitsAt(uuids, place), { x: '0123456789abcdef', y: '89ab' }[kind] ?? kind);
    });
    assert.equal(new Set(uuids).size, uuids.length);
  }
  const [before, uuid, after] = [Date.now(), crypto.randomUUIDv7(), Date.now()];
  const time = Number.parseInt(uuid.slice(0, 13).replace('-', ''), 16);
  assert.ok(before <= time && time <= after && uuid[14] === '7');
});
