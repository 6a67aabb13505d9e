const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const { once } = require('node:events');
const { Duplex, PassThrough, Readable, Stream, Transform, Writable, finished } = require('node:stream');
const { test } = require('node:test');
const { setImmediate: turn } = require('node:timers/promises');
const { inherits } = require('node:util');
const { seeded } = require('../support/random.js');

function record(stream, names, log = []) {
  for (const name of names) stream.on(name, () => log.push(name));
  return log;
}

test('a writable goes through final, prefinish, finish and close in that order', async () => {
  const log = [];
  const stream = new Writable({
    write: (chunk, _, done) => (log.push(`write ${chunk}`), done()),
    final: (done) => (log.push('final'), done()),
  });
  record(stream, ['prefinish', 'finish', 'close'], log);
  stream.write('a', () => log.push('written'));
  stream.end('b', () => log.push('ended'));
  await once(stream, 'close');
  assert.deepEqual(log, ['write a', 'write b', 'final', 'prefinish', 'written', 'ended', 'finish', 'close']);
});

test('corked writes reach writev together, and drain follows', async () => {
  const batches = [];
  const writev = (writes, done) => (batches.push(writes.map(({ chunk }) => `${chunk}`)), done());
  const stream = new Writable({ highWaterMark: 2, writev });
  stream.cork();
  assert.deepEqual([stream.write('a'), stream.write('b'), stream.write('c')], [true, false, false]);
  stream.uncork();
  await once(stream, 'drain');
  assert.deepEqual(batches, [['a', 'b', 'c']]);
});

test('read(n) cuts across chunks, in bytes and in characters', () => {
  for (const encoding of [undefined, 'utf8']) {
    const stream = new Readable({ encoding, read() {} });
    for (const piece of ['ab', 'cde', 'f']) stream.push(piece);
    assert.deepEqual([`${stream.read(1)}`, `${stream.read(3)}`, stream.read(3)], ['a', 'bcd', null]);
    stream.unshift('z');
    assert.equal(`${stream.read(3)}`, 'zef');
  }
});

test('a long queue keeps its order while it grows and wraps around', () => {
  const stream = new Readable({ objectMode: true, read() {} });
  const seen = [];
  for (let i = 0; i < 5000; i++) {
    stream.push(i);
    if (i % 3 === 0) seen.push(stream.read());
  }
  for (let item; (item = stream.read()) !== null;) seen.push(item);
  assert.deepEqual(
    seen,
    Array.from({ length: 5000 }, (_, i) => i),
  );
});

test('a slow destination holds the source back', async () => {
  let produced = 0;
  const source = new Readable({ objectMode: true, read: () => source.push(produced++) });
  source.pipe(new PassThrough({ objectMode: true })).pipe(new Writable({ objectMode: true, write() {} }));
  await turn();
  assert.ok(produced < 80 && source.isPaused());
});

test('a piped chunk is seen by a wrapped emit and by other listeners', async () => {
  const source = Readable.from(['a', 'b']);
  const seen = [];
  const { emit } = source;
  source.emit = (name, ...values) => (name === 'data' && seen.push(values[0]), emit.call(source, name, ...values));
  assert.deepEqual(await source.pipe(new PassThrough({ objectMode: true })).toArray(), ['a', 'b']);
  assert.deepEqual(seen, ['a', 'b']);
});

test('destroy rejects queued writes, then reports the error and closes', async () => {
  const stream = new Writable({ write: (_chunk, _, done) => setImmediate(done) });
  const log = record(stream, ['finish', 'error', 'close']);
  stream.write('a');
  const refused = new Promise((resolve) => stream.write('b', resolve));
  const error = new Error('stop');
  stream.destroy(error);
  assert.equal(await refused, error);
  assert.deepEqual(log, ['error', 'close']);
});

test('construct comes before reads, also when nothing is buffered', async () => {
  for (const highWaterMark of [0, 16]) {
    const log = [];
    const stream = new Readable({
      highWaterMark,
      construct: (done) => setImmediate(() => (log.push('constructed'), done())),
      read: () => (log.push('read'), stream.push(null)),
    });
    await stream.toArray();
    assert.deepEqual(log, ['constructed', 'read']);
  }
});

test('constructors work on objects of old-style subclasses', async () => {
  function Upper() {
    Transform.call(this);
  }
  inherits(Upper, Transform);
  Upper.prototype._transform = (chunk, _, done) => done(null, `${chunk}`.toUpperCase());
  const stream = new Upper().end('ab');
  assert.ok([Stream, Readable, Writable, Duplex].every((Class) => stream instanceof Class));
  assert.equal((await stream.toArray()).join(''), 'AB');
});

test('misuse is reported with its code', async () => {
  const sink = () => new Writable({ write: (_chunk, _, done) => done() });
  assert.throws(() => sink().write(null), { code: 'ERR_STREAM_NULL_VALUES' });
  assert.throws(() => sink().write(1), { code: 'ERR_INVALID_ARG_TYPE' });
  assert.throws(() => new Readable({ highWaterMark: -1 }), { code: 'ERR_INVALID_ARG_VALUE' });
  const ended = sink().end();
  ended.write('late');
  assert.equal((await once(ended, 'error'))[0].code, 'ERR_STREAM_WRITE_AFTER_END');
  const early = await new Promise((resolve) => finished(sink().destroy(), resolve));
  assert.equal(early.code, 'ERR_STREAM_PREMATURE_CLOSE');
});

test('a stream in mid-flow heeds what is changed while it flows', async () => {
  const seen = [];
  let count = 0;
  const source = new Readable({
    read() {
      if (++count === 7) this.unshift('ff', 'hex');
      this.push(count < 9 ? Buffer.of(count) : null);
    },
  });
  const relay = new PassThrough();
  const sink = new Writable({
    write(chunk, _, done) {
      seen.push(chunk.toString('latin1'));
      if (seen.length === 2) relay.once('data', () => seen.push('listener'));
      if (seen.length === 3) source.setEncoding('hex');
      if (seen.length === 6) relay.push = (chunk) => Readable.prototype.push.call(relay, chunk && `(${chunk})`);
      done();
    },
  });
  await once(source.pipe(relay).pipe(sink), 'finish');
  assert.deepEqual(seen, ['\x01', '\x02', '\x03', 'listener', '04', '05', '(ff)', '(06)', '(07)', '(08)']);
});

test('what is pushed and put back comes out in order, as the queue grows and drains', () => {
  const { below } = seeded('queue');
  const stream = new Readable({ objectMode: true, read() {} });
  const model = [];
  for (let step = 0; step < 40_000; step++) {
    const isFilling = step % 10_000 < 4000;
    const move = below(10) < (isFilling ? 8 : 2) ? ['push', 'unshift'][below(2)] : 'read';
    if (move === 'read') assert.equal(stream.read(), model.shift() ?? null);
    else for (const queue of [stream, model]) queue[move](step);
    if (step % 997 === 0) assert.deepEqual(stream.readableBuffer, model);
  }
});

test('writableLength and pendingcb count the write under way and those queued', () => {
  const [waiting, seen] = [[], []];
  const look = () => seen.push([sink.writableLength, sink._writableState.pendingcb]);
  const take = (_, done) => (look(), waiting.push(done));
  const sink = new Writable({ highWaterMark: 6, write: (chunk, _, done) => take(chunk, done), writev: take });
  assert.deepEqual([sink.write('a'), sink.write('bb'), sink.write('ccc')], [true, true, false]);
  for (let step = 0; step < 2; step++) {
    look();
    waiting.shift()();
  }
  look();
  assert.deepEqual(seen, [
    [1, 1],
    [6, 3],
    [5, 2],
    [5, 1],
    [0, 0],
  ]);
});

test('what is buffered keeps its order as the queue grows and shrinks at both ends', () => {
  const random = seeded('queue');
  const stream = new Readable({ objectMode: true, read() {} });
  const model = [];
  for (const depth of [0, 1, 2, 3, 7, 2, 40, 1, 1500, 0, 5]) {
    for (let step = 0; step < 60 || model.length !== depth; step++) {
      const adds = random.below(4) === 0 ? model.length >= depth : model.length < depth;
      const end = random.pick(['push', 'unshift']);
      if (adds) for (const queue of [stream, model]) queue[end](step);
      else assert.equal(stream.read(), model.shift() ?? null);
    }
    assert.deepEqual([...stream.readableBuffer], model);
  }
});

test('a new stream that nothing holds is freed by a young collection', () => {
  const source = `
    const { PassThrough } = require('node:stream');
    const make = (count) => { while (count-- > 0) new PassThrough(); gc({ type: 'minor' }); };
    make(10);
    const before = process.memoryUsage().heapUsed;
    make(5000);
    console.log((process.memoryUsage().heapUsed - before) / 5000);`;
  const bytesEach = Number(execFileSync(process.execPath, ['--expose-gc', '--no-turbofan', '-e', source]));
  assert.ok(bytesEach < 200, `${bytesEach} bytes of each were kept`);
});
