const assert = require('node:assert/strict');
const { createCipheriv, createDecipheriv, randomBytes } = require('node:crypto');
const { test } = require('node:test');

const [key, iv, aad] = [randomBytes(32), randomBytes(12), Buffer.from('header')];

test('AES-GCM gives the result of its specification', () => {
  const cipher = createCipheriv('aes-128-gcm', Buffer.alloc(16), Buffer.alloc(12));
  assert.equal(
    cipher.update(Buffer.alloc(16), undefined, 'hex') + cipher.final('hex'),
    '0388dace60b6a392f328c2b971b2fe78',
  );
  assert.equal(cipher.getAuthTag().toString('hex'), 'ab6e47d42cec13bdf53a67b21257bddf');
});

for (const name of ['aes-256-gcm', 'aes-256-ccm', 'aes-256-ocb', 'chacha20-poly1305']) {
  test(`${name} opens only what it sealed`, () => {
    for (const message of [Buffer.alloc(0), randomBytes(21), randomBytes(5000)]) {
      const start = (create) => create(name, key, iv, { authTagLength: 16 });
      const lengths = { plaintextLength: message.length };
      const cipher = start(createCipheriv).setAAD(aad, lengths);
      const sealed = Buffer.concat([cipher.update(message), cipher.final()]);
      const open = (tag, header) => {
        const decipher = start(createDecipheriv);
        if (tag) decipher.setAuthTag(tag);
        return Buffer.concat([decipher.setAAD(header, lengths).update(sealed), decipher.final()]);
      };
      assert.deepEqual(open(cipher.getAuthTag(), aad), message);
      assert.throws(() => open(cipher.getAuthTag(), Buffer.from('forged')), /unable to authenticate/);
      assert.throws(() => open(Buffer.alloc(16), aad), /unable to authenticate/);
      assert.throws(() => open(undefined, aad), /unable to authenticate|Invalid state/);
      assert.throws(() => open(cipher.getAuthTag().subarray(0, 4), aad), { code: 'ERR_CRYPTO_INVALID_AUTH_TAG' });
    }
  });
}

test('a block cipher streams, and reports bad padding', async () => {
  const vector = Buffer.alloc(16);
  const streamed = createCipheriv('aes-256-cbc', key, vector)
    .end('héllo')
    .pipe(createDecipheriv('aes-256-cbc', key, vector));
  assert.equal(Buffer.concat(await streamed.toArray()).toString(), 'héllo');
  const decipher = createDecipheriv('aes-256-cbc', Buffer.alloc(32), vector);
  decipher.update(vector);
  assert.throws(() => decipher.final(), { code: 'ERR_OSSL_BAD_DECRYPT', reason: 'bad decrypt' });
});

test('wrong lengths and names are refused', () => {
  assert.throws(() => createCipheriv('aes-128-gcm', key, iv), { code: 'ERR_CRYPTO_INVALID_KEYLEN' });
  assert.throws(() => createCipheriv('aes-256-cbc', key, iv), { code: 'ERR_CRYPTO_INVALID_IV' });
  assert.throws(() => createCipheriv('aes\0', key, iv), { code: 'ERR_CRYPTO_UNKNOWN_CIPHER' });
});

test('ciphers that overlap keep their own states', async () => {
  const keys = [key, randomBytes(32), randomBytes(32)];
  const message = randomBytes(100);
  const seal = (cipher, ...pieces) => Buffer.concat([...pieces, cipher.final(), cipher.getAuthTag()]);
  const start = (secret) => createCipheriv('aes-256-gcm', secret, iv);
  const alone = keys.map((secret) => {
    const cipher = start(secret);
    return seal(cipher, cipher.update(message));
  });
  const webKey = await crypto.subtle.importKey('raw', keys[2], 'AES-GCM', false, ['encrypt']);

  const first = start(keys[0]);
  const firstStart = first.update(message.subarray(0, 30));
  const second = start(keys[1]);
  const secondStart = second.update(message.subarray(0, 70));
  assert.throws(() => start(Buffer.alloc(3)), { code: 'ERR_CRYPTO_INVALID_KEYLEN' });
  const third = start(keys[2]);
  assert.deepEqual(Buffer.from(await crypto.subtle.encrypt({ name: 'AES-GCM', iv }, webKey, message)), alone[2]);
  assert.deepEqual(seal(first, firstStart, first.update(message.subarray(30))), alone[0]);
  const fourth = start(keys[0]);
  assert.throws(() => first.update(message), /unsupported state/);
  assert.deepEqual(seal(second, secondStart, second.update(message.subarray(70))), alone[1]);
  assert.deepEqual(seal(third, third.update(message)), alone[2]);
  assert.deepEqual(seal(fourth, fourth.update(message)), alone[0]);
});
