const assert = require('node:assert/strict');
const { AsyncLocalStorage, AsyncResource, createHook, executionAsyncId } = require('node:async_hooks');
const diagnostics = require('node:diagnostics_channel');
const { stat } = require('node:fs');
const { test } = require('node:test');
const { program } = require('../support/programs.js');

test('a store follows every kind of callback, and no further', async () => {
  const storage = new AsyncLocalStorage({ defaultValue: 'none' });
  const kinds = [process.nextTick, queueMicrotask, setImmediate, setTimeout, (callback) => stat('.', callback)];
  const seen = kinds.map((schedule, index) =>
    storage.run(index, () => new Promise((resolve) => schedule(() => resolve(storage.getStore())))),
  );
  assert.deepEqual(await Promise.all(seen), [0, 1, 2, 3, 4]);
  assert.equal(storage.getStore(), 'none');
});

test('storages do not disturb each other', () => {
  const [one, other] = [new AsyncLocalStorage(), new AsyncLocalStorage()];
  const read = one.run(1, () =>
    other.run(2, () => one.run(3, () => AsyncResource.bind(() => [one.getStore(), other.getStore()]))),
  );
  assert.deepEqual(read(), [3, 2]);
  one.run(1, () => other.enterWith(4));
  assert.deepEqual([one.getStore(), other.getStore()], [undefined, 4]);
});

test('hooks follow a timer from its making to its end', async () => {
  const events = [];
  let id;
  const note = (stage) => (which) => which === id && events.push(stage);
  const init = (which, type) => type === 'Timeout' && (id ??= which);
  const hook = createHook({ init, before: note('before'), after: note('after'), destroy: note('destroy') }).enable();
  await new Promise((resolve) => setTimeout(() => resolve(note('run')(executionAsyncId()))));
  await new Promise(setImmediate);
  hook.disable();
  assert.deepEqual(events, ['before', 'run', 'after', 'destroy']);
});

test('a collected promise or resource is destroyed once, and a kept one is not', () => {
  const body = async () => {
    const { AsyncResource, createHook } = require('node:async_hooks');
    const ends = new Map();
    let isCounting = true;
    createHook({
      init: (id) => isCounting && ends.set(id, 0),
      destroy: (id) => ends.has(id) && ends.set(id, ends.get(id) + 1),
    }).enable();
    globalThis.kept = [Promise.resolve(), new AsyncResource('kept')];
    (() => {
      new AsyncResource('ended').emitDestroy();
      for (let count = 0; count < 50_000; count++) void (count % 2 ? Promise.resolve() : new AsyncResource('dropped'));
    })();
    isCounting = false;
    for (let turn = 0; turn < 3; turn++) {
      await new Promise(setImmediate);
      globalThis.gc();
    }
    const [promise, resource, ...others] = ends.values();
    console.log(promise, resource, others.length, ...new Set(others));
  };
  const { stdout, stderr } = program(body, ['--expose-gc']);
  assert.equal(stdout, '0 0 50001 1\n', stderr);
});

test('a tracing channel reports each stage of a failed promise', async () => {
  const channel = diagnostics.tracingChannel('rondo-test');
  const stages = ['start', 'end', 'error', 'asyncStart', 'asyncEnd'];
  const heard = [];
  channel.subscribe(Object.fromEntries(stages.map((stage) => [stage, () => heard.push(stage)])));
  await assert.rejects(
    channel.tracePromise(async () => assert.fail('no')),
    /no/,
  );
  assert.deepEqual(heard, stages);
});

test('a traced call ends inside its store and then leaves it, even if it throws', () => {
  const [channel, storage, heard] = [diagnostics.tracingChannel('rondo-stores'), new AsyncLocalStorage(), []];
  const note = (stage) => () => heard.push(`${stage} ${storage.getStore()}`);
  channel.start.bindStore(storage, () => 'inside');
  channel.subscribe({ start: note('start'), error: note('error'), end: note('end') });
  assert.throws(() => channel.traceSync(() => assert.fail('no')), /no/);
  assert.throws(() => channel.start.runStores({}, () => assert.fail('no')), /no/);
  note('after')();
  assert.deepEqual(heard, ['start inside', 'error inside', 'end inside', 'start inside', 'after undefined']);
});

test('a domain takes the errors of its callbacks and emitters', () => {
  const { stdout, status } = program(() => {
    const domain = require('node:domain').create();
    domain.on('error', (error) => console.log(error.message, error.domainThrown));
    const emitter = domain.run(() => new (require('node:events'))());
    emitter.emit('error', new Error('emitted'));
    domain.run(() => require('node:fs').stat('.', () => assert.fail('thrown')));
  });
  assert.deepEqual([stdout, status], ['emitted false\nthrown true\n', 0]);
});

test('a file operation is a resource, so hooks can carry state across it', async () => {
  const types = new Map();
  const hook = createHook({ init: (id, type) => types.set(id, type) }).enable();
  const type = await new Promise((resolve) => stat('.', () => resolve(types.get(executionAsyncId()))));
  hook.disable();
  assert.equal(type, 'FSREQCALLBACK');
});

test('a timer that has fired takes the store of whoever refreshes it', async () => {
  const storage = new AsyncLocalStorage();
  let report;
  const nextStore = () => new Promise((resolve) => (report = resolve));
  const timer = storage.run('setter', () => setTimeout(() => report(storage.getStore()), 1));
  storage.run('early', () => timer.refresh());
  assert.equal(await nextStore(), 'setter');
  storage.run('refresher', () => timer.refresh());
  assert.equal(await nextStore(), 'refresher');
  timer.refresh();
  assert.equal(await nextStore(), undefined);
});
