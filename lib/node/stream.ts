import { asBuffer } from '../internal/buffer/memory.ts';
import { addAbortSignal, destroy } from '../internal/stream/abort.ts';
import defer * as composing from '../internal/stream/compose.ts';
import defer * as pairs from '../internal/stream/duplex-pair.ts';
import { Duplex } from '../internal/stream/duplex.ts';
import { finished } from '../internal/stream/finished.ts';
import { Stream } from '../internal/stream/legacy.ts';
import { pipeline } from '../internal/stream/pipeline.ts';
import { isDestroyed, isDisturbed, isErrored, isReadable, isWritable } from '../internal/stream/probes.ts';
import { Readable } from '../internal/stream/readable.ts';
import { getDefaultHighWaterMark, setDefaultHighWaterMark } from '../internal/stream/side-state.ts';
import { PassThrough, Transform } from '../internal/stream/transform.ts';
import type { DuplexOptions } from '../internal/stream/types.ts';
import { Writable } from '../internal/stream/writable.ts';
import { isUint8Array } from '../internal/util/types.ts';
import promises from './stream/promises.ts';

export default Object.assign(Stream, {
  isDestroyed,
  isDisturbed,
  isErrored,
  isReadable,
  isWritable,
  Readable,
  Writable,
  Duplex,
  Transform,
  PassThrough,
  duplexPair: (options?: DuplexOptions) => pairs.duplexPair(options),
  pipeline,
  addAbortSignal,
  finished,
  destroy,
  compose: (...stages: unknown[]) => composing.compose(...stages),
  setDefaultHighWaterMark,
  getDefaultHighWaterMark,
  promises,
  Stream,
  _isArrayBufferView: ArrayBuffer.isView,
  _isUint8Array: isUint8Array,
  _uint8ArrayToBuffer: asBuffer,
});
