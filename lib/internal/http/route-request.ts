// Decides which of a server's events a request becomes, or answers it if it may not become any.

import { HAS_BODY, HAS_EXPECT, HAS_HOST } from './head.ts';
import type { IncomingMessage } from './incoming.ts';
import type { ServerResponse } from './response.ts';
import type { HttpServer } from './server-state.ts';

const CONTINUE = /(?:^|\W)100-continue(?:$|\W)/i;

function emitOr(server: HttpServer, event: string, request: IncomingMessage, response: ServerResponse): boolean {
  return server.listenerCount(event) > 0 && server.emit(event, request, response);
}

function meetExpectation(server: HttpServer, request: IncomingMessage, response: ServerResponse): void {
  if (!CONTINUE.test(request.headers.expect as string)) {
    if (!emitOr(server, 'checkExpectation', request, response)) response.writeHead(417).end();
    return;
  }
  response._expect_continue = true;
  if (emitOr(server, 'checkContinue', request, response)) return;
  response.writeContinue();
  server.emit('request', request, response);
}

/** `ordinal` counts the requests of the connection from 1. */
export function routeRequest(
  server: HttpServer,
  request: IncomingMessage,
  response: ServerResponse,
  info: number,
  ordinal: number,
): void {
  if (request.httpVersion === '1.1') {
    if (!(info & HAS_HOST) && server.requireHostHeader)
      return void response.writeHead(400, ['Connection', 'close']).end();
    const most = server.maxRequestsPerSocket;
    if (typeof most === 'number' && most > 0) {
      response._maxRequestsPerSocket = most;
      response.maxRequestsOnConnectionReached = ordinal >= most;
      if (ordinal > most) {
        server.emit('dropRequest', request, request.socket);
        return void response.writeHead(503).end();
      }
    }
    if (info & HAS_EXPECT) return meetExpectation(server, request, response);
  }
  server.emit('request', request, response);
}

export function isEmptyRequest(request: IncomingMessage, info: number): boolean {
  return !(info & HAS_BODY) && request.headers['content-length'] === undefined;
}
