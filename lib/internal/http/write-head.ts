// Turns a message's headers into text, and settles how its body is framed and whether its connection lives on.

import * as native from 'binding:http';
import { invalidArgValue } from '../errors/common.ts';
import { trailersNotAllowed } from './errors.ts';
import { FieldList } from './field-list.ts';
import { CONNECTION, CONTENT_LENGTH, DATE, EXPECT, KEEP_ALIVE, TRAILER, TRANSFER_ENCODING } from './fields.ts';
import { type FieldName, type FieldValue, checkValue, checkedName, intern } from './fields.ts';
import { type OutgoingState, kOutgoing } from './outgoing-state.ts';
import type { OutgoingMessage } from './outgoing.ts';

export type GivenFields = FieldList | Record<string, FieldValue | undefined> | unknown[] | null | undefined;

/** Rust sets this byte when the process's servers should let their connections go. */
export const isDraining = new Uint8Array(new ArrayBuffer(1));

const { now } = Date;
const { hasOwnProperty } = Object.prototype;
const CLOSE = /(?:^|\W)close(?:$|\W)/i;
export const CHUNKED = /(?:^|\W)chunked(?:$|\W)/i;

const date = { from: 0.5, text: '', line: '' };
const keepAlive = { timeout: 0, most: 0, lines: '' };

/** The value of Date, which is made once a second. */
export function currentDate(): string {
  const time = now();
  if (!(time >= date.from && time < date.from + 1000)) {
    date.from = time - (time % 1000);
    date.text = native.formatDate(time / 1000);
    date.line = intern(`Date: ${date.text}\r\n`);
  }
  return date.text;
}

function dateLine(): string {
  currentDate();
  return date.line;
}

function keepAliveLines(timeout: number, most: number): string {
  if (timeout !== keepAlive.timeout || most !== keepAlive.most) {
    const limit = most > 0 ? `, max=${most}` : '';
    keepAlive.lines = intern(`Connection: keep-alive\r\nKeep-Alive: timeout=${Math.floor(timeout / 1000)}${limit}\r\n`);
    keepAlive.timeout = timeout;
    keepAlive.most = most;
  }
  return keepAlive.lines;
}

class HeadWriter {
  text: string;
  /** The roles of the fields so far. */
  private roles = 0;
  private readonly message: OutgoingMessage;
  private readonly state: OutgoingState;

  constructor(message: OutgoingMessage, startLine: string) {
    this.message = message;
    this.state = message[kOutgoing];
    this.text = startLine;
  }

  has(role: number): boolean {
    return (this.roles & role) !== 0;
  }

  addAll(fields: NonNullable<GivenFields>): void {
    if (fields instanceof FieldList) {
      const { items } = fields;
      for (let at = 0; at < items.length; at += 2) this.add(items[at] as FieldName, items[at + 1], true);
    } else if (!Array.isArray(fields)) {
      for (const name in fields)
        if (hasOwnProperty.call(fields, name)) this.add(checkedName(name), fields[name], false);
    } else if (Array.isArray(fields[0])) {
      for (const pair of fields as unknown[][]) this.add(checkedName(pair[0]), pair[1], false);
    } else {
      if (fields.length % 2 !== 0) throw invalidArgValue('headers', fields);
      for (let at = 0; at < fields.length; at += 2) this.add(checkedName(fields[at]), fields[at + 1], false);
    }
  }

  /** Adds the fields that the user left out. */
  complete(): void {
    const { message, state } = this;
    if (state.sendDate && !this.has(DATE)) this.text += dateLine();
    if (state.chunkedEncoding && (message.statusCode === 204 || message.statusCode === 304)) {
      // Some proxies would read the last chunk as the start of the next response.
      state.chunkedEncoding = state.shouldKeepAlive = false;
    }
    this.settleConnection();
    if (!this.has(CONTENT_LENGTH | TRANSFER_ENCODING)) this.settleFraming();
    if (this.has(TRAILER) && state.chunkedEncoding !== true) throw trailersNotAllowed();
    this.text += '\r\n';
  }

  private add(name: FieldName, value: unknown, wasChecked: boolean): void {
    if (typeof value === 'string' || typeof value === 'number') this.addLine(name, value, wasChecked);
    else this.addSeveral(name, value);
  }

  /** An array or an object may have changed since it was set, so its text is checked now. */
  private addSeveral(name: FieldName, value: unknown): void {
    const textOf = (item: unknown) => (item === undefined ? item : `${item}`);
    if (!Array.isArray(value)) return this.addLine(name, textOf(value), false);
    const isJoined =
      (name.lower === 'cookie' && value.length > 1) || this.state.settings.uniqueHeaders?.has(name.lower);
    for (const item of isJoined ? [value.join('; ')] : value) this.addLine(name, textOf(item), false);
  }

  private addLine(name: FieldName, value: string | number | undefined, wasChecked: boolean): void {
    if (!wasChecked) checkValue(name.raw, value, this.state.settings.isRelaxed);
    if (name.role === 0 || this.obey(name.role, value!)) this.text += name.lead + value + '\r\n';
  }

  /** False for a field that is not to be sent. */
  private obey(role: number, value: string | number): boolean {
    const { state } = this;
    if (role === CONTENT_LENGTH) {
      state._contentLength = +value;
    } else if (role === TRANSFER_ENCODING) {
      if (CHUNKED.test(value as string)) state.chunkedEncoding = true;
    } else if (role === CONNECTION) {
      if (CLOSE.test(value as string)) state._last = true;
      else if (this.isLettingGo()) return false;
      else state.shouldKeepAlive = true;
    }
    this.roles |= role;
    return true;
  }

  private isLettingGo(): boolean {
    return isDraining[0] === 1 && this.state.wire !== null;
  }

  private settleConnection(): void {
    const { message, state } = this;
    if (this.has(CONNECTION)) return;
    if (this.isLettingGo()) state.shouldKeepAlive = false;
    if (state.removed & CONNECTION) {
      state._last = !state.shouldKeepAlive;
      return;
    }
    const isDelimited = this.has(CONTENT_LENGTH) || state.useChunkedEncodingByDefault || message.agent;
    if (!state.shouldKeepAlive || !isDelimited) {
      state._last = true;
      this.text += 'Connection: close\r\n';
    } else if (message.maxRequestsOnConnectionReached) {
      this.text += 'Connection: close\r\n';
    } else if (state._keepAliveTimeout && !this.has(KEEP_ALIVE)) {
      this.text += keepAliveLines(state._keepAliveTimeout, message._maxRequestsPerSocket | 0);
    } else {
      this.text += 'Connection: keep-alive\r\n';
    }
  }

  private settleFraming(): void {
    const { state } = this;
    const { removed } = state;
    if (!state._hasBody) {
      state.chunkedEncoding = false;
    } else if (!state.useChunkedEncodingByDefault) {
      state._last = true;
    } else if (typeof state._contentLength === 'number' && !this.has(TRAILER) && !(removed & CONTENT_LENGTH)) {
      this.text += 'Content-Length: ' + state._contentLength + '\r\n';
    } else if (removed & TRANSFER_ENCODING) {
      state._last = true;
    } else {
      this.text += 'Transfer-Encoding: chunked\r\n';
      state.chunkedEncoding = true;
    }
  }
}

/** Sets `_header`. It goes out with the first of the body, or at once if it asks for 100 Continue. */
export function composeHead(message: OutgoingMessage, startLine: string, fields: GivenFields): void {
  const state = message[kOutgoing];
  const writer = new HeadWriter(message, startLine);
  if (fields) writer.addAll(fields);
  writer.complete();
  state._header = writer.text;
  state._headerSent = false;
  if (writer.has(EXPECT)) message._send('');
}
