import { invalidArgValue, unknownEncoding } from '../errors/common.ts';
import { normalizeEncoding } from '../buffer/encodings.ts';
import { validateInteger } from '../validators.ts';
import {
  AUTO_DESTROYS,
  CLOSE_EMITTED,
  CLOSED,
  CONSTRUCTED,
  DESTROYED,
  EMITS_CLOSE,
  ERROR_EMITTED,
  ERRORED,
  nameFlags,
  OBJECT_MODE,
  SYNC,
  withFlag,
} from './flags.ts';
import type { DuplexOptions } from './types.ts';

const defaults = { bytes: 64 * 1024, objects: 16 };

export function getDefaultHighWaterMark(objectMode?: boolean): number {
  return objectMode ? defaults.objects : defaults.bytes;
}

export function setDefaultHighWaterMark(objectMode: boolean, value: number): void {
  validateInteger(value, 'value', 0);
  defaults[objectMode ? 'objects' : 'bytes'] = value;
}

/** The mark that `options` set for one side of a stream, if any. */
export function chosenHighWaterMark(
  options: DuplexOptions,
  duplexOption: 'readableHighWaterMark' | 'writableHighWaterMark' | undefined,
): number | undefined {
  const mark = options.highWaterMark ?? (duplexOption && options[duplexOption]) ?? undefined;
  if (mark === undefined || (Number.isInteger(mark) && mark >= 0)) return mark;
  throw invalidArgValue(`options.${duplexOption ?? 'highWaterMark'}`, mark);
}

export function checkEncoding(encoding: unknown): asserts encoding is string {
  const isKnown = typeof encoding === 'string' && encoding !== '' && normalizeEncoding(encoding) !== undefined;
  if (!isKnown) throw unknownEncoding(encoding);
}

/** What the reading and the writing side of a stream both record. Packages read and set these properties. */
export abstract class SideState {
  declare flags: number;
  declare highWaterMark: number;
  declare defaultEncoding: string;
  declare protected error: Error | null;

  declare objectMode: boolean;
  declare sync: boolean;
  declare constructed: boolean;
  declare destroyed: boolean;
  declare errorEmitted: boolean;
  declare closeEmitted: boolean;
  declare closed: boolean;
  declare emitClose: boolean;
  declare autoDestroy: boolean;

  get errored(): Error | null {
    return this.error;
  }

  set errored(error: Error | null) {
    this.error = error || null;
    this.flags = withFlag(this.flags, ERRORED, error);
  }

  sizeOf(chunk: unknown): number {
    if ((this.flags & OBJECT_MODE) !== 0) return 1;
    const { length } = chunk as string | Uint8Array;
    // V8 would take a typed array's length, which may be huge, through a double.
    return length < 2 ** 30 ? length | 0 : Number(length);
  }

  protected configure(options: DuplexOptions, sideObjectMode: boolean | undefined, mark: number | undefined): void {
    const objectMode = options.objectMode || sideObjectMode;
    if (objectMode) this.flags |= OBJECT_MODE;
    this.highWaterMark = mark ?? getDefaultHighWaterMark(objectMode);
    if (options.emitClose === false) this.flags &= ~EMITS_CLOSE;
    if (options.autoDestroy === false) this.flags &= ~AUTO_DESTROYS;
    const { defaultEncoding } = options;
    if (defaultEncoding == null || defaultEncoding === 'utf-8') return;
    checkEncoding(defaultEncoding);
    this.defaultEncoding = defaultEncoding;
  }
}

nameFlags(SideState.prototype, {
  objectMode: OBJECT_MODE,
  sync: SYNC,
  constructed: CONSTRUCTED,
  destroyed: DESTROYED,
  errorEmitted: ERROR_EMITTED,
  closeEmitted: CLOSE_EMITTED,
  closed: CLOSED,
  emitClose: EMITS_CLOSE,
  autoDestroy: AUTO_DESTROYS,
});
