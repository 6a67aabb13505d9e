import { invalidArgValue, unknownEncoding } from '../errors/common.ts';
import { normalizeEncoding } from '../buffer/encodings.ts';
import { validateInteger } from '../validators.ts';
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

/** What the reading and the writing side of a stream both record. Packages read and set these fields. */
export interface SideState {
  objectMode: boolean;
  highWaterMark: number;
  defaultEncoding: string;
  emitClose: boolean;
  autoDestroy: boolean;
  constructed: boolean;
  destroyed: boolean;
  errored: Error | null;
  errorEmitted: boolean;
  closed: boolean;
  closeEmitted: boolean;
}

export function applyCommonOptions(
  side: SideState,
  options: DuplexOptions,
  sideObjectMode: boolean | undefined,
  mark: number | undefined,
): void {
  side.objectMode = Boolean(options.objectMode || sideObjectMode);
  side.highWaterMark = mark ?? getDefaultHighWaterMark(side.objectMode);
  side.emitClose = options.emitClose !== false;
  side.autoDestroy = options.autoDestroy !== false;
  const { defaultEncoding } = options;
  if (defaultEncoding == null || defaultEncoding === 'utf-8') return;
  checkEncoding(defaultEncoding);
  side.defaultEncoding = defaultEncoding;
}
