// The size is a number of bytes, unless a case has its own.
const crypto = require('node:crypto');
const { promisify } = require('node:util');
const { bytes, count, on, sized, times } = require('../inputs.cjs');

const [key, iv] = [Buffer.alloc(32, 1), Buffer.alloc(12, 2)];

const signed = (type, options, digest) => (size) => {
  const [input, { privateKey, publicKey }] = [bytes(size), crypto.generateKeyPairSync(type, options)];
  return () => crypto.verify(digest, input, publicKey, crypto.sign(digest, input, privateKey));
};

exports.sizes = [200, 1_000_000];
exports.cases = {
  sha256: on(bytes, (input) => crypto.createHash('sha256').update(input).digest('hex')),
  'sha256-stream': on(bytes, (input) => count(crypto.createHash('sha256').end(input))),
  'sha256-subtle': on(bytes, async (input) => new Uint8Array(await crypto.subtle.digest('SHA-256', input))[0]),
  hmac: on(bytes, (input) => crypto.createHmac('sha256', key).update(input).digest('base64url')),
  'aes-gcm': on(bytes, (input) => {
    const cipher = crypto.createCipheriv('aes-256-gcm', key, iv);
    return cipher.update(input).length + cipher.final().length + cipher.getAuthTag().toString('hex');
  }),
  async 'aes-gcm-subtle'(size) {
    const [input, secret] = [bytes(size), await crypto.subtle.importKey('raw', key, 'AES-GCM', false, ['encrypt'])];
    return async () => new Uint8Array(await crypto.subtle.encrypt({ name: 'AES-GCM', iv }, secret, input)).at(-1);
  },
  ecdsa: signed('ec', { namedCurve: 'P-256' }, 'sha256'),
  'sign-with-pem': (size) => {
    const { privateKey } = crypto.generateKeyPairSync('rsa', { modulusLength: 2048 });
    const [input, pem] = [bytes(size), privateKey.export({ format: 'pem', type: 'pkcs8' })];
    return () => crypto.createSign('sha256').update(input).sign(pem).length;
  },
  ed25519: signed('ed25519', {}, null),
  'random-bytes': (size) => () => crypto.randomBytes(size).length,
  uuid: sized(
    [10, 1000],
    times(() => crypto.randomUUID().charCodeAt(14)),
  ),
  'pbkdf2-callback': sized(
    [100, 10_000],
    (rounds) => async () => (await promisify(crypto.pbkdf2)(key, iv, rounds, 32, 'sha256')).toString('hex'),
  ),
};
