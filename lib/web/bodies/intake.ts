// Takes in a request's body: decompressed, and never beyond a limit.

import * as native from 'binding:web';
import type { Buffer } from '../../internal/buffer/buffer.ts';
import type { Readable } from '../../internal/stream/readable.ts';
import defer * as codings from '../codings.ts';
import { httpError } from '../errors.ts';
import { type Handler, type Next, sessionless } from '../handler.ts';
import { essenceOf, toTypeTest } from '../media-types.ts';
import { type Request, hasBody, headerOf } from '../request.ts';
import type { Response } from '../response.ts';

export interface IntakeOptions {
  type?: string | string[] | ((req: Request) => unknown);
  limit?: number | string;
  inflate?: boolean;
}

const kTaken = Symbol('taken');

export function charsetOf(req: Request): string | undefined {
  const type = headerOf(req, 'content-type');
  return type?.includes(';') ? native.parameter(type, 'charset') : undefined;
}

/** Middleware that runs `parse` for a body of the right type that nobody has read. */
export function forBodies(
  type: NonNullable<IntakeOptions['type']>,
  parse: (req: Request, res: Response, next: Next) => void,
): Handler {
  const tests = typeof type === 'function' ? [] : [type].flat().map(toTypeTest);
  return sessionless((req: Request & { [kTaken]?: true }, res: Response, next: Next) => {
    if (!hasBody(req) || req[kTaken] || req.readableDidRead || req.readableEnded) return next();
    const essence = essenceOf(headerOf(req, 'content-type') ?? '');
    if (typeof type === 'function' ? !type(req) : !tests.some((test) => test(essence))) return next();
    req[kTaken] = true;
    parse(req, res, next);
  });
}

export interface Consumer {
  data(chunk: Buffer): void;
  end(): void;
  /** Nothing follows this. */
  fail(error: Error): void;
}

export interface Intake {
  /** For pausing. */
  readonly source: Readable;
  /** Throws the rest away, so that the client can go on to read the answer. */
  stop(): void;
}

const tooLarge = (limit: number, length?: number) =>
  httpError(413, `request entity too large: the limit is ${limit} bytes`, {
    type: 'entity.too.large',
    limit,
    length,
    expected: length,
  });

/** Throws if the head is enough to refuse the body. */
export function takeBody(req: Request, limit: number, inflate: boolean, consumer: Consumer): Intake {
  const encoding = headerOf(req, 'content-encoding')?.trim().toLowerCase() || 'identity';
  const decompress =
    inflate && encoding !== 'identity' ? codings.CODINGS.get(encoding.replace(/^x-/, ''))?.decompressor : undefined;
  if (encoding !== 'identity' && decompress === undefined) {
    throw httpError(415, `unsupported content encoding "${encoding.slice(0, 40)}"`, {
      type: 'encoding.unsupported',
      encoding,
    });
  }
  const announced = Number(headerOf(req, 'content-length'));
  if (announced > limit && decompress === undefined) throw tooLarge(limit, announced);
  const aborted = () => httpError(400, 'request aborted', { type: 'request.aborted', code: 'ECONNABORTED' });
  if (req.destroyed) throw aborted();

  const decompressor = decompress?.();
  const source: Readable = decompressor ?? req;
  let received = 0;
  let isOver = false;
  const stop = () => {
    isOver = true;
    source.off('data', onData);
    if (decompressor !== undefined) req.unpipe(decompressor);
    decompressor?.destroy();
    req.resume();
  };
  const fail = (error: Error) => {
    if (isOver) return;
    stop();
    consumer.fail(error);
  };
  const onData = (chunk: Buffer) => {
    received += chunk.length;
    if (received > limit) fail(tooLarge(limit));
    else if (!isOver) consumer.data(chunk);
  };
  source.on('data', onData).on('end', () => {
    if (isOver) return;
    isOver = true;
    consumer.end();
  });
  req.on('close', () => void (req.readableEnded || fail(aborted())));
  if (decompressor === undefined) {
    req.resume();
    return { source, stop };
  }
  decompressor.on('error', (cause: Error) =>
    fail(httpError(400, `invalid ${encoding} data: ${cause.message}`, { type: 'encoding.invalid', cause })),
  );
  // Compressed data can also be long and yield nothing.
  let compressed = 0;
  req.on('data', (chunk: Buffer) => void ((compressed += chunk.length) > limit * 1.01 + 1024 && fail(tooLarge(limit))));
  req.pipe(decompressor);
  return { source, stop };
}
