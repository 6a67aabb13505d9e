// The HTTP/1 parser, fed with bytes from any stream.

import * as native from 'binding:http';
import { Buffer } from '../buffer/buffer.ts';
import { FastBuffer, allocate } from '../buffer/memory.ts';
import { invalidArgValue } from '../errors/common.ts';
import { nextTick } from '../loop/ticks.ts';
import { getOption } from '../options.ts';
import { warnOnce } from '../process/warnings.ts';
import { validateBoolean, validateOneOf } from '../validators.ts';
import { type ParseError, parseError } from './errors.ts';

export type { ParseError };

export const REQUEST = 1;
export const RESPONSE = 2;
/** Requests to a server, which are counted and timed. */
export const SERVED_REQUEST = 3;

export const STRICT = 0;
export const INSECURE = 2;
const VALIDATIONS = ['strict', 'relaxed', 'insecure'];

const NEED_MORE = 0;
const HEAD = 1;
const BODY = 2;
const REFUSED = 4;

export interface ParserListener {
  /** See head.ts for how to read these. */
  onHead(head: string, info: number, subjectLength: number): void;
  onBody(chunk: Buffer): void;
  onEnd(trailers: string): void;
  /** What calls `feed`. */
  receive?(chunk: Buffer): void;
}

export interface LeniencyOptions {
  insecureHTTPParser?: boolean;
  httpValidation?: string;
}

const report = new Uint32Array(new ArrayBuffer(16));
let methods: string[] | undefined;

export function knownMethods(): string[] {
  return (methods ??= native.methods());
}

export function defaultMaxHeaderSize(): number {
  return getOption('--max-http-header-size') as number;
}

export function checkLeniency({ insecureHTTPParser, httpValidation }: LeniencyOptions): void {
  if (insecureHTTPParser !== undefined) validateBoolean(insecureHTTPParser, 'options.insecureHTTPParser');
  if (httpValidation === undefined) return;
  validateOneOf(httpValidation, 'options.httpValidation', VALIDATIONS);
  if (insecureHTTPParser === undefined) return;
  const reason = 'cannot be used together with options.insecureHTTPParser';
  throw invalidArgValue('options.httpValidation', httpValidation, reason);
}

export function leniencyOf({ insecureHTTPParser, httpValidation }: LeniencyOptions): number {
  if (httpValidation !== undefined) return VALIDATIONS.indexOf(httpValidation);
  if (insecureHTTPParser !== undefined) return insecureHTTPParser ? INSECURE : STRICT;
  if (!getOption('--insecure-http-parser')) return STRICT;
  warnOnce('Using insecure HTTP parsing');
  return INSECURE;
}

/** A body that Rust has parsed: the length of one that waits to be copied, or the bytes. */
export function bodyOf(body: number | ArrayBuffer): Buffer {
  if (typeof body !== 'number') return new FastBuffer(body);
  const chunk = allocate(body);
  native.takeBody(chunk);
  return chunk;
}

export function createParser(kind: number, maxHeaderSize?: number, leniency = STRICT, maxFields = Infinity): number {
  const limit = maxHeaderSize || defaultMaxHeaderSize();
  return native.create(kind !== RESPONSE, kind === SERVED_REQUEST, limit, leniency, maxFields);
}

export class Parser {
  /** 0 once closed. */
  id: number;
  /** What `feed` left unread because of `stop`. */
  rest: Buffer | undefined = undefined;
  private isStopped = false;
  private interrupted: Buffer | undefined = undefined;
  private readonly listener: ParserListener;

  /** `id` is from `createParser`. */
  constructor(id: number, listener: ParserListener) {
    this.id = id;
    this.listener = listener;
  }

  feed(fresh: Buffer): ParseError | undefined {
    const chunk = this.interrupted === undefined ? fresh : Buffer.concat([this.interrupted, fresh]);
    this.rest = this.interrupted = undefined;
    this.isStopped = false;
    let offset = 0;
    let isInListener = false;
    try {
      while (this.id !== 0 && !this.isStopped) {
        const text = native.step(this.id, chunk, offset, report);
        const event = report[0];
        offset = report[1];
        if (event === NEED_MORE) break;
        if (event === REFUSED) return parseError(text![0], text![1], offset, chunk);
        isInListener = true;
        if (event === HEAD) this.listener.onHead(text as string, report[2], report[3]);
        else if (event === BODY) this.listener.onBody(chunk.subarray(offset - report[3], offset));
        else this.listener.onEnd(text as string);
        isInListener = false;
      }
    } finally {
      if (isInListener) this.resumeLater(chunk.subarray(offset));
    }
    if (this.isStopped) this.rest = chunk.subarray(offset);
    return undefined;
  }

  /** In `onHead`: the message has no body, whatever its fields say. */
  skipBody(): void {
    native.skipBody(this.id);
  }

  /** In a callback: makes `feed` return. */
  stop(): void {
    this.isStopped = true;
  }

  /** At the end of input. */
  finish(): ParseError | undefined {
    const outcome = native.finish(this.id);
    if (outcome === true) this.listener.onEnd('');
    return typeof outcome === 'boolean' ? undefined : parseError(outcome[0], outcome[1], 0);
  }

  close(): void {
    native.close(this.id);
    this.id = 0;
  }

  /** A listener threw. If the program survives, dropping these bytes would misframe all that follows. */
  private resumeLater(unread: Buffer): void {
    this.interrupted = unread;
    nextTick(() => this.interrupted && this.listener.receive?.(Buffer.alloc(0)));
  }
}
