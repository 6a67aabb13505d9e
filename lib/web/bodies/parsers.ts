// The parsers that hold a whole body in memory.

import * as native from 'binding:web';
import { Buffer } from '../../internal/buffer/buffer.ts';
import { validateFunction, validateInteger } from '../../internal/validators.ts';
import { accept, httpError } from '../errors.ts';
import type { Handler } from '../handler.ts';
import type { Request } from '../request.ts';
import type { Response } from '../response.ts';
import { NESTING_LIMIT, parseForm } from '../settings.ts';
import { toBytes } from '../text.ts';
import { type IntakeOptions, charsetOf, forBodies, takeBody } from './intake.ts';
import { parseJson } from './json.ts';

interface Options extends IntakeOptions {
  /** Throws to refuse a body. */
  verify?: (req: Request, res: Response, bytes: Buffer, charset: string) => void;
  defaultCharset?: string;
}

/** V8's longest string is a little longer. */
const LARGEST_BODY = 500 * 2 ** 20;

export function toCount(value: unknown, name: string): number {
  if (value === Infinity) return Number.MAX_SAFE_INTEGER;
  validateInteger(value, name, 0);
  return value;
}

function parser(
  defaultType: string | string[],
  options: Options,
  parse: (bytes: Buffer, charset: string | undefined) => unknown,
): Handler {
  const { type = defaultType, inflate = true, verify, defaultCharset } = options;
  const limit = Math.min(toBytes(options.limit ?? '100kb', 'options.limit'), LARGEST_BODY);
  if (verify) validateFunction(verify, 'options.verify');

  function toBody(req: Request, res: Response, bytes: Buffer): unknown {
    const charset = charsetOf(req) ?? defaultCharset;
    try {
      if (verify) verify(req, res, bytes, charset?.toLowerCase() ?? 'utf-8');
    } catch (error) {
      const cause = error instanceof Error ? error : new Error(String(error));
      throw Object.assign(cause, httpError((cause as { status?: number }).status ?? 403), {
        type: 'entity.verify.failed',
        ...cause,
      });
    }
    return parse(bytes, charset);
  }

  return forBodies(type, (req, res, next) => {
    const chunks: Buffer[] = [];
    const end = () => {
      try {
        req.body = toBody(req, res, chunks.length === 1 ? chunks[0] : Buffer.concat(chunks));
      } catch (error) {
        return next(error);
      }
      next();
    };
    try {
      takeBody(req, limit, inflate, { data: (chunk) => void chunks.push(chunk), end, fail: next });
    } catch (error) {
      next(error);
    }
  });
}

const toText = (bytes: Buffer, charset: string | undefined) => accept(native.decodeText(bytes, charset));

export function raw(options: Options = {}): Handler {
  return parser('application/octet-stream', options, (bytes) => bytes);
}

export function text(options: Options = {}): Handler {
  return parser('text/plain', options, toText);
}

export function json(
  options: Options & { strict?: boolean; reviver?: (key: string, value: unknown) => unknown } = {},
): Handler {
  const { strict = true, reviver } = options;
  return parser('application/json', options, (bytes, charset) => {
    const body = toText(bytes, charset);
    const first = /\S/.exec(body)?.[0];
    try {
      if (first === undefined) return {};
      if (strict && first !== '{' && first !== '[')
        throw new SyntaxError(`Unexpected token '${first}': the JSON must be an object or an array`);
      return parseJson(body, reviver);
    } catch (error) {
      throw Object.assign(error as Error, httpError(400), { type: 'entity.parse.failed', body });
    }
  });
}

export function urlencoded(
  options: Options & { extended?: boolean; parameterLimit?: number; depth?: number } = {},
): Handler {
  const fields = toCount(options.parameterLimit ?? 1000, 'options.parameterLimit');
  const depth = options.extended ? toCount(options.depth ?? NESTING_LIMIT, 'options.depth') : 0;
  return parser('urlencoded', options, (bytes, charset) => parseForm(bytes, charset, fields, depth));
}

export function xml(options: Options & { depth?: number } = {}): Handler {
  const depth = toCount(options.depth ?? 100, 'options.depth');
  return parser(['application/xml', 'text/xml', '+xml'], options, (bytes, charset) =>
    bytes.length === 0 ? {} : JSON.parse(accept(native.parseXml(bytes, charset, depth))),
  );
}
