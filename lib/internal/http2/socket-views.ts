// What users get in place of a session's socket, which only the session may read and write.

import { socketOffLimits, socketUnbound } from './errors.ts';
import type { SessionCore } from './session-core.ts';
import type { Http2Stream } from './stream.ts';

const NEVER = new Set<unknown>(['pause', 'read', 'resume', 'write']);
const NOT_ON_SESSION = new Set<unknown>(['destroy', 'emit', 'end', 'setEncoding', 'setKeepAlive', 'setNoDelay']);
const OF_SESSION = new Set<unknown>(['setTimeout', 'ref', 'unref']);
const OF_STREAM = new Set<unknown>(['on', 'once', 'end', 'emit', 'destroy', 'destroyed', 'readable', 'writable']);

function bound(owner: object, key: PropertyKey): unknown {
  const value = Reflect.get(owner, key);
  return typeof value === 'function' ? value.bind(owner) : value;
}

/** `session.socket`. */
export function viewOfSession(core: SessionCore): object {
  const socket = () => {
    if (core.socket === undefined) throw socketUnbound();
    return core.socket;
  };
  const ownerOf = (key: PropertyKey) => {
    if (NEVER.has(key) || NOT_ON_SESSION.has(key)) throw socketOffLimits();
    return OF_SESSION.has(key) ? core.session : socket();
  };
  return new Proxy(core.session, {
    get: (_, key) => bound(ownerOf(key), key),
    set: (_, key, value) => Reflect.set(ownerOf(key), key, value),
    getPrototypeOf: () => Object.getPrototypeOf(socket()),
  });
}

/** `req.socket` and `res.socket`, which behave as if the stream were the connection. */
export function viewOfStream(stream: Http2Stream, core: SessionCore): object {
  const socket = () => (stream.session && core.socket) ?? stream;
  const ownerOf = (key: PropertyKey) => {
    if (NEVER.has(key)) throw socketOffLimits();
    return OF_STREAM.has(key) ? stream : key === 'setTimeout' ? (stream.session ?? stream) : socket();
  };
  return new Proxy(stream, {
    has: (_, key) => key in stream || key in socket(),
    get: (_, key) => bound(ownerOf(key), key),
    set: (_, key, value) => Reflect.set(ownerOf(key), key, value),
    getPrototypeOf: () => Object.getPrototypeOf(socket()),
  });
}
