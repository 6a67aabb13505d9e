import { callable } from '../callable.ts';
import { methodNotImplemented } from '../errors/common.ts';
import { nextTick } from '../loop/ticks.ts';
import { ignore } from '../values.ts';
import { Duplex } from './duplex.ts';
import { ENDED, RELAYING } from './flags.ts';
import { plainPush } from './readable.ts';
import { isPassable, pass } from './reading.ts';
import { chosenHighWaterMark } from './side-state.ts';
import type { Callback, TransformCallback, TransformOptions } from './types.ts';
import { onWritten } from './writing.ts';

const kRelay = Symbol('kRelay');

/** Joins the two sides. Only one chunk is transformed at a time, so one callback serves them all. */
class Relay {
  /** Completes the write under way. */
  callback: Callback = ignore;
  /** The reading side is full, and the write completes when it asks for more. */
  isHeld = false;
  lengthBefore = 0;
  readonly onTransformed: TransformCallback;

  constructor(stream: Transform) {
    this.onTransformed = (error, output) => passOn(stream, this, error, output);
  }
}

function passOn(stream: Transform, relay: Relay, error: Error | null | undefined, output: unknown): void {
  const { callback, lengthBefore } = relay;
  if (error) return callback(error);
  const state = stream._readableState;
  if (output !== undefined && output !== null) {
    // Apart from the pushes of sources, V8 compiles each for the way that it takes.
    if (stream.push === plainPush && isPassable(stream, state, output)) pass(stream, state, output);
    else stream.push(output);
  }
  const { flags, length, highWaterMark } = state;
  const input = stream._writableState;
  // A `push(null)` gets time to take effect before the next chunk comes.
  if ((flags & ENDED) !== 0) nextTick(callback);
  else if (length !== lengthBefore && length >= highWaterMark && !input.ended) relay.isHeld = true;
  else if (callback === input.onwrite) onWritten(stream, input);
  else callback();
}

function flushAndEnd(this: Transform, callback?: Callback): void {
  const done: TransformCallback = (error, output) => {
    if (error) return void (callback ? callback(error) : this.destroy(error));
    if (output != null) this.push(output);
    this.push(null);
    callback?.();
  };
  if (typeof this._flush === 'function' && !this.destroyed) this._flush(done);
  else done();
}

/** A subclass with a `_final` of its own is flushed after it. */
function onPrefinish(this: Transform): void {
  if (this._final !== flushAndEnd) flushAndEnd.call(this);
}

class TransformMembers extends Duplex {
  declare [kRelay]: Relay;
  _flush?(callback: TransformCallback): void;

  _transform(_chunk: unknown, _encoding: string, _callback: TransformCallback): void {
    throw methodNotImplemented('_transform()');
  }

  override _write(chunk: unknown, encoding: string, callback: Callback): void {
    const relay = this[kRelay];
    // It is nearly always the same, and a store costs a write barrier.
    if (relay.callback !== callback) relay.callback = callback;
    relay.lengthBefore = this._readableState.length;
    this._transform(chunk, encoding, relay.onTransformed);
  }

  override _read(_size?: number): void {
    const relay = this[kRelay];
    if (!relay.isHeld) return;
    relay.isHeld = false;
    const { callback } = relay;
    callback();
  }
}

export type Transform = TransformMembers;
export const Transform = callable(TransformMembers, function Transform(this: Transform, options?: TransformOptions) {
  if (!(this instanceof Transform)) return Reflect.construct(Transform, [options]);
  if (options && chosenHighWaterMark(options, 'readableHighWaterMark') === 0) {
    // Asked to buffer nothing, neither side does.
    const writableHighWaterMark = options.writableHighWaterMark || 0;
    options = { ...options, highWaterMark: null, readableHighWaterMark: 0, writableHighWaterMark };
  }
  Duplex.call(this, options);
  // What is pushed comes from writes, not from `_read`, and may be emitted at once.
  this._readableState.sync = false;
  this._writableState.flags |= RELAYING;
  this[kRelay] = new Relay(this);
  if (typeof options?.transform === 'function') this._transform = options.transform;
  if (typeof options?.flush === 'function') this._flush = options.flush;
  this.on('prefinish', onPrefinish);
});
Transform.prototype._final = flushAndEnd;

class PassThroughMembers extends Transform {
  override _transform(chunk: unknown, _encoding: string, callback: TransformCallback): void {
    callback(null, chunk);
  }
}

export type PassThrough = PassThroughMembers;
export const PassThrough = callable(
  PassThroughMembers,
  function PassThrough(this: PassThrough, options?: TransformOptions) {
    if (!(this instanceof PassThrough)) return Reflect.construct(PassThrough, [options]);
    Transform.call(this, options);
  },
);
