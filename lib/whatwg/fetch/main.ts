// fetch(): sends a request, follows its redirects, and hands over the response.

import { Buffer } from '../../internal/buffer/buffer.ts';
import { URL } from '../url.ts';
import { Body } from './body.ts';
import defer * as connections from './connection.ts';
import { requireArguments } from './conversions.ts';
import defer * as decoding from './decoding.ts';
import defer * as dispatching from './dispatcher.ts';
import { fetchFailed } from './errors.ts';
import { type Client, Exchange } from './exchange.ts';
import defer * as local from './local.ts';
import { buildRequest, type RequestState } from './request.ts';
import { hasNoBody, isRedirect, Response, type ResponseState } from './response.ts';
import { toWire } from './wire.ts';

const MOST_REDIRECTS = 20;
const BODY_FIELDS = ['content-encoding', 'content-language', 'content-location', 'content-type', 'content-length'];
const CREDENTIAL_FIELDS = ['authorization', 'proxy-authorization', 'cookie', 'host'];
const CONTENT_ENCODING = /\ncontent-encoding:/i;

/** The Fetch standard's list of ports whose protocols could mistake a request for their own. */
const BAD_PORTS = new Set(
  `0 1 7 9 11 13 15 17 19 20 21 22 23 25 37 42 43 53 69 77 79 87 95 101 102 103 104 109 110 111 113 115 117 119 123 135
  137 139 143 161 179 389 427 465 512 513 514 515 526 530 531 532 540 548 554 556 563 587 601 636 989 990 993 995 1719
  1720 1723 2049 3659 4045 4190 5060 5061 6000 6566 6665 6666 6667 6668 6669 6679 6697 10080`.split(/\s+/),
);

/** Where undici's `setGlobalDispatcher` leaves its agent. */
const [kDispatcher, kOlderDispatcher] = [2, 1].map((version) => Symbol.for(`undici.globalDispatcher.${version}`));
const registry = globalThis as Record<symbol, unknown>;

const isHttp = ({ protocol }: URL) => protocol === 'http:' || protocol === 'https:';

class Fetching implements Client {
  readonly outcome = Promise.withResolvers<Response>();
  private readonly request: RequestState;
  private redirects = 0;

  constructor(request: RequestState) {
    this.request = request;
  }

  send(): void {
    const { request } = this;
    const { url, signal } = request;
    if (signal?.aborted) {
      if (request.body && !request.body.isUnusable) request.body.take().cancel?.(signal.reason);
      throw signal.reason;
    }
    if (!isHttp(url)) return this.deliver(local.fetchLocally(request));
    if (BAD_PORTS.has(url.port)) throw fetchFailed('bad port');
    const exchange = new Exchange(signal, this);
    const dispatcher = request.dispatcher ?? registry[kDispatcher] ?? registry[kOlderDispatcher];
    try {
      if (dispatcher)
        dispatching.sendThrough(dispatcher as dispatching.Dispatcher, toWire(request), exchange, request.body?.known);
      else connections.sendDirectly(toWire(request), exchange);
    } catch (error) {
      exchange.receiveError(error);
    }
  }

  onNoResponse(error: unknown): void {
    this.outcome.reject(error);
  }

  onResponse(response: ResponseState, exchange: Exchange): void {
    const { redirect, method } = this.request;
    try {
      if (isRedirect(response.status) && redirect !== 'manual') {
        if (redirect === 'error') throw new Error('unexpected redirect');
        const location = response.headers.get('location');
        if (location !== undefined) return this.follow(response.status, location, exchange);
      }
      if (method !== 'HEAD' && !hasNoBody(response.status)) {
        const coding = response.peek('content-encoding', CONTENT_ENCODING);
        response.body = new Body(undefined, coding ? decoding.decode(exchange, coding) : exchange);
      }
      this.deliver(response);
    } catch (cause) {
      exchange.cancel(cause);
      this.outcome.reject(fetchFailed(cause));
    }
  }

  private follow(status: number, location: string, exchange: Exchange): void {
    const { request } = this;
    const target = new URL(Buffer.from(location, 'latin1').toString(), request.url);
    if (!isHttp(target)) throw new Error('URL scheme must be a HTTP(S) scheme');
    if (this.redirects++ === MOST_REDIRECTS) throw new Error('redirect count exceeded');
    if (target.username || target.password) throw new Error('URL cannot contain credentials');
    if (status !== 303 && request.body && request.body.known === undefined) {
      throw new Error('a streamed body cannot be sent again after a redirect');
    }
    if (status === 303 ? request.method !== 'HEAD' : status < 303 && request.method === 'POST') {
      request.method = 'GET';
      request.body = null;
      for (const name of BODY_FIELDS) request.headers.delete(name);
    }
    if (target.origin !== request.url.origin) {
      if (request.mode === 'same-origin') throw new Error('request mode cannot be "same-origin"');
      for (const name of CREDENTIAL_FIELDS) request.headers.delete(name);
    }
    request.url = target;
    // By then a short body has arrived, and its connection is free for the next request.
    const next = () => {
      exchange.cancel(undefined);
      this.send();
    };
    Promise.resolve().then(next).catch(this.outcome.reject);
  }

  private deliver(response: ResponseState): void {
    const { url, integrity } = this.request;
    response.url = url;
    response.type = 'basic';
    response.redirected = this.redirects > 0;
    response.isImmutable = true;
    const { resolve, reject } = this.outcome;
    if (integrity === '') resolve(new Response(response));
    else local.checkIntegrity(response, integrity).then(() => resolve(new Response(response)), reject);
  }
}

export function fetch(input: unknown, init: unknown = undefined): Promise<Response> {
  try {
    requireArguments(arguments.length, 1, 'globalThis.fetch');
    const fetching = new Fetching(buildRequest(input, init));
    fetching.send();
    return fetching.outcome.promise;
  } catch (error) {
    return Promise.reject(error);
  }
}
