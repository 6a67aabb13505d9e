const assert = require('node:assert/strict');
const { createCipheriv, KeyObject } = require('node:crypto');
const { test } = require('node:test');

const { subtle } = crypto;
const data = new TextEncoder().encode('forty-eight bytes of text, in three AES blocks..');
const RSA = { modulusLength: 1024, publicExponent: Uint8Array.of(1, 0, 1), hash: 'SHA-256' };

for (const algorithm of [
  { name: 'HMAC', hash: 'SHA-384' },
  { name: 'ECDSA', namedCurve: 'P-521', hash: 'SHA-512' },
  { name: 'Ed25519' },
  { name: 'RSA-PSS', ...RSA, saltLength: 16 },
  { name: 'KMAC128', outputLength: 256 },
]) {
  test(`${algorithm.name} verifies its signatures, also with a key that went through JWK`, async () => {
    const made = await subtle.generateKey(algorithm, true, ['sign', 'verify']);
    const signature = await subtle.sign(algorithm, made.privateKey ?? made, data);
    const key = await subtle.importKey('jwk', await subtle.exportKey('jwk', made.publicKey ?? made), algorithm, false, [
      'verify',
    ]);
    assert.equal(await subtle.verify(algorithm, key, signature, data), true);
    assert.equal(await subtle.verify(algorithm, key, signature, data.subarray(1)), false);
    assert.equal(await subtle.verify(algorithm, key, new Uint8Array(0), data), false);
    await assert.rejects(subtle.sign(algorithm, key, data), { name: 'InvalidAccessError' });
  });
}

for (const algorithm of [
  { name: 'AES-GCM', length: 128, iv: new Uint8Array(12), tagLength: 96, additionalData: data },
  { name: 'AES-OCB', length: 192, iv: new Uint8Array(12) },
  { name: 'AES-CBC', length: 256, iv: new Uint8Array(16) },
  { name: 'ChaCha20-Poly1305', iv: new Uint8Array(12) },
  { name: 'RSA-OAEP', ...RSA, label: data },
]) {
  test(`${algorithm.name} decrypts what it encrypted, and nothing shorter`, async () => {
    const made = await subtle.generateKey(algorithm, false, ['encrypt', 'decrypt']);
    const sealed = await subtle.encrypt(algorithm, made.publicKey ?? made, data);
    assert.deepEqual(new Uint8Array(await subtle.decrypt(algorithm, made.privateKey ?? made, sealed)), data);
    await assert.rejects(subtle.decrypt(algorithm, made.privateKey ?? made, sealed.slice(0, -1)), {
      name: 'OperationError',
    });
  });
}

test('an AES-CTR counter wraps within its length, and is never used twice', async () => {
  const key = await subtle.generateKey({ name: 'AES-CTR', length: 128 }, true, ['encrypt']);
  const counter = (last) => Buffer.alloc(16).fill(last, 15);
  const stream = await subtle.encrypt({ name: 'AES-CTR', counter: counter(0xff), length: 8 }, key, new Uint8Array(32));
  const expected = createCipheriv('aes-128-ecb', KeyObject.from(key), null).update(
    Buffer.concat([counter(0xff), counter(0)]),
  );
  assert.deepEqual(Buffer.from(stream), expected);
  await assert.rejects(subtle.encrypt({ name: 'AES-CTR', counter: counter(0), length: 1 }, key, data), {
    name: 'OperationError',
  });
});

test('a derived key wraps and unwraps another', async () => {
  const [one, other] = await Promise.all([1, 2].map(() => subtle.generateKey('X25519', false, ['deriveKey'])));
  const derive = (own, peer) =>
    subtle.deriveKey(
      { name: 'X25519', public: peer.publicKey },
      own.privateKey,
      { name: 'AES-KW', length: 256 },
      false,
      ['wrapKey', 'unwrapKey'],
    );
  const hmac = { name: 'HMAC', hash: 'SHA-256' };
  const wrapped = await subtle.wrapKey(
    'jwk',
    await subtle.importKey('raw', data, hmac, true, ['sign']),
    await derive(one, other),
    'AES-KW',
  );
  const key = await subtle.unwrapKey('jwk', wrapped, await derive(other, one), 'AES-KW', hmac, true, ['sign']);
  assert.deepEqual(new Uint8Array(await subtle.exportKey('raw', key)), data);
});

test('changing what a key shows changes nothing that it may do', async () => {
  const key = await subtle.generateKey({ name: 'HMAC', hash: 'SHA-256' }, false, ['verify']);
  key.usages.push('sign');
  await assert.rejects(subtle.sign('HMAC', key, data), { name: 'InvalidAccessError' });
  await assert.rejects(subtle.exportKey('raw', structuredClone(key)), { name: 'InvalidAccessError' });
});

test('unknown algorithms and bad parameters are refused', async () => {
  await assert.rejects(subtle.digest('MD5', data), { name: 'NotSupportedError' });
  await assert.rejects(subtle.importKey('raw', data, 'AES-GCM', true, ['encrypt']), { name: 'DataError' });
  assert.deepEqual(
    [128, 100].map((length) => SubtleCrypto.supports('generateKey', { name: 'AES-GCM', length })),
    [true, false],
  );
});
