// The private side of an OutgoingMessage. It is apart from the message, whose prototype frameworks swap,
// so that it keeps one shape. A swap also costs V8 time for each field of the message itself.

import { getDefaultHighWaterMark } from '../stream/side-state.ts';
import type { FieldList } from './field-list.ts';
import type { OutgoingMessage } from './outgoing.ts';
import type { Sink } from './sink.ts';
import type { Wire } from './wire.ts';
import type { Queued } from './write-body.ts';

export const kOutgoing = Symbol('outgoing');

export interface OutgoingOptions {
  highWaterMark?: number;
  rejectNonStandardBodyWrites?: boolean;
  uniqueHeaders?: unknown;
}

/** One of these serves all the responses of a server. */
export class Settings {
  readonly highWaterMark: number | undefined;
  readonly rejectNonStandardBodyWrites: boolean;
  /** Names, in lower case, whose values are joined into one line. */
  readonly uniqueHeaders: Set<string> | undefined;
  readonly isRelaxed: boolean;

  constructor({ highWaterMark, rejectNonStandardBodyWrites, uniqueHeaders }: OutgoingOptions, isRelaxed = false) {
    this.highWaterMark = highWaterMark;
    this.rejectNonStandardBodyWrites = rejectNonStandardBodyWrites ?? false;
    this.uniqueHeaders = Array.isArray(uniqueHeaders)
      ? new Set(uniqueHeaders.map((name: string) => name.toLowerCase()))
      : undefined;
    this.isRelaxed = isRelaxed;
  }
}

export const DEFAULT_SETTINGS = new Settings({});

/** What a message shows of its state, as Node's do. */
export const SHOWN = [
  '_header',
  '_headerSent',
  '_hasBody',
  '_contentLength',
  '_last',
  '_closed',
  '_keepAliveTimeout',
  'chunkedEncoding',
  'useChunkedEncodingByDefault',
  'shouldKeepAlive',
  'sendDate',
  'outputData',
  'outputSize',
] as const;

export class OutgoingState {
  _header: string | null = null;
  _headerSent = false;
  _hasBody = true;
  _contentLength: number | null = null;
  /** The connection ends after this message. */
  _last = false;
  _closed = false;
  _keepAliveTimeout = 0;
  chunkedEncoding = false;
  useChunkedEncodingByDefault = true;
  shouldKeepAlive = true;
  sendDate = false;
  /** What was written while the message had no socket. */
  outputData: Queued[] = [];
  outputSize = 0;

  settings: Settings;
  fields: FieldList | null = null;
  sink: Sink | null = null;
  /** The server's connection, until this response has finished. */
  wire: Wire | null = null;
  /** The response to the next pipelined request. */
  next: OutgoingMessage | null = null;
  /** The request that this answers, whatever becomes of `res.req`. */
  request: unknown = null;
  /** The roles of fields that were removed, and so must not be added by default. */
  removed = 0;
  corks = 0;
  /** Counted only under `strictContentLength`. */
  bodyLength = 0;
  needsDrain = false;
  isFlushed = false;
  errored: Error | null = null;

  constructor(settings: Settings) {
    this.settings = settings;
  }

  get highWaterMark(): number {
    return this.sink?.writableHighWaterMark ?? this.settings.highWaterMark ?? getDefaultHighWaterMark();
  }
}
