// Sending through an agent of the undici package, which is how programs give fetch a proxy, a mock or TLS options.

import type { Buffer } from '../../internal/buffer/buffer.ts';
import { splitFields } from '../../internal/http/head.ts';
import type { ByteSource } from '../blob/content.ts';
import type { Carrier, Exchange } from './exchange.ts';
import { HeaderList } from './headers.ts';
import { ResponseState } from './response.ts';
import type { WireRequest } from './wire.ts';

export interface Dispatcher {
  dispatch(options: object, handler: object): unknown;
}

async function* iterate(source: ByteSource): AsyncGenerator<Uint8Array> {
  try {
    for (let chunk; (chunk = await source.next());) yield chunk;
  } finally {
    source.cancel?.(undefined);
  }
}

/** undici has had two sets of callbacks, and each version uses the one that it knows. */
function handlerFor(exchange: Exchange): object {
  const connect = (carrier: Carrier) => {
    if (exchange.isOver) carrier.abort(new Error('aborted'));
    else exchange.carrier = carrier;
  };
  const onHead = (status: number, raw: string[], statusText = '') => {
    if (status >= 200) exchange.receiveHead(new ResponseState(status, statusText, HeaderList.from(raw)));
  };
  return {
    onRequestStart: connect,
    onResponseStart(_: unknown, status: number, headers: Record<string, string | string[]>, statusText?: string) {
      onHead(
        status,
        Object.entries(headers).flatMap(([name, value]) => [value].flat().flatMap((each) => [name, `${each}`])),
        statusText,
      );
    },
    onResponseData: (_: unknown, chunk: Buffer) => void exchange.receive(new Uint8Array(chunk)),
    onResponseEnd: () => exchange.receiveEnd(),
    onResponseError: (_: unknown, error: unknown) => exchange.receiveError(error),

    onConnect: (abort: Carrier['abort']) => connect({ abort, pause() {}, resume() {} }),
    onHeaders(status: number, raw: Buffer[], resume: () => void, statusText: string) {
      if (exchange.carrier) exchange.carrier.resume = resume;
      onHead(
        status,
        raw.map((field) => field.toString('latin1')),
        statusText,
      );
      return true;
    },
    onData: (chunk: Buffer) => exchange.receive(new Uint8Array(chunk)),
    onComplete: () => exchange.receiveEnd(),
    onError: (error: unknown) => exchange.receiveError(error),
  };
}

export function sendThrough(dispatcher: Dispatcher, request: WireRequest, exchange: Exchange, text: unknown): void {
  const { origin, target, method, length, body } = request;
  const fields = splitFields(request.fields, 0);
  const headers: Record<string, string> = length === undefined ? {} : { 'content-length': `${length}` };
  for (let i = 0; i < fields.length; i += 2) headers[fields[i]] = fields[i + 1];
  // A mock compares the body with the text that it expects.
  const content = typeof text === 'string' ? text : !body || body instanceof Uint8Array ? body : iterate(body);
  dispatcher.dispatch({ origin, path: target, method, headers, body: content ?? null }, handlerFor(exchange));
}
