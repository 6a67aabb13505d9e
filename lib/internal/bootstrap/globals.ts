// The globals. Most are loaded on first use, each an export of the same name.

import defer * as storage from '../../whatwg/storage.ts';
import { URL, URLSearchParams } from '../../whatwg/url.ts';
import { Buffer } from '../buffer/buffer.ts';
import { console } from '../console/global.ts';
import { defineLazy, defineLazyGetter } from '../lazy.ts';
import { clearImmediate, setImmediate } from '../loop/immediates.ts';
import { queueMicrotask } from '../loop/ticks.ts';
import { clearInterval, clearTimeout, setInterval, setTimeout } from '../loop/timers.ts';
import { process } from '../process/process.ts';
import { kCustomPromisify } from '../symbols.ts';
import { loadInternal } from './loader.ts';

function expose(id: string, names: string[], enumerable = false): void {
  for (const name of names) defineLazy(globalThis, name, () => loadInternal(id)[name], enumerable);
}

function exposeGetter(id: string, name: string): void {
  defineLazyGetter(globalThis, name, () => loadInternal(id)[name]);
}

Object.defineProperty(globalThis, Symbol.toStringTag, { value: 'global', configurable: true });
for (const [name, value] of Object.entries({ process, Buffer, console, URL, URLSearchParams })) {
  Object.defineProperty(globalThis, name, { value, enumerable: false, writable: true, configurable: true });
}
Object.assign(globalThis, { global: globalThis, clearImmediate, setImmediate });
Object.assign(globalThis, { clearInterval, clearTimeout, setInterval, setTimeout, queueMicrotask });
for (const [name, timer] of Object.entries({ setTimeout, setImmediate })) {
  const get = () => loadInternal('internal/loop/timer-promises')[name];
  Object.defineProperty(timer, kCustomPromisify, { get, enumerable: true });
}

expose('whatwg/abort', ['AbortController', 'AbortSignal']);
expose('whatwg/base64', ['atob', 'btoa'], true);
expose('whatwg/blob', ['Blob', 'File']);
expose('whatwg/compression', ['CompressionStream', 'DecompressionStream']);
expose('whatwg/crypto', ['Crypto', 'CryptoKey', 'SubtleCrypto']);
exposeGetter('whatwg/crypto', 'crypto');
expose('whatwg/dom-exception', ['DOMException', 'QuotaExceededError']);
expose('whatwg/encoding', ['TextDecoder', 'TextEncoder']);
expose('whatwg/encoding-streams', ['TextDecoderStream', 'TextEncoderStream']);
expose('whatwg/events', ['CustomEvent', 'Event', 'EventTarget']);
// Programs often test for `fetch` without calling it.
Object.assign(globalThis, {
  fetch(input: unknown, init: unknown = undefined) {
    return (loadInternal('whatwg/fetch').fetch as (input: unknown, init: unknown) => unknown)(input, init);
  },
});
expose('whatwg/fetch', ['FormData', 'Headers', 'Request', 'Response']);
expose('whatwg/message-event', ['MessageEvent']);
expose('whatwg/messaging', ['BroadcastChannel', 'MessageChannel', 'MessagePort']);
expose('whatwg/navigator', ['Navigator']);
exposeGetter('whatwg/navigator', 'navigator');
exposeGetter('whatwg/performance', 'performance');
expose('whatwg/performance', [
  'Performance',
  'PerformanceEntry',
  'PerformanceMark',
  'PerformanceMeasure',
  'PerformanceObserver',
  'PerformanceObserverEntryList',
  'PerformanceResourceTiming',
]);
expose('whatwg/storage', ['Storage']);
defineLazyGetter(globalThis, 'sessionStorage', () => storage.openSessionStorage());
// It is enumerable only when it has a file.
defineLazyGetter(globalThis, 'localStorage', () => storage.openLocalStorage(), false);
expose('whatwg/streams', [
  'ByteLengthQueuingStrategy',
  'CountQueuingStrategy',
  'ReadableByteStreamController',
  'ReadableStream',
  'ReadableStreamBYOBReader',
  'ReadableStreamBYOBRequest',
  'ReadableStreamDefaultController',
  'ReadableStreamDefaultReader',
  'TransformStream',
  'TransformStreamDefaultController',
  'WritableStream',
  'WritableStreamDefaultController',
  'WritableStreamDefaultWriter',
]);
expose('whatwg/structured-clone', ['structuredClone'], true);
expose('whatwg/url-pattern', ['URLPattern']);
expose('whatwg/websocket', ['CloseEvent', 'ErrorEvent', 'WebSocket']);
