// A readable stream of bytes, which can fill the buffers that its reader brings.

import { invalidArgValueRange, invalidStateType } from '../../internal/errors/common.ts';
import { Fifo } from '../../internal/fifo.ts';
import { typedArrayName } from '../../internal/util/types.ts';
import { ReadableCore, type ReadRequest } from './readable-core.ts';

type ViewClass = new (buffer: ArrayBuffer, offset: number, length: number) => ArrayBufferView;

const VIEW_CLASSES: Record<string, ViewClass & { BYTES_PER_ELEMENT?: number }> = {
  BigInt64Array,
  BigUint64Array,
  DataView,
  Float16Array,
  Float32Array,
  Float64Array,
  Int8Array,
  Int16Array,
  Int32Array,
  Uint8Array,
  Uint8ClampedArray,
  Uint16Array,
  Uint32Array,
};

/** The memory of one waiting read. */
class Target {
  buffer: ArrayBuffer;
  readonly bufferLength: number;
  readonly offset: number;
  readonly length: number;
  readonly View: ViewClass;
  readonly unit: number;
  readonly minimum: number;
  filled = 0;
  /** Its reader has gone; what is written to it goes to the queue. */
  isOrphan = false;

  constructor(view: ArrayBufferView, minimumElements: number) {
    const View = (this.View = VIEW_CLASSES[typedArrayName(view) ?? 'DataView']);
    this.unit = View.BYTES_PER_ELEMENT ?? 1;
    this.minimum = minimumElements * this.unit;
    this.offset = view.byteOffset;
    this.length = view.byteLength;
    this.buffer = takeOver(view.buffer);
    this.bufferLength = this.buffer.byteLength;
  }

  room(): Uint8Array<ArrayBuffer> {
    return new Uint8Array(this.buffer, this.offset + this.filled, this.length - this.filled);
  }

  result(): ArrayBufferView {
    return new this.View(this.buffer, this.offset, this.filled / this.unit);
  }
}

function takeOver(buffer: ArrayBufferLike): ArrayBuffer {
  return ArrayBuffer.prototype.transferToFixedLength.call(buffer);
}

/** What a script's `byobRequest` stands for, until `view` is taken away. */
export interface Invitation {
  view: Uint8Array<ArrayBuffer> | null;
  face?: object;
}

export class ByteCore extends ReadableCore {
  private readonly queue = new Fifo<Uint8Array>();
  private readonly targets = new Fifo<Target>();
  private readonly autoAllocateSize: number | undefined;
  private queuedBytes = 0;
  private invitation: Invitation | undefined;

  constructor(highWaterMark = 0, autoAllocateSize?: number) {
    super(highWaterMark);
    this.autoAllocateSize = autoAllocateSize;
  }

  get queuedSize(): number {
    return this.queuedBytes;
  }

  hasQueued(): boolean {
    return this.queuedBytes > 0;
  }

  takeQueued(): Uint8Array {
    this.isDisturbed = true;
    const chunk = this.dequeue();
    this.afterTaking();
    return chunk;
  }

  invite(): Invitation | undefined {
    if (this.targets.size > 0) this.invitation ??= { view: this.targets.first().room() };
    return this.invitation;
  }

  readInto(view: ArrayBufferView, minimumElements: number, request: ReadRequest): void {
    this.isDisturbed = true;
    if (this.state === 'errored') return request.onError(this.storedError);
    const target = new Target(view, minimumElements);
    if (this.targets.size === 0) {
      if (this.state === 'closed') return request.onClose(target.result());
      if (this.hasQueued() && this.fill(target)) {
        this.afterTaking();
        return request.onChunk(target.result());
      }
      if (this.isCloseRequested) {
        const error = invalidStateType('partial read');
        this.error(error);
        return request.onError(error);
      }
    }
    this.targets.push(target);
    if (this.targets.size > 1) this.lease!.requests.push(request);
    else super.wait(request);
  }

  /** Takes the chunk's memory away from the script. */
  enqueue(view: ArrayBufferView): void {
    if (!this.isOpen) return;
    const { byteOffset, byteLength } = view;
    this.enqueueOwned(new Uint8Array(takeOver(view.buffer), byteOffset, byteLength));
  }

  /** For a chunk that is not empty, and whose memory nobody else uses. */
  enqueueOwned(chunk: Uint8Array): void {
    if (!this.isOpen) return;
    if (this.targets.size > 0) {
      const target = this.targets.first();
      if (target.buffer.detached) throw invalidStateType('Destination ArrayBuffer is detached');
      this.revokeInvitation();
      target.buffer = takeOver(target.buffer);
      if (target.isOrphan) this.salvageOrphan();
    }
    this.store(chunk);
    if (this.lease?.bringsBuffers) {
      this.answer(this.fillTargets());
    } else {
      // Memory allocated for a plain read is not needed when a chunk comes with its own.
      if (this.waitingReads > 0 && this.targets.size > 0) this.targets.shift();
      while (this.waitingReads > 0 && this.hasQueued()) this.lease!.requests.shift().onChunk(this.dequeue());
    }
    this.pullIfWanted();
  }

  override close(): void {
    const target = this.isOpen && !this.hasQueued() && this.targets.size > 0 ? this.targets.first() : undefined;
    if (target && target.filled % target.unit !== 0) {
      const error = invalidStateType('Partial read');
      this.error(error);
      throw error;
    }
    super.close();
  }

  /** Closes, and ends the reads that brought a buffer, as a script would with `respond(0)`. */
  end(): void {
    this.close();
    if (this.state === 'closed' && this.targets.size > 0) this.respond(0);
  }

  respond(written: number, replacement?: ArrayBufferView): void {
    const target = this.targets.first();
    if (this.state === 'closed' && written !== 0)
      throw invalidStateType('The stream is closed, so nothing can be written');
    if (this.state !== 'closed' && written === 0)
      throw invalidStateType('The stream is open, so something must be written');
    if (replacement) {
      const fits =
        replacement.byteOffset === target.offset + target.filled &&
        replacement.buffer.byteLength === target.bufferLength;
      if (!fits || target.filled + written > target.length) throw invalidArgValueRange('view', replacement);
    } else if (target.filled + written > target.length) {
      throw invalidArgValueRange('bytesWritten', written);
    }
    target.buffer = takeOver(replacement?.buffer ?? target.buffer);
    this.revokeInvitation();
    target.filled += written;
    if (this.state === 'closed') {
      if (target.isOrphan) this.targets.shift();
      while (this.waitingReads > 0) this.lease!.requests.shift().onClose(this.targets.shift().result());
    } else if (target.isOrphan) {
      this.salvageOrphan();
      this.answer(this.fillTargets());
    } else if (target.filled >= target.minimum) {
      this.targets.shift();
      const spare = target.filled % target.unit;
      target.filled -= spare;
      if (spare > 0) this.store(target.room().slice(0, spare));
      this.answer([target, ...this.fillTargets()]);
    }
    this.pullIfWanted();
  }

  override onRelease(): void {
    if (this.targets.size === 0) return;
    const first = this.targets.first();
    first.isOrphan = true;
    this.targets.clear();
    this.targets.push(first);
  }

  protected override wait(request: ReadRequest): void {
    if (this.autoAllocateSize !== undefined) {
      try {
        this.targets.push(new Target(new Uint8Array(this.autoAllocateSize), 1));
      } catch (error) {
        return request.onError(error);
      }
    }
    super.wait(request);
  }

  protected clearQueue(): void {
    this.revokeInvitation();
    this.targets.clear();
    this.queue.clear();
    this.queuedBytes = 0;
  }

  private store(chunk: Uint8Array): void {
    this.queue.push(chunk);
    this.queuedBytes += chunk.length;
  }

  private dequeue(): Uint8Array {
    const chunk = this.queue.shift();
    this.queuedBytes -= chunk.length;
    return chunk;
  }

  private revokeInvitation(): void {
    if (this.invitation) this.invitation.view = null;
    this.invitation = undefined;
  }

  private salvageOrphan(): void {
    const { buffer, offset, filled } = this.targets.shift();
    if (filled > 0) this.store(new Uint8Array(buffer, offset, filled).slice());
  }

  /** Copies from the queue. Returns whether the target has enough, in whole elements. */
  private fill(target: Target): boolean {
    const most = Math.min(target.length, target.filled + this.queuedBytes);
    const whole = most - (most % target.unit);
    const isEnough = whole >= target.minimum;
    const goal = isEnough ? whole : most;
    while (target.filled < goal) {
      const chunk = this.queue.first();
      const count = Math.min(chunk.length, goal - target.filled);
      target.room().set(chunk.subarray(0, count));
      if (count === chunk.length) this.queue.shift();
      else this.queue.replaceFirst(chunk.subarray(count));
      target.filled += count;
      this.queuedBytes -= count;
    }
    return isEnough;
  }

  private fillTargets(): Target[] {
    const ready = [];
    while (this.targets.size > 0 && this.hasQueued()) {
      if (this.fill(this.targets.first())) ready.push(this.targets.shift());
    }
    return ready;
  }

  private answer(targets: Target[]): void {
    for (const target of targets) if (this.waitingReads > 0) this.lease!.requests.shift().onChunk(target.result());
  }
}
