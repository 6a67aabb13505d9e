const crypto = require('node:crypto');
const { promisify } = require('node:util');
const zlib = require('node:zlib');
const { bytes, count, text } = require('../inputs.cjs');

const on = (make, work) => (size) => {
  const input = make(size);
  return () => work(input);
};
const [key, iv] = [Buffer.alloc(32, 1), Buffer.alloc(12, 2)];
const quickBrotli = { params: { [zlib.constants.BROTLI_PARAM_QUALITY]: 4 } };

exports.sizes = [200, 1_000_000];
exports.cases = {
  utf8: on(text, (input) => Buffer.from(input).toString().length),
  base64: on(bytes, (input) => Buffer.from(input.toString('base64'), 'base64').length),
  'text-codec': on(text, (input) => new TextDecoder().decode(new TextEncoder().encode(input)).length),
  sha256: on(bytes, (input) => crypto.createHash('sha256').update(input).digest('hex')),
  'subtle-digest': on(bytes, async (input) => (await crypto.subtle.digest('SHA-256', input)).byteLength),
  'aes-gcm': on(bytes, (input) => crypto.createCipheriv('aes-256-gcm', key, iv).update(input).length),
  'gzip-sync': on(bytes, (input) => zlib.gunzipSync(zlib.gzipSync(input)).length),
  'gzip-callback': on(bytes, async (input) => (await promisify(zlib.gunzip)(await promisify(zlib.gzip)(input))).length),
  'gzip-stream': on(bytes, (input) => count(zlib.createGzip().end(input).pipe(zlib.createGunzip()))),
  brotli: on(bytes, (input) => zlib.brotliDecompressSync(zlib.brotliCompressSync(input, quickBrotli)).length),
};
