// The `http` entries of PerformanceObserver.

import { now } from '../performance/clock.ts';
import { reportSpan } from '../performance/observed.ts';
import type { ClientRequest } from './client-request.ts';
import type { IncomingMessage } from './incoming.ts';
import type { ServerResponse } from './response.ts';

const sentAt = new WeakMap<ClientRequest, number>();

export function timeResponse({ method, url, headers }: IncomingMessage, response: ServerResponse): void {
  const start = now();
  response.once('prefinish', () => {
    const { statusCode, statusMessage } = response;
    const res = { statusCode, statusMessage, headers: response.getHeaders() };
    reportSpan('HttpRequest', 'http', start, { req: { method, url, headers }, res });
  });
}

export function timeRequest(request: ClientRequest): void {
  sentAt.set(request, now());
}

export function reportResponse(request: ClientRequest, { statusCode, statusMessage, headers }: IncomingMessage): void {
  const start = sentAt.get(request);
  if (start === undefined) return;
  const { method, protocol, host, path } = request;
  const req = {
    method,
    url: `${protocol}//${request.getHeader('host') ?? host}${path}`,
    headers: request.getHeaders(),
  };
  reportSpan('HttpClient', 'http', start, { req, res: { statusCode, statusMessage, headers } });
}
