const assert = require('node:assert/strict');
const { addAbortListener, getEventListeners, once, setMaxListeners } = require('node:events');
const { test } = require('node:test');
const { outputOf } = require('../support/programs.js');

test('listeners are unique, run in order, and can be stopped', () => {
  const target = new EventTarget();
  const calls = [];
  const first = () => calls.push('first');
  target.addEventListener('x', first);
  target.addEventListener('x', first);
  target.addEventListener(
    'x',
    { handleEvent: (event) => (event.preventDefault(), event.stopImmediatePropagation()) },
    { once: true },
  );
  target.addEventListener('x', () => calls.push('last'));
  assert.equal(target.dispatchEvent(new Event('x', { cancelable: true })), false);
  assert.equal(target.dispatchEvent(new CustomEvent('x', { cancelable: true })), true);
  assert.deepEqual(calls, ['first', 'first', 'last']);
});

test('a removed listener lets go of its signal', () => {
  const [target, { signal }] = [new EventTarget(), new AbortController()];
  target.addEventListener('x', () => {}, { signal, once: true });
  target.dispatchEvent(new Event('x'));
  assert.equal(getEventListeners(signal, 'abort').length, 0);
});

test('many listeners keep their order as they come and go', () => {
  const target = new EventTarget();
  const calls = [];
  const listeners = Array.from({ length: 40 }, (_, index) => () => calls.push(index));
  setMaxListeners(0, target);
  for (const listener of [...listeners, ...listeners]) target.addEventListener('x', listener, { once: true });
  target.addEventListener('x', listeners[0], true);
  for (const listener of listeners.slice(2, 37)) target.removeEventListener('x', listener);
  target.addEventListener('x', listeners[5]);
  assert.equal(getEventListeners(target, 'x').length, 7);
  for (let round = 0; round < 2; round++) target.dispatchEvent(new Event('x'));
  assert.deepEqual(calls, [0, 1, 37, 38, 39, 0, 5, 0, 5]);
});

test('followers are aborted before any listener runs, and addAbortListener cannot be stopped', () => {
  const controller = new AbortController();
  const follower = AbortSignal.any([AbortSignal.any([controller.signal])]);
  const seen = [];
  controller.signal.onabort = (event) => {
    event.stopImmediatePropagation();
    seen.push(event.isTrusted, follower.reason);
  };
  addAbortListener(controller.signal, () => seen.push('heard'));
  controller.abort('why');
  assert.deepEqual(seen, [true, 'why', 'heard']);
});

test('a follower takes the first reason, whether it is listened to or only read', () => {
  const [one, other] = [new AbortController(), new AbortController()];
  const [unheard, early, late] = [1, 2, 3].map(() => AbortSignal.any([one.signal, other.signal]));
  const order = [];
  late.onabort = () => order.push('late');
  early.onabort = () => order.push('early');
  other.abort('first');
  one.abort('second');
  unheard.onabort = () => order.push('too late');
  assert.deepEqual([unheard.reason, early.reason, order], ['first', 'first', ['early', 'late']]);
  assert.throws(() => AbortSignal.any([unheard]).throwIfAborted(), /first/);
});

test('a timeout that is only followed survives a collection', () => {
  const script = `
    AbortSignal.any([AbortSignal.timeout(20)]).onabort = ({ target }) => console.log(target.reason.name);
    const polled = AbortSignal.any([AbortSignal.timeout(30)]);
    const timer = setInterval(() => { gc(); if (polled.aborted) clearInterval(timer); }, 1);`;
  assert.equal(outputOf(['--expose-gc', '-e', script]), 'TimeoutError\n');
});

test('a timeout aborts with a TimeoutError', async () => {
  const signal = AbortSignal.timeout(1);
  const keepAlive = setInterval(() => {}, 1000);
  await once(signal, 'abort');
  clearInterval(keepAlive);
  assert.deepEqual([signal.reason.name, signal.reason.code], ['TimeoutError', 23]);
});

test('a source keeps only the followers that somebody listens to', () => {
  const script = `
    const controller = new AbortController();
    const idle = new WeakRef(AbortSignal.any([controller.signal]));
    AbortSignal.any([controller.signal]).onabort = () => console.log('heard');
    const orphan = new WeakRef(Object.assign(AbortSignal.any([new AbortController().signal]), { onabort() {} }));
    setImmediate(() => { gc(); console.log(idle.deref() ?? orphan.deref()); controller.abort(); });`;
  assert.equal(outputOf(['--expose-gc', '-e', script]), 'undefined\nheard\n');
});

test('a DOMException is a true error that survives cloning', () => {
  const exception = new DOMException('gone', { name: 'AbortError', cause: 1 });
  assert.ok(Error.isError(exception));
  assert.match(exception.stack, /^AbortError: gone\n.*target\.test\.js/);
  const copy = structuredClone(exception);
  assert.deepEqual([copy instanceof DOMException, copy.code, copy.message], [true, 20, 'gone']);
});
