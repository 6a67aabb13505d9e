// The handle of a TLS socket: plaintext under its own id, over a handle that carries the ciphertext.

import * as native from 'binding:tls';
import { errnoOf } from '../errors/system.ts';
import { setContext } from '../loop/context.ts';
import { nextTick } from '../loop/ticks.ts';
import { openHandles, type Piece, QUEUED, StreamHandle, type TCP } from '../net/handle.ts';
import type { AddressInfo } from '../net/ip.ts';

let isHookSet = false;

function onEvent(id: number, event: keyof native.Events, ...values: never[]): unknown {
  const handle = openHandles.get(id) as TlsHandle | undefined;
  if (handle === undefined) return undefined;
  setContext(handle.context);
  return Reflect.apply(handle.events[event], handle.events, values);
}

export class TlsHandle extends StreamHandle {
  lower: StreamHandle | null = null;
  /** The socket that carries the ciphertext, if one was given. Packages reach for it. */
  _parentWrap: object | undefined = undefined;
  readonly events: native.Events;
  /** Renegotiations lately. */
  handshakes = 0;
  #isAttached = false;
  #isStartWanted = false;
  #isStarted = false;

  constructor(context: native.Context, isServer: boolean, wantsOcsp: boolean, events: native.Events) {
    if (!isHookSet) native.setHook(onEvent);
    isHookSet = true;
    super(native.create(context, isServer, wantsOcsp));
    this.events = events;
  }

  /** Takes over the reads of `lower`, which is connected. */
  claimLower(): boolean {
    return native.attach(this.id, this.lower?.id ?? 0);
  }

  /** Says that all the plaintext that `lower` was given has gone ahead. */
  allowStart(): void {
    this.#isAttached = true;
    if (this.#isStartWanted) this.start();
  }

  start(): void {
    this.#isStartWanted = true;
    if (this.#isStarted || !this.#isAttached) return;
    this.#isStarted = true;
    native.start(this.id);
  }

  verifyError(): (Error & { code: string }) | null {
    const verdict = native.verifyError(this.id);
    return verdict ? Object.assign(new Error(verdict[1]), { code: verdict[0] }) : null;
  }

  // A write never completes at once, so that those which follow it in the same tick share a record.
  override write(piece: Piece, encoding: string, isUnwatched = false): number {
    this.start();
    return super.write(piece, encoding, isUnwatched) || QUEUED;
  }

  override writeAll(writes: { chunk: unknown; encoding: string }[], isUnwatched = false): number {
    this.start();
    return super.writeAll(writes, isUnwatched) || QUEUED;
  }

  override whenFlushed(done: (status: number) => void): number {
    if (this.writeQueueSize > 0) return super.whenFlushed(done);
    nextTick(done, 0);
    return 0;
  }

  override shutdown(done: (status: number) => void): number {
    this.start();
    return super.shutdown(done);
  }

  get #socket(): Partial<TCP> | null {
    return this.lower;
  }

  override get fd(): number {
    return this.lower?.fd ?? -1;
  }

  bind(...values: Parameters<TCP['bind']>): number {
    return this.#socket?.bind?.(...values) ?? errnoOf.EINVAL!;
  }

  connect(...values: Parameters<TCP['connect']>): number {
    return this.#socket?.connect?.(...values) ?? errnoOf.EISCONN!;
  }

  override discardDescriptor(): void {
    this.lower?.discardDescriptor();
  }

  override getsockname(out: Partial<AddressInfo>): number {
    return this.lower?.getsockname?.(out) ?? errnoOf.ENOTSOCK!;
  }

  override getpeername(out: Partial<AddressInfo>): number {
    return this.lower?.getpeername?.(out) ?? errnoOf.ENOTSOCK!;
  }

  override setNoDelay(enable: boolean): number {
    return this.lower?.setNoDelay?.(enable) ?? 0;
  }

  override setKeepAlive(...values: Parameters<TCP['setKeepAlive']>): number {
    return this.lower?.setKeepAlive?.(...values) ?? 0;
  }

  override setTypeOfService(value: number): number {
    return this.lower?.setTypeOfService?.(value) ?? 0;
  }

  override getTypeOfService(): number {
    return this.lower?.getTypeOfService?.() ?? 0;
  }

  override ref(): void {
    super.ref();
    this.lower?.ref();
  }

  override unref(): void {
    super.unref();
    this.lower?.unref();
  }
}
