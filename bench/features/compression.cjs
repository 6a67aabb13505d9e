// The size is a number of bytes, which are compressed and restored.
const { promisify } = require('node:util');
const zlib = require('node:zlib');
const { bytes, count, on } = require('../inputs.cjs');

const [gzip, gunzip] = [zlib.gzip, zlib.gunzip].map(promisify);
const quickBrotli = { params: { [zlib.constants.BROTLI_PARAM_QUALITY]: 4 } };

exports.sizes = [200, 200_000];
exports.cases = {
  'gzip-sync': on(bytes, (input) => zlib.gunzipSync(zlib.gzipSync(input)).length),
  'gzip-callback': on(bytes, async (input) => (await gunzip(await gzip(input))).length),
  'gzip-stream': on(bytes, (input) => count(zlib.createGzip().end(input).pipe(zlib.createGunzip()))),
  'gzip-web-stream': on(bytes, async (input) => {
    const packed = new Blob([input]).stream().pipeThrough(new CompressionStream('gzip'));
    return (await new Response(packed.pipeThrough(new DecompressionStream('gzip'))).bytes()).length;
  }),
  brotli: on(bytes, (input) => zlib.brotliDecompressSync(zlib.brotliCompressSync(input, quickBrotli)).length),
  zstd: on(bytes, (input) => zlib.zstdDecompressSync(zlib.zstdCompressSync(input)).length),
};
