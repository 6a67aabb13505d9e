const assert = require('node:assert/strict');
const { spawnSync } = require('node:child_process');
const crypto = require('node:crypto');
const { readFileSync } = require('node:fs');
const { test } = require('node:test');

const pairs = {
  rsa: crypto.generateKeyPairSync('rsa', { modulusLength: 1024 }),
  ec: crypto.generateKeyPairSync('ec', { namedCurve: 'P-256' }),
  ed25519: crypto.generateKeyPairSync('ed25519'),
};
const message = Buffer.from('message');

for (const [kind, { publicKey, privateKey }] of Object.entries(pairs)) {
  test(`${kind} keys survive every format, and sign`, () => {
    const protection = { cipher: 'aes-128-cbc', passphrase: 'open' };
    for (const options of [
      { format: 'jwk' },
      { format: 'pem', type: 'pkcs8' },
      { format: 'der', type: 'pkcs8', ...protection },
    ]) {
      assert.ok(crypto.createPrivateKey({ ...options, key: privateKey.export(options) }).equals(privateKey));
    }
    assert.ok(structuredClone(privateKey).equals(privateKey));
    assert.ok(crypto.createPublicKey(privateKey).equals(publicKey));

    const digest = kind === 'ed25519' ? null : 'sha256';
    const pem = publicKey.export({ format: 'pem', type: 'spki' });
    const signature = crypto.sign(digest, message, { key: privateKey, dsaEncoding: 'ieee-p1363' });
    const verify = (data, bytes) => crypto.verify(digest, data, { key: pem, dsaEncoding: 'ieee-p1363' }, bytes);
    assert.deepEqual(
      [
        verify(message, signature),
        verify('other', signature),
        verify(message, signature.subarray(1)),
        verify(message, Buffer.alloc(signature.length)),
      ],
      [true, false, false, false],
    );
  });
}

test('a public key made from a private one neither signs nor shows the secret', () => {
  const publicKey = crypto.createPublicKey(pairs.ec.privateKey.export({ format: 'pem', type: 'sec1' }));
  assert.throws(() => crypto.sign('sha256', message, publicKey), { code: 'ERR_CRYPTO_INVALID_KEY_OBJECT_TYPE' });
  assert.equal(publicKey.export({ format: 'jwk' }).d, undefined);
  assert.deepEqual(
    publicKey.export({ format: 'der', type: 'spki' }),
    pairs.ec.publicKey.export({ format: 'der', type: 'spki' }),
  );
});

test('a PEM that recurs gives the kind of key that is asked for, from the bytes that it has now', () => {
  const [one, other] = [0, 1].map(() => crypto.generateKeyPairSync('ed25519'));
  const pem = Buffer.from(one.privateKey.export({ format: 'pem', type: 'pkcs8' }));
  for (const { privateKey, publicKey } of [one, one, other, one]) {
    pem.write(privateKey.export({ format: 'pem', type: 'pkcs8' }));
    assert.ok(crypto.createPublicKey(pem).equals(publicKey));
    assert.ok(crypto.createPrivateKey(pem).equals(privateKey));
  }
  const locked = one.privateKey.export({ format: 'pem', type: 'pkcs8', cipher: 'aes-128-cbc', passphrase: 'right' });
  assert.ok(crypto.createPrivateKey({ key: locked, passphrase: 'right' }).equals(one.privateKey));
  for (const passphrase of ['wrong', undefined])
    assert.throws(() => crypto.createPrivateKey({ key: locked, passphrase }));
});

test('PEM is read as people save it', () => {
  for (const [key, type, create] of [
    [pairs.rsa.privateKey, 'pkcs1', crypto.createPrivateKey],
    [pairs.rsa.publicKey, 'spki', crypto.createPublicKey],
  ]) {
    const pem = key.export({ format: 'pem', type });
    for (const saved of [`\ufeff${pem}`, pem.replaceAll('\n', '\r\n'), `\n\nA comment\n${pem}\n\n`, pem.trim()])
      assert.ok(create(saved).equals(key));
  }
});

test('an encrypted key needs its passphrase, even an empty one', () => {
  const key = pairs.rsa.privateKey.export({ format: 'pem', type: 'pkcs1', cipher: 'aes-128-cbc', passphrase: '' });
  assert.ok(crypto.createPrivateKey({ key, passphrase: '' }).equals(pairs.rsa.privateKey));
  assert.throws(() => crypto.createPrivateKey(key), /interrupted or cancelled/);
  assert.throws(() => crypto.createPrivateKey('no key'), { code: 'ERR_OSSL_UNSUPPORTED' });
});

test('nothing that claims to be encrypted makes OpenSSL ask the terminal', () => {
  const headers = `Proc-Type: 4,ENCRYPTED \nDEK-Info: AES-128-CBC,${'0'.repeat(32)}\n\n${'A'.repeat(64)}`;
  const script = ['CERTIFICATE', 'PUBLIC KEY', 'RSA PUBLIC KEY'].map((label) => {
    const pem = JSON.stringify(`-----BEGIN ${label}-----\n${headers}\n-----END ${label}-----\n`);
    return `for (const read of [crypto.createPublicKey, (pem) => new crypto.X509Certificate(pem)]) assert.throws(() => read(${pem}));`;
  });
  const source = `const crypto = require('node:crypto'); ${script.join('')}`;
  const { status, stderr } = spawnSync(process.execPath, ['-e', source], {
    encoding: 'utf8',
    detached: true,
    timeout: 20_000,
  });
  assert.equal(status, 0);
  assert.doesNotMatch(stderr, /pass phrase/i);
});

test('a JWK whose point is off the curve, or not its own, is refused', () => {
  const jwk = pairs.ec.privateKey.export({ format: 'jwk' });
  assert.throws(() => crypto.createPublicKey({ format: 'jwk', key: { ...jwk, y: jwk.x } }), {
    code: 'ERR_CRYPTO_INVALID_JWK',
  });
  assert.throws(() => crypto.createPrivateKey({ format: 'jwk', key: { ...jwk, d: 'AQ' } }), {
    code: 'ERR_CRYPTO_INVALID_JWK',
  });
});

test('streamed and one-shot signatures agree, and RSA encrypts', () => {
  const { publicKey, privateKey } = pairs.rsa;
  const pss = { padding: crypto.constants.RSA_PKCS1_PSS_PADDING };
  const signature = crypto
    .createSign('sha256')
    .update(message)
    .sign({ key: privateKey, ...pss });
  assert.equal(crypto.verify('sha256', message, { key: publicKey, ...pss }, signature), true);
  assert.equal(crypto.createVerify('sha256').update(message).verify(publicKey, signature), false);
  const sealed = crypto.publicEncrypt({ key: publicKey, oaepHash: 'sha256' }, message);
  assert.deepEqual(crypto.privateDecrypt({ key: privateKey, oaepHash: 'sha256' }, sealed), message);
  assert.throws(() => crypto.privateDecrypt(privateKey, sealed), /oaep decoding error/);
});

test('both sides of an exchange reach the same secret', () => {
  for (const create of [() => crypto.createECDH('secp256k1'), () => crypto.getDiffieHellman('modp14')]) {
    const [one, other] = [create(), create()];
    const [shown, otherShown] = [one.generateKeys(), other.generateKeys()];
    assert.deepEqual(one.computeSecret(otherShown), other.computeSecret(shown));
    assert.throws(() => one.computeSecret(Buffer.of(1)), /too small|not valid/);
  }
  const [one, other] = [crypto.generateKeyPairSync('x25519'), crypto.generateKeyPairSync('x25519')];
  assert.deepEqual(
    crypto.diffieHellman({ ...one, publicKey: other.publicKey }),
    crypto.diffieHellman({ ...other, publicKey: one.publicKey }),
  );
});

test('a short Diffie-Hellman secret is padded in front', () => {
  const own = crypto.createDiffieHellman(crypto.getDiffieHellman('modp14').getPrime()).setPrivateKey(Buffer.of(3));
  assert.equal(own.computeSecret(Buffer.of(2), undefined, 'hex'), '8'.padStart(512, '0'));
});

test('a PKCS #12 file opens with its passphrase', () => {
  const bundle = readFileSync(`${__dirname}/fixtures/bundle.p12`);
  const { privateKey, certificate, additionalCertificates } = crypto.parsePKCS12(bundle, { passphrase: 'open' });
  assert.deepEqual([certificate.checkPrivateKey(privateKey), additionalCertificates], [true, []]);
  assert.throws(() => crypto.parsePKCS12(bundle), /mac verify failure/);
  assert.throws(() => crypto.parsePKCS12(bundle, { passphrase: 'a\0' }), TypeError);
});

test('a certificate shows its fields, and one name cannot pose as two', () => {
  const pem = readFileSync(`${__dirname}/fixtures/certificate.pem`, 'utf8');
  const certificate = new crypto.X509Certificate(pem);
  assert.equal(
    certificate.subjectAltName,
    'DNS:*.example.test, DNS:"a.test\\u002c DNS:evil.test", IP Address:0:0:0:0:0:0:0:1',
  );
  assert.deepEqual({ ...certificate.toLegacyObject().subject }, { O: 'Rondo', OU: ['One', 'Two'], CN: 'example.test' });
  assert.deepEqual(
    [certificate.serialNumber, certificate.ca, certificate.keyUsage],
    ['1234', true, ['1.3.6.1.5.5.7.3.1']],
  );
  assert.deepEqual(
    [certificate.checkHost('www.example.test'), certificate.checkHost('evil.test')],
    ['*.example.test', undefined],
  );
  assert.deepEqual([certificate.verify(certificate.publicKey), certificate.verify(pairs.ec.publicKey)], [true, false]);
  assert.equal(new crypto.X509Certificate(certificate.raw).toString(), pem);
  assert.equal(new crypto.X509Certificate(`\ufeff${pem.replaceAll('\n', '\r\n')}`).toString(), pem);
  assert.throws(() => new crypto.X509Certificate(certificate.raw.subarray(0, 99)), {
    code: 'ERR_OSSL_PEM_NO_START_LINE',
  });
});

test('an Ed25519 signature is the one that OpenSSL makes', () => {
  const key = Buffer.concat([Buffer.from('302e020100300506032b657004220420', 'hex'), Buffer.alloc(32, 7)]);
  assert.equal(
    crypto.sign(null, message, { key, format: 'der', type: 'pkcs8' }).toString('hex'),
    '9e46ad095242486ab68b0b6664ade0909c98e02de019d98810c448d7e58d4319' +
      'c8ae941a474f6ef64ea9dd22106c5c52196e4728f9a3464737bbac84df2fab0a',
  );
});

test('no EdDSA signature verifies with a point of small order', async () => {
  const encode = (number, size) => Buffer.from(number.toString(16).padStart(size * 2, '0'), 'hex').reverse();
  const decode = (bytes) => BigInt(`0x${Buffer.from(bytes).reverse().toString('hex')}`);
  const keyOf = (crv, x) =>
    crypto.createPublicKey({ format: 'jwk', key: { kty: 'OKP', crv, x: x.toString('base64url') } });

  // With the neutral point for a key, the base point and 1 would sign anything.
  const universal = Buffer.concat([Buffer.from(`58${'66'.repeat(31)}`, 'hex'), encode(1n, 32)]);
  for (const y of [1n, 1n | (1n << 255n), 2n ** 255n - 18n]) {
    assert.equal(crypto.verify(null, message, keyOf('Ed25519', encode(y, 32)), universal), false);
    const webKey = await crypto.subtle.importKey('raw', encode(y, 32), 'Ed25519', false, ['verify']);
    assert.equal(await crypto.subtle.verify('Ed25519', webKey, universal, message), false);
  }
  for (let byte = 0; byte < 16; byte++)
    assert.equal(crypto.verify(null, Buffer.of(byte), keyOf('Ed448', encode(0n, 57)), Buffer.alloc(114)), false);

  // The owner of a sound key signs with a nonce of 0.
  const { d, x } = pairs.ed25519.privateKey.export({ format: 'jwk' });
  const sha512 = (...parts) => crypto.hash('sha512', Buffer.concat(parts), 'buffer');
  const secret = (decode(sha512(Buffer.from(d, 'base64url'))) & (2n ** 254n - 8n)) | (2n ** 254n);
  const challenge = decode(sha512(encode(1n, 32), Buffer.from(x, 'base64url'), message));
  const order = 2n ** 252n + 27742317777372353535851937790883648493n;
  const signature = Buffer.concat([encode(1n, 32), encode((challenge * secret) % order, 32)]);
  assert.equal(crypto.verify(null, message, pairs.ed25519.publicKey, signature), false);
});
