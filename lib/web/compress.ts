// web.compress().

import * as native from 'binding:web';
import { Buffer } from '../internal/buffer/buffer.ts';
import type { Done } from '../internal/http/sink.ts';
import { setImmediate } from '../internal/loop/immediates.ts';
import { CODINGS, type Coding, type Compressor } from './codings.ts';
import { type Handler, type Next, sessionless } from './handler.ts';
import { addVary, beforeHead, intercept } from './headers.ts';
import { type Request, headerOf } from './request.ts';
import type { Response } from './response.ts';
import { toBytes } from './text.ts';

interface Options {
  threshold?: number | string;
  filter?: (req: Request, res: Response) => unknown;
  /** For gzip and deflate. */
  level?: number;
}

/** Up to this size, compressing at once costs less than a trip to the pool. */
const LARGEST_AT_ONCE = 64 << 10;
const COMPRESSIBLE =
  /^(?:text\/|font\/(?:[ot]tf)|image\/(?:bmp|x-icon|vnd\.microsoft\.icon)|application\/(?:x-)?(?:javascript|(?:nd)?json|xml|wasm|yaml|toml)\b|[^;]+\+(?:json|xml)\b)/i;

const isCompressible = (_: Request, res: Response) => COMPRESSIBLE.test(String(res.getHeader('content-type') ?? ''));

const holdsNothing = () => {};

type Output = Pick<Response, 'write' | 'end'>;

/** Puts a compressor between the application and `output`. What is written leaves in the same turn of the loop. */
function streamThrough(res: Response, coding: Coding, level: number | undefined, output: Output): Compressor {
  const compressor = coding.compressor(level);
  const { emit } = res;
  // The connection's drain is for the compressor, and the compressor's for the application.
  intercept(res, {
    emit: (name, ...values) => (name === 'drain' ? Boolean(compressor.resume()) : emit.call(res, name, ...values)),
  });
  compressor.on('drain', () => emit.call(res, 'drain'));
  compressor.on('data', (chunk: Buffer) => output.write.call(res, chunk) || compressor.pause());
  compressor.on('end', () => output.end.call(res));
  compressor.on('error', (error: Error) => res.destroy(error));
  res.once('close', () => compressor.destroy());
  let isFlushDue = false;
  const flush = () => {
    isFlushDue = false;
    if (compressor.writable) compressor.flush(coding.flush);
  };
  const flushSoon = () => void (isFlushDue ||= Boolean(setImmediate(flush)));
  res.flush = flushSoon;
  return compressor;
}

export function compress({ threshold = '1kb', filter = isCompressible, level }: Options = {}): Handler {
  const smallest = toBytes(threshold, 'options.threshold');
  const offers = [...CODINGS.keys(), 'identity'];

  function chooseCoding(req: Request, res: Response, length: number): string | undefined {
    const { statusCode } = res;
    if (res.hasHeader('content-encoding') || /\bno-transform\b/i.test(String(res.getHeader('cache-control'))))
      return undefined;
    if (statusCode !== 304 && !filter(req, res)) return undefined;
    addVary(res, 'Accept-Encoding');
    if (length < smallest || req.method === 'HEAD' || [204, 205, 206, 304].includes(statusCode)) return undefined;
    const coding = offers[native.choose(2, headerOf(req, 'accept-encoding') ?? '', offers, true) ?? -1];
    return coding === 'identity' ? undefined : coding;
  }

  return sessionless((req: Request, res: Response, next: Next) => {
    const output: Output = { write: res.write, end: res.end };
    /** The whole body, if `end` brings it before the head has gone. */
    let body: string | Uint8Array | undefined;
    let compressor: Compressor | undefined;
    res.flush ??= holdsNothing;

    beforeHead(res, () => {
      const length = body === undefined ? Number(res.getHeader('content-length')) : Buffer.byteLength(body);
      const coding = chooseCoding(req, res, length);
      if (coding === undefined) {
        if (body !== undefined && res._hasBody) res._contentLength ??= length;
        return restore();
      }
      res.setHeader('Content-Encoding', coding);
      // Other bytes need another tag, or a weak one.
      if (String(res.getHeader('etag')).startsWith('"')) res.setHeader('ETag', `W/${res.getHeader('etag')}`);
      if (body !== undefined && length <= LARGEST_AT_ONCE) {
        body = CODINGS.get(coding)!.compress(body, level);
        return void res.setHeader('Content-Length', body.length);
      }
      res.removeHeader('content-length');
      compressor = streamThrough(res, CODINGS.get(coding)!, level, output);
    });

    const restore = intercept(res, {
      write(chunk, encoding, done) {
        if (!res.headersSent) res._implicitHeader();
        if (compressor === undefined) return output.write.call(res, chunk, encoding, done);
        res.flush!();
        return compressor.write(chunk, encoding as 'utf8', done);
      },
      end(...values) {
        const done = values.find((value) => typeof value === 'function') as Done | undefined;
        const [chunk, encoding] = values.map((value) => (value === done ? undefined : value)) as [
          string | undefined,
          'utf8' | undefined,
        ];
        if (!res.headersSent) {
          body = typeof chunk === 'string' && encoding ? Buffer.from(chunk, encoding) : chunk || '';
          res._implicitHeader();
        }
        if (compressor === undefined)
          return body === undefined || res.writableEnded
            ? output.end.apply(res, values)
            : output.end.call(res, body, done);
        if (done !== undefined) res.once('finish', done);
        if (compressor.writable) compressor.end(chunk || undefined, encoding);
        return res;
      },
    });
    next();
  });
}
