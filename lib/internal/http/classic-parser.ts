// `HTTPParser` of `_http_common`: the parser in the form in which packages such as request mockers use it.

import type { Buffer } from '../buffer/buffer.ts';
import { asBuffer } from '../buffer/memory.ts';
import { notBuilt } from '../errors/common.ts';
import { UPGRADE, majorVersionOf, methodIndexOf, minorVersionOf, persists, rawFieldsOf, splitFields } from './head.ts';
import { statusCodeOf } from './head.ts';
import { INSECURE, type ParseError, Parser, REQUEST, RESPONSE, STRICT, createParser, knownMethods } from './parser.ts';

const ON_MESSAGE_BEGIN = 0;
const ON_HEADERS = 1;
const ON_HEADERS_COMPLETE = 2;
const ON_BODY = 3;
const ON_MESSAGE_COMPLETE = 4;

/** Packages take these as numbers without looking in `methods`. */
const FIRST_METHODS = ['DELETE', 'GET', 'HEAD', 'POST', 'PUT', 'CONNECT', 'OPTIONS', 'TRACE'];

let methods: string[] | undefined;

export function classicMethods(): string[] {
  return (methods ??= [...new Set([...FIRST_METHODS, ...knownMethods()])]);
}

/** Users rarely close these. */
const abandoned = new FinalizationRegistry<Parser>((parser) => parser.close());

export class HTTPParser {
  static readonly REQUEST = REQUEST;
  static readonly RESPONSE = RESPONSE;
  static readonly kOnMessageBegin = ON_MESSAGE_BEGIN;
  static readonly kOnHeaders = ON_HEADERS;
  static readonly kOnHeadersComplete = ON_HEADERS_COMPLETE;
  static readonly kOnBody = ON_BODY;
  static readonly kOnMessageComplete = ON_MESSAGE_COMPLETE;
  static readonly kOnExecute = 5;
  static readonly kOnTimeout = 6;
  static readonly kLenientNone = 0;
  static readonly kLenientAll = 1023;

  [slot: number]: ((...values: unknown[]) => unknown) | null | undefined;
  #parser: Parser | undefined;
  #isRequest = true;
  #isUpgrade = false;

  initialize(kind: number, _resource?: object, maxHeaderSize?: number, lenientFlags?: number): void {
    this.close();
    this.#isRequest = kind === REQUEST;
    const listener = HTTPParser.#listenerFor(new WeakRef(this));
    const id = createParser(this.#isRequest ? REQUEST : RESPONSE, maxHeaderSize, lenientFlags ? INSECURE : STRICT);
    this.#parser = new Parser(id, listener);
    abandoned.register(this, this.#parser, this);
  }

  /** How many bytes were HTTP, or the error. */
  execute(bytes: ArrayBufferView): number | ParseError {
    const parser = this.#opened();
    return parser.feed(asBuffer(bytes)) ?? bytes.byteLength - (parser.rest?.length ?? 0);
  }

  finish(): ParseError | undefined {
    return this.#opened().finish();
  }

  close(): void {
    abandoned.unregister(this);
    this.#parser?.close();
  }

  free(): void {
    this.close();
  }

  /** These undo what only Node's own server does to a parser, so there is never anything to undo. */
  remove(): void {}

  unconsume(): void {}

  pause(): never {
    throw notBuilt('HTTPParser.pause');
  }

  resume(): never {
    throw notBuilt('HTTPParser.resume');
  }

  consume(): never {
    throw notBuilt('HTTPParser.consume');
  }

  static #listenerFor(owner: WeakRef<HTTPParser>) {
    return {
      onHead: (head: string, info: number, subjectLength: number) => owner.deref()!.#onHead(head, info, subjectLength),
      onBody: (chunk: Buffer) => void owner.deref()![ON_BODY]?.(chunk),
      onEnd: (trailers: string) => owner.deref()!.#onEnd(trailers),
    };
  }

  #opened(): Parser {
    if (this.#parser === undefined) throw new TypeError('The parser has not been initialized');
    return this.#parser;
  }

  #onHead(head: string, info: number, subjectLength: number): void {
    const subject = head.slice(0, subjectLength);
    const line = this.#isRequest
      ? [classicMethods().indexOf(knownMethods()[methodIndexOf(info)]), subject, undefined, undefined]
      : [undefined, undefined, statusCodeOf(info), subject];
    const isUpgrade = (info & UPGRADE) !== 0;
    this[ON_MESSAGE_BEGIN]?.();
    const start = [majorVersionOf(info), minorVersionOf(info), rawFieldsOf(head, subjectLength)];
    // 1 says that there is no body; 2 also that what follows is not HTTP.
    const verdict = this[ON_HEADERS_COMPLETE]?.(...start, ...line, isUpgrade, persists(info));
    if (verdict === 1 || verdict === 2) this.#opened().skipBody();
    this.#isUpgrade = isUpgrade || verdict === 2;
  }

  #onEnd(trailers: string): void {
    if (trailers !== '') this[ON_HEADERS]?.(splitFields(trailers, 0), '');
    if (this.#isUpgrade) this.#opened().stop();
    this[ON_MESSAGE_COMPLETE]?.();
  }
}
