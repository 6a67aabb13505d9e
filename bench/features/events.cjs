// The size is a number of events, listeners or signals.
const diagnostics = require('node:diagnostics_channel');
const events = require('node:events');
const { on, range, times, together } = require('../inputs.cjs');

let heard;
const hear = () => (heard = 1);
const wasHeard = (cause) =>
  times((index) => {
    heard = 0;
    cause(index);
    return heard;
  });

exports.sizes = [10, 2000];
exports.cases = {
  emit(size) {
    const emitter = new events.EventEmitter().on('data', hear).on('data', () => {});
    return wasHeard((index) => emitter.emit('data', index))(size);
  },
  'new-emitter': wasHeard(() => new events.EventEmitter().once('end', hear).emit('end')),
  'many-once'(size) {
    const emitter = new events.EventEmitter().setMaxListeners(0);
    return () => {
      for (let left = size; left > 0; left--) emitter.once('ready', hear);
      return emitter.emit('ready');
    };
  },
  'once-promise': together(async (index) => {
    const emitter = new events.EventEmitter();
    queueMicrotask(() => emitter.emit('ready', index));
    return (await events.once(emitter, 'ready'))[0];
  }),
  dispatch(size) {
    const target = new EventTarget();
    target.addEventListener('data', hear);
    return wasHeard(() => target.dispatchEvent(new Event('data')))(size);
  },
  abort: wasHeard(() => {
    const controller = new AbortController();
    controller.signal.addEventListener('abort', hear);
    controller.abort();
  }),
  'abort-any': wasHeard(() => {
    const controller = new AbortController();
    AbortSignal.any([controller.signal, new AbortController().signal]).addEventListener('abort', hear);
    controller.abort('reason');
  }),
  'shared-signal': on(
    (size) => range(size).map(() => () => heard++),
    (listeners) => {
      const controller = new AbortController();
      events.setMaxListeners(0, controller.signal);
      for (const listener of listeners) controller.signal.addEventListener('abort', listener, { once: true });
      for (const listener of listeners.slice(3)) controller.signal.removeEventListener('abort', listener);
      heard = 0;
      controller.abort();
      return heard;
    },
  ),
  channel(size) {
    diagnostics.subscribe(`bench-${size}`, (message) => hear((globalThis.kept = message)));
    const channel = diagnostics.channel(`bench-${size}`);
    return wasHeard((index) => channel.publish({ index }))(size);
  },
};
