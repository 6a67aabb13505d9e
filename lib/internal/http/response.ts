// ServerResponse.

import { callable } from '../callable.ts';
import { invalidArgValue } from '../errors/common.ts';
import defer * as formatting from '../inspect/format.ts';
import { validateInteger, validateObject } from '../validators.ts';
import { serverResponseCreated } from './channels.ts';
import { headersSent, invalidCharacter, invalidStatus, socketAssigned } from './errors.ts';
import { type FieldValue, checkValue, checkedName, hasInvalidCharacter, intern } from './fields.ts';
import type { IncomingMessage } from './incoming.ts';
import { isHeard, setDefaults } from './lean-message.ts';
import { joinLinks } from './link-header.ts';
import { type OutgoingOptions, kOutgoing } from './outgoing-state.ts';
import { OutgoingMessage, announceClose } from './outgoing.ts';
import type { Done, HttpSocket } from './sink.ts';
import { STATUS_CODES } from './status-codes.ts';
import { CHUNKED, type GivenFields } from './write-head.ts';

type Headers = Record<string, FieldValue> | unknown[];

/** The latest line made for each status. */
const statusLines: ({ reason: string; line: string } | undefined)[] = Array.from({ length: 1000 });

function statusLine(status: number, reason: string): string {
  const known = statusLines[status];
  if (known?.reason === reason) return known.line;
  const text = `${reason}`;
  if (hasInvalidCharacter(text)) throw invalidCharacter('statusMessage');
  const line = intern(`HTTP/1.1 ${status} ${text}\r\n`);
  statusLines[status] = { reason: text, line };
  return line;
}

function pairsOf(headers: Headers): [string, FieldValue][] {
  if (!Array.isArray(headers)) return Object.entries(headers);
  if (Array.isArray(headers[0])) return headers as [string, FieldValue][];
  if (headers.length % 2 !== 0) throw invalidArgValue('headers', headers);
  return Array.from({ length: headers.length / 2 }, (_, at) => headers.slice(at * 2, at * 2 + 2) as never);
}

/** Those given to `writeHead` replace those set before. An array may repeat a name. */
function mergeHeaders(response: ServerResponse, headers: Headers): void {
  if (!Array.isArray(headers)) {
    for (const name of Object.keys(headers)) if (name) response.setHeader(name, headers[name]);
    return;
  }
  const pairs = pairsOf(headers).filter(([name]) => name);
  for (const [name] of pairs) response.removeHeader(name);
  for (const [name, value] of pairs) response.appendHeader(name, value);
}

function onSocketClose(this: HttpSocket): void {
  if (this._httpMessage) announceClose(this._httpMessage);
}

class ResponseMembers extends OutgoingMessage {
  declare req: IncomingMessage;
  declare statusCode: number;
  declare statusMessage: string | undefined;
  declare _expect_continue: boolean;
  declare _sent100: boolean;

  writeHead(statusCode: number, reason?: string | Headers, headers?: Headers): this {
    const state = this[kOutgoing];
    if (state._header) throw headersSent('write');
    const status = statusCode | 0;
    if (status < 100 || status > 999) throw invalidStatus(formatting.format('%s', statusCode));
    if (typeof reason === 'string') {
      this.statusMessage = reason;
    } else {
      this.statusMessage ||= STATUS_CODES[status] || 'unknown';
      headers ??= reason;
    }
    this.statusCode = status;
    const { fields } = state;
    if (fields !== null && headers) mergeHeaders(this, headers);
    const line = statusLine(status, this.statusMessage);
    if (status < 200 || status === 204 || status === 304) state._hasBody = false;
    // The client may or may not send the body that it announced, so what follows cannot be trusted.
    if (this._expect_continue && !this._sent100) state.shouldKeepAlive = false;
    this._storeHeader(line, (fields ?? headers) as GivenFields);
    return this;
  }

  override _implicitHeader(): void {
    this.writeHead(this.statusCode);
  }

  writeInformation(statusCode: number, headers?: Headers | null, callback?: Done): boolean {
    if (this._header) throw headersSent('write');
    validateInteger(statusCode, 'statusCode', 100, 199);
    if (statusCode === 101) throw invalidStatus('101');
    let head = statusLine(statusCode, STATUS_CODES[statusCode] || 'unknown');
    for (const [name, value] of headers ? pairsOf(headers) : []) {
      const { lead } = checkedName(name);
      const text = value === undefined ? value : `${value}`;
      checkValue(name, text, this[kOutgoing].settings.isRelaxed);
      head += `${lead}${text}\r\n`;
    }
    return this._writeRaw(`${head}\r\n`, 'latin1', callback);
  }

  writeContinue(callback?: Done): void {
    this.writeInformation(100, null, callback);
    this._sent100 = true;
  }

  writeProcessing(callback?: Done): void {
    this.writeInformation(102, null, callback);
  }

  writeEarlyHints(hints: Record<string, FieldValue>, callback?: Done): void {
    validateObject(hints, 'hints');
    const { link, ...others } = hints;
    const links = link == null ? '' : joinLinks(link);
    if (links !== '') this.writeInformation(103, { Link: links, ...others }, callback);
  }

  assignSocket(socket: HttpSocket): void {
    if (socket._httpMessage) throw socketAssigned();
    socket._httpMessage = this;
    // A server's connection watches its socket itself.
    if (this[kOutgoing].wire === null) socket.on('close', onSocketClose);
    this.socket = socket;
    if (isHeard(this)) this.emit('socket', socket);
    this._flush();
  }

  detachSocket(socket: HttpSocket): void {
    socket.removeListener('close', onSocketClose);
    socket._httpMessage = this.socket = null;
  }
}

export type ServerResponse = ResponseMembers;
export const ServerResponse = callable(
  ResponseMembers,
  function ServerResponse(this: ServerResponse, request: IncomingMessage, options?: OutgoingOptions) {
    OutgoingMessage.call(this, options);
    this.req = request;
    this.statusCode = 200;
    this.statusMessage = undefined;
    const state = this[kOutgoing];
    state.sendDate = true;
    if (request.method === 'HEAD') state._hasBody = false;
    if (request.httpVersion !== '1.1' && (request.httpVersionMajor! < 1 || request.httpVersionMinor! < 1)) {
      state.useChunkedEncodingByDefault = CHUNKED.test(request.headers.te as string);
      state.shouldKeepAlive = false;
    }
    if (serverResponseCreated.hasSubscribers) serverResponseCreated.publish({ request, response: this });
  },
);

const { prototype } = ServerResponse;
Object.assign(prototype, { statusCode: 200, statusMessage: undefined });
setDefaults(prototype, { _expect_continue: false, _sent100: false });
