const assert = require('node:assert/strict');
const { once } = require('node:events');
const { Readable } = require('node:stream');
const { buffer } = require('node:stream/consumers');
const { test } = require('node:test');
const { setImmediate: turn } = require('node:timers/promises');
const { promisify } = require('node:util');
const zlib = require('node:zlib');
const { seeded } = require('../support/random.js');

const { constants } = zlib;
const FAST = { brotliCompress: { params: { [constants.BROTLI_PARAM_QUALITY]: 2 } } };
const PAIRS = [
  ['gzip', 'gunzip'],
  ['gzip', 'unzip'],
  ['deflate', 'inflate'],
  ['deflate', 'unzip'],
  ['deflateRaw', 'inflateRaw'],
  ['brotliCompress', 'brotliDecompress'],
  ['zstdCompress', 'zstdDecompress'],
];
const create = (verb) => zlib[`create${verb[0].toUpperCase()}${verb.slice(1)}`](FAST[verb]);

function sample(size) {
  const { below } = seeded(size);
  return Buffer.alloc(size).map(() => 97 + below(5));
}

function* pieces(bytes, size) {
  for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size);
}

for (const [pack, unpack] of PAIRS) {
  test(`${pack} and ${unpack} give the input back through every interface`, async () => {
    for (const size of [0, 1, 3000, 300_000]) {
      const input = sample(size);
      const packed = zlib[`${pack}Sync`](input, FAST[pack]);
      assert.ok(input.equals(zlib[`${unpack}Sync`](packed)));
      assert.ok(input.equals(await promisify(zlib[unpack])(await promisify(zlib[pack])(input, FAST[pack] ?? {}))));
      assert.ok(input.equals(await buffer(Readable.from(pieces(packed, size > 3000 ? 9001 : 7)).pipe(create(unpack)))));
      assert.ok(
        input.equals(await buffer(Readable.from(pieces(input, 20_000)).pipe(create(pack)).pipe(create(unpack)))),
      );
    }
  });

  test(`${unpack} refuses truncated input, and more output than maxOutputLength (${pack})`, async () => {
    const packed = zlib[`${pack}Sync`](Buffer.alloc(1 << 20), FAST[pack]);
    assert.throws(() => zlib[`${unpack}Sync`](packed.subarray(0, -3)), { code: 'Z_BUF_ERROR' });
    await assert.rejects(promisify(zlib[unpack])(packed, { maxOutputLength: (1 << 20) - 1 }), {
      code: 'ERR_BUFFER_TOO_LARGE',
    });
    assert.equal(zlib[`${unpack}Sync`](packed, { maxOutputLength: 1 << 20 }).length, 1 << 20);
  });
}

test('a failed call leaves nothing behind for the next', () => {
  assert.throws(() => zlib.gunzipSync('not gzip'), { code: 'Z_DATA_ERROR', message: 'incorrect header check' });
  assert.equal(`${zlib.gunzipSync(zlib.gzipSync('fine'))}`, 'fine');
  assert.throws(() => zlib.zstdDecompressSync('not zstd'), { code: 'ZSTD_error_prefix_unknown' });
  assert.equal(`${zlib.zstdDecompressSync(zlib.zstdCompressSync('fine'))}`, 'fine');
});

test('a write of damaged data is reported as an error and never as done', async () => {
  const stream = zlib.createInflateRaw();
  stream.write(Buffer.of(0xff), () => assert.fail('written'));
  stream.flush(() => assert.fail('flushed'));
  assert.equal((await once(stream, 'error'))[0].code, 'Z_DATA_ERROR');
  await turn();
});

test('members and frames that follow each other are joined, unless that is refused', () => {
  for (const [pack, unpack] of [
    ['gzipSync', 'gunzipSync'],
    ['zstdCompressSync', 'zstdDecompressSync'],
  ]) {
    const two = Buffer.concat([zlib[pack]('a'), zlib[pack]('b'), Buffer.alloc(4)]);
    assert.equal(`${zlib[unpack](two)}`, 'ab');
    assert.throws(() => zlib[unpack](two, { rejectGarbageAfterEnd: true }), {
      code: 'ERR_TRAILING_JUNK_AFTER_STREAM_END',
    });
  }
});

test('a dictionary is needed to read what was written with it', () => {
  const dictionary = sample(400);
  for (const [pack, unpack] of PAIRS.slice(2)) {
    const packed = zlib[`${pack}Sync`](dictionary, { dictionary });
    assert.ok(packed.length < 50);
    assert.ok(dictionary.equals(zlib[`${unpack}Sync`](packed, { dictionary })));
    assert.throws(() => zlib[`${unpack}Sync`](packed));
  }
});

test('flush makes all that was written readable', async () => {
  for (const [pack, unpack] of PAIRS) {
    const packer = create(pack);
    const unpacker = packer.pipe(create(unpack));
    packer.write('so far');
    packer.flush();
    assert.equal(`${await once(unpacker, 'data')}`, 'so far');
    packer.destroy();
  }
});

test('a stream that is not read stops expanding', async () => {
  const stream = zlib.createGunzip().end(zlib.gzipSync(Buffer.alloc(8 << 20)));
  await once(stream, 'readable');
  for (let i = 0; i < 20; i++) await turn();
  assert.ok(stream.readableLength <= stream.readableHighWaterMark + constants.Z_DEFAULT_CHUNK);
  assert.equal((await buffer(stream)).length, 8 << 20);
});

test('checksums, and bad options', () => {
  assert.equal(zlib.crc32('6789', zlib.crc32('12345')), 0xcbf43926);
  assert.equal(zlib.crc32c('123456789'), 0xe3069283);
  assert.throws(() => zlib.gzipSync('', { level: 10 }), { code: 'ERR_OUT_OF_RANGE' });
  assert.throws(
    () => zlib.createBrotliCompress()._processChunk(Buffer.of(1), constants.Z_FINISH),
    /Compression failed/,
  );
  assert.throws(() => zlib.gzipSync(1), { code: 'ERR_INVALID_ARG_TYPE' });
  assert.throws(() => zlib.createBrotliCompress({ params: { 99: 1 } }), { code: 'ERR_BROTLI_INVALID_PARAM' });
  assert.throws(() => zlib.createZstdCompress({ params: { 3: 1 } }), { code: 'ERR_ZLIB_INITIALIZATION_FAILED' });
});

test('a data listener may reset the stream, to stop output that has grown too large', async () => {
  const inflate = zlib.createInflateRaw();
  inflate.once('data', () => inflate.reset());
  inflate.end(zlib.deflateRawSync('abc'));
  assert.equal(`${await once(inflate, 'data')}`, 'abc');
  inflate.on('error', () => {}).destroy();
});

test('whole calls and streams read each other, and a whole call still names each fault', async () => {
  const input = Buffer.from(JSON.stringify(Array.from({ length: 900 }, (_, id) => ({ id, square: id * id }))));
  const through = (stream, bytes) => buffer(stream.end(bytes));
  for (const level of [-1, 1, 9]) {
    assert.deepEqual(await through(zlib.createGunzip(), zlib.gzipSync(input, { level })), input);
    assert.deepEqual(await through(zlib.createInflate(), zlib.deflateSync(input, { level })), input);
    assert.deepEqual(await through(zlib.createInflateRaw(), zlib.deflateRawSync(input, { level })), input);
  }
  const packed = await through(zlib.createGzip(), input);
  assert.deepEqual(zlib.gzipSync(input).subarray(0, 10), packed.subarray(0, 10));
  assert.deepEqual(zlib.gunzipSync(packed, { maxOutputLength: input.length }), input);
  assert.deepEqual(zlib.unzipSync(Buffer.concat([packed, packed])), Buffer.concat([input, input]));
  assert.throws(() => zlib.gunzipSync(packed, { maxOutputLength: input.length - 1 }), { code: 'ERR_BUFFER_TOO_LARGE' });
  assert.throws(() => zlib.gzipSync(input, { maxOutputLength: 100 }), { code: 'ERR_BUFFER_TOO_LARGE' });
  assert.throws(() => zlib.gunzipSync(packed.subarray(0, -9)), { message: 'unexpected end of file' });
  assert.throws(() => zlib.gunzipSync(packed.with(-5, ~packed.at(-5))), { message: 'incorrect data check' });
  assert.throws(() => zlib.gunzipSync(packed.with(-4, ~packed.at(-4))), { message: 'incorrect length check' });
});

test('output is whole on both sides of the sizes at which its route changes', async () => {
  for (const size of [0, 1, 511, 512, 4096, 4097]) {
    const input = Buffer.from(Array.from({ length: size }, (_, index) => index * index));
    assert.deepEqual(zlib.gunzipSync(zlib.gzipSync(input)), input);
    assert.deepEqual(await promisify(zlib.brotliDecompress)(await promisify(zlib.brotliCompress)(input)), input);
  }
});

test('a stream that gets its whole body at once gives what the one-shot call does', async () => {
  const body = Buffer.from(JSON.stringify(Array.from({ length: 3000 }, (_, id) => ({ id }))));
  for (const [name, Stream] of Object.entries({
    gzip: zlib.Gzip,
    deflate: zlib.Deflate,
    deflateRaw: zlib.DeflateRaw,
  })) {
    const stream = new Stream().end(body);
    assert.deepEqual(await buffer(stream), zlib[`${name}Sync`](body));
    assert.equal(stream.bytesWritten, body.length);
  }
  const inTwo = zlib.createGzip();
  inTwo.write(body);
  assert.throws(() => inTwo.reset(), /in progress/);
  assert.deepEqual(zlib.gunzipSync(await buffer(inTwo.end(body))), Buffer.concat([body, body]));

  const closed = zlib.createGzip();
  const written = new Promise((resolve) => closed.write(body, resolve));
  closed.close();
  await written;
});

test('a stream that finished with its first write starts afresh after a reset', async () => {
  const body = Buffer.alloc(5000, 'rondo');
  const stream = zlib.createGzip({ flush: constants.Z_FINISH });
  const output = buffer(stream);
  await promisify(stream.write).call(stream, body);
  stream.reset();
  stream.end(body);
  assert.deepEqual(zlib.gunzipSync(await output), Buffer.concat([body, body]));
});

test("a header has zlib's bytes for its level, whatever the size of the input", () => {
  const FLAGS = ['9c', '01', '01', '5e', '5e', '5e', '5e', '9c', 'da', 'da', 'da'];
  const EFFORTS = [0, 4, 4, 0, 0, 0, 0, 0, 0, 0, 2];
  for (let level = -1; level <= 9; level++) {
    for (const size of [10, 600, 100_000]) {
      const input = Buffer.alloc(size, 'header');
      const packed = zlib.deflateSync(input, { level });
      assert.equal(packed.toString('hex', 0, 2), `78${FLAGS[level + 1]}`);
      assert.deepEqual(zlib.inflateSync(packed), input);
      assert.equal(zlib.gzipSync(input, { level })[8], EFFORTS[level + 1]);
    }
  }
});

test('a parameter of -1 keeps its default', () => {
  const input = sample(2000);
  const params = { [constants.BROTLI_PARAM_QUALITY]: -1 };
  assert.deepEqual(zlib.brotliCompressSync(input, { params }), zlib.brotliCompressSync(input));
  const level = { [constants.ZSTD_c_compressionLevel]: -1 };
  assert.deepEqual(zlib.zstdCompressSync(input, { params: level }), zlib.zstdCompressSync(input));
});
