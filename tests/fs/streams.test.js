const assert = require('node:assert/strict');
const { once } = require('node:events');
const fs = require('node:fs');
const { pipeline } = require('node:stream/promises');
const { test } = require('node:test');
const { scratch } = require('../support/scratch.js');

test('a range of one file streams into another', async (t) => {
  const bytes = Buffer.from(Array.from({ length: 300_000 }, (_, index) => index % 251));
  const at = scratch(t, { from: bytes });
  const [from, to] = [fs.createReadStream(at('from'), { start: 5, end: 200_004 }), fs.createWriteStream(at('to'))];
  await pipeline(from, to);
  assert.ok(fs.readFileSync(at('to')).equals(bytes.subarray(5, 200_005)));
  assert.deepEqual([from.bytesRead, to.bytesWritten], [200_000, 200_000]);
});

test('a write stream goes on after a short write', async (t) => {
  const at = scratch(t);
  const write = (fd, buffer, offset, _length, position, done) => fs.write(fd, buffer, offset, 1, position, done);
  await once(fs.createWriteStream(at('f'), { fs: { open: fs.open, close: fs.close, write } }).end('héllo'), 'close');
  assert.equal(fs.readFileSync(at('f'), 'utf8'), 'héllo');
});

test('a missing file is an error event', async (t) => {
  assert.equal((await once(fs.createReadStream(scratch(t)('none')), 'error'))[0].code, 'ENOENT');
});

for (const sync of [false, true]) {
  test(`Utf8Stream keeps order across a reopen (sync: ${sync})`, async (t) => {
    const at = scratch(t);
    const log = new fs.Utf8Stream({ dest: at('logs/a'), mkdir: true, sync });
    log.write('é');
    log.write('📚');
    await once(log, 'drain');
    log.reopen(at('logs/b'));
    log.write('later');
    log.end();
    await once(log, 'close');
    assert.deepEqual(
      ['a', 'b'].map((name) => fs.readFileSync(at(`logs/${name}`), 'utf8')),
      ['é📚', 'later'],
    );
    assert.throws(() => log.write('x'), { code: 'ERR_INVALID_STATE' });
  });
}

test('a Blob of a file refuses to be read after the file changes', async (t) => {
  const at = scratch(t, { f: 'abcdef' });
  const blob = await fs.openAsBlob(at('f'), { type: 'text/plain' });
  assert.deepEqual([blob.size, blob.type, await blob.slice(1, 3).text()], [6, 'text/plain', 'bc']);
  fs.appendFileSync(at('f'), 'g');
  await assert.rejects(blob.text(), { name: 'NotReadableError' });
});
