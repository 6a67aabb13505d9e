// The private side of an OutgoingMessage. It is apart from the message, whose prototype frameworks swap,
// so that it keeps one shape.

import { getDefaultHighWaterMark } from '../stream/side-state.ts';
import type { FieldList } from './field-list.ts';
import type { OutgoingMessage } from './outgoing.ts';
import type { Sink } from './sink.ts';
import type { Wire } from './wire.ts';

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

export class OutgoingState {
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
