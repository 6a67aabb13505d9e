const assert = require('node:assert/strict');
const { EventEmitter, errorMonitor, on, once } = require('node:events');
const { Readable } = require('node:stream');
const { test } = require('node:test');
const { seeded } = require('../support/random.js');

test('an emit calls the listeners that were there when it began', () => {
  const emitter = new EventEmitter();
  const calls = [];
  const second = () => calls.push('second');
  emitter.once('x', () => {
    calls.push('first');
    emitter
      .on('x', () => calls.push('added'))
      .prependListener('x', () => calls.push('prepended'))
      .off('x', second);
  });
  emitter.on('x', second).emit('x');
  emitter.emit('x');
  assert.deepEqual(calls, ['first', 'second', 'prepended', 'added']);
});

test('names of Object.prototype are ordinary events, and removed names leave nothing behind', () => {
  const emitter = new EventEmitter();
  assert.equal(emitter.emit('toString'), false);
  emitter.once('__proto__', () => {}).emit('__proto__');
  assert.deepEqual(Reflect.ownKeys(emitter._events), []);
});

test('old-style subclasses do not share listeners', () => {
  function Child() {
    EventEmitter.call(this);
  }
  Child.prototype = new EventEmitter();
  new Child().on('x', () => {});
  assert.equal(new Child().listenerCount('x'), 0);
});

test('an error that nobody hears is thrown, after the monitor has seen it', () => {
  const seen = [];
  const emitter = new EventEmitter().on(errorMonitor, (error) => seen.push(error));
  assert.throws(() => emitter.emit('error', 'text'), { code: 'ERR_UNHANDLED_ERROR', context: 'text' });
  assert.deepEqual(seen, ['text']);
});

test('rejections become error events when asked', async () => {
  const emitter = new EventEmitter({ captureRejections: true }).on('x', () => Promise.reject(new Error('late')));
  emitter.emit('x');
  assert.equal((await once(emitter, 'error'))[0].message, 'late');
});

test('once can be aborted, and cleans up', async () => {
  const [emitter, controller] = [new EventEmitter(), new AbortController()];
  const waiting = once(emitter, 'x', { signal: controller.signal });
  controller.abort('why');
  await assert.rejects(waiting, { name: 'AbortError', cause: 'why' });
  assert.deepEqual(emitter.eventNames(), []);
});

test('on yields its backlog before it fails, and pauses a fast source', async () => {
  const log = [];
  const emitter = Object.assign(new EventEmitter(), {
    pause: () => log.push('pause'),
    resume: () => log.push('resume'),
  });
  const events = on(emitter, 'x', { highWaterMark: 1 });
  for (const value of [1, 2]) emitter.emit('x', value);
  emitter.emit('error', new Error('broken'));
  await assert.rejects(async () => {
    for await (const [value] of events) log.push(value);
  }, /broken/);
  assert.deepEqual(log, ['pause', 1, 2]);
});

test('a table of listeners forgets a name, unless it was made with a fixed shape', () => {
  const preset = Object.assign(new EventEmitter(), { _events: { data: undefined } });
  const keptNames = [new EventEmitter(), preset, new Readable()].map((emitter) => {
    emitter.once('close', () => {}).emit('close');
    assert.deepEqual(emitter.eventNames(), []);
    return 'close' in emitter._events;
  });
  assert.deepEqual(keptNames, [false, true, true]);
});

test('an emit calls the listeners that it began with, however many there are and however they change', () => {
  const { below } = seeded('listeners');
  for (let round = 0; round < 200; round++) {
    const emitter = new EventEmitter().setMaxListeners(0);
    const [model, called] = [[], []];
    const add = () => {
      const isOnce = below(3) === 0;
      const forget = (gone) => model.includes(gone) && model.splice(model.indexOf(gone), 1);
      const listener = () => {
        called.push(listener);
        if (isOnce) forget(listener);
        if (below(2) === 0) add();
        if (below(2) === 0 && model.length > 0) emitter.off('tick', forget(model[below(model.length)])[0]);
      };
      model.push(listener);
      emitter[isOnce ? 'once' : 'on']('tick', listener);
    };
    for (let count = 20 + below(40); count > 0; count--) add();
    for (let emits = 0; emits < 3; emits++) {
      const before = [...model];
      emitter.emit('tick');
      assert.deepEqual(called.splice(0), before);
      assert.deepEqual(emitter.listeners('tick'), model);
    }
  }
});
