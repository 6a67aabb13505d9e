const assert = require('node:assert/strict');
const { Duplex, PassThrough, Readable, Writable, compose, duplexPair } = require('node:stream');
const consumers = require('node:stream/consumers');
const { pipeline } = require('node:stream/promises');
const { test } = require('node:test');
const { setImmediate: turn } = require('node:timers/promises');

async function* upper(source) {
  for await (const chunk of source) yield `${chunk}`.toUpperCase();
}

test('a pipeline mixes streams, generators and web streams, and returns the last value', async () => {
  const result = await pipeline(['a', 'b'], upper, new PassThrough(), new TransformStream(), consumers.text);
  assert.equal(result, 'AB');
});

test('a failing stage takes all others down with its error', async () => {
  const error = new Error('full');
  const stages = [new Readable({ read: () => stages[0].push('x') }), new PassThrough()];
  stages.push(new Writable({ write: (_chunk, _, done) => done(error) }));
  await assert.rejects(pipeline(stages), error);
  assert.ok(stages.every((stage) => stage.destroyed));
});

test('a signal aborts a pipeline, and `end: false` leaves its destination open', async () => {
  await assert.rejects(pipeline(new PassThrough(), new PassThrough(), { signal: AbortSignal.abort() }), {
    name: 'AbortError',
  });
  const destination = new PassThrough();
  await pipeline(Readable.from(['a']), destination, { end: false });
  assert.equal(destination.writableEnded, false);
});

test('leaving a loop destroys the stream and closes its generator', async () => {
  let isClosed = false;
  function* count() {
    try {
      for (let i = 0; ; i++) yield i;
    } finally {
      isClosed = true;
    }
  }
  const stream = Readable.from(count());
  for await (const number of stream) if (number === 3) break;
  await turn();
  assert.ok(stream.destroyed && isClosed);
});

test('overlapping calls of next are answered in order', async () => {
  const stream = new PassThrough({ objectMode: true });
  const iterator = stream[Symbol.asyncIterator]();
  const steps = Promise.all([iterator.next(), iterator.next(), iterator.next()]);
  stream.write(Promise.resolve(1));
  stream.end(2);
  assert.deepEqual(
    (await steps).map(({ value, done }) => value ?? done),
    [1, 2, true],
  );
});

test('map keeps order and its limit of concurrency', async () => {
  let running = 0;
  let most = 0;
  const slow = async (number) => {
    most = Math.max(most, ++running);
    for (let i = number % 3; i >= 0; i--) await turn();
    running--;
    return number * 2;
  };
  const numbers = Array.from({ length: 12 }, (_, i) => i);
  assert.deepEqual(
    await Readable.from(numbers).map(slow, { concurrency: 3 }).toArray(),
    numbers.map((n) => n * 2),
  );
  assert.equal(most, 3);
});

test('the other operators', async () => {
  const from = () => Readable.from([1, 2, 3, 4, 5]);
  assert.deepEqual(
    await from()
      .drop(1)
      .filter((n) => n !== 3)
      .flatMap((n) => [n, -n])
      .take(3)
      .toArray(),
    [2, -2, 4],
  );
  assert.equal(await from().reduce((sum, n) => sum + n), 15);
  assert.deepEqual(
    [await from().some((n) => n > 4), await from().every((n) => n > 4), await from().find((n) => n > 1)],
    [true, false, 2],
  );
  await assert.rejects(
    Readable.from([]).reduce(() => {}),
    { code: 'ERR_MISSING_ARGS' },
  );
  await assert.rejects(
    from().forEach(() => Promise.reject(new Error('no'))),
    /no/,
  );
});

test('compose and Duplex.from make one stream of several', async () => {
  assert.equal(await consumers.text(compose(upper, new PassThrough(), new TransformStream()).end('ab')), 'AB');
  const inner = new PassThrough();
  assert.equal(await consumers.text(Duplex.from({ writable: inner, readable: inner }).end('c')), 'c');
  assert.equal(await consumers.text(Duplex.from(new Blob(['d']))), 'd');
  const failing = compose(
    new PassThrough(),
    new PassThrough({ transform: (_c, _e, done) => done(new Error('inner')) }),
  );
  await assert.rejects(failing.end('x').toArray(), /inner/);
});

test('a consumer refuses an object that only claims a length', async () => {
  for (const consume of Object.values(consumers)) await assert.rejects(consume({ length: 2 ** 32 - 1 }), TypeError);
});

test('each side of a pair reads what the other writes', async () => {
  const [one, other] = duplexPair();
  one.end('ping');
  other.end('pong');
  assert.deepEqual(await Promise.all([consumers.text(other), consumers.text(one)]), ['ping', 'pong']);
});

test('toWeb and fromWeb carry data, errors and cancellation', async () => {
  const there = Duplex.toWeb(new PassThrough());
  assert.equal(await consumers.text(Duplex.fromWeb(there, { allowHalfOpen: true }).end('round')), 'round');
  const source = new Readable({ read() {} });
  await Readable.toWeb(source).cancel(new Error('enough'));
  assert.equal(source.errored.message, 'enough');
  await assert.rejects(Readable.toWeb(new PassThrough().destroy()).getReader().read(), { name: 'AbortError' });
  const broken = new ReadableStream({ pull: (controller) => controller.error(new Error('broken')) });
  await assert.rejects(Readable.fromWeb(broken).toArray(), /broken/);
});
