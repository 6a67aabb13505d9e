// web.session().

import * as native from 'binding:web';
import { Buffer } from '../../internal/buffer/buffer.ts';
import { incompatibleOptions } from '../../internal/errors/common.ts';
import { validateFunction, validateObject } from '../../internal/validators.ts';
import defer * as crypto from '../../node/crypto.ts';
import { type CookieOptions, formatCookie, toSecrets, unsign } from '../cookies.ts';
import { type Handler, type Next, kNext, kPutOff, sessionless } from '../handler.ts';
import { type Request, headerOf } from '../request.ts';
import type { Response } from '../response.ts';
import { toAbsolutePath, toMilliseconds } from '../text.ts';
import { type CrossSiteOptions, crossSiteGuard } from './cross-site.ts';
import { Exchange, type Policy, type SessionRequest } from './exchange.ts';
import { SqliteStorage, defaultFile } from './sqlite-storage.ts';
import { ExpressStorage, type ExpressStore, Store } from './storage.ts';

interface Options {
  name?: string;
  secret?: unknown;
  cookie?: Omit<CookieOptions, 'secure' | 'maxAge'> & { secure?: boolean | 'auto'; maxAge?: number | string | null };
  idleTimeout?: number | string;
  rolling?: boolean;
  saveUninitialized?: boolean;
  genid?: (req: Request) => string;
  store?: ExpressStore;
  file?: unknown;
  csrf?: CrossSiteOptions;
}

const ID_BYTES = 24;
const randomness = Buffer.alloc(ID_BYTES * 64);
let randomnessUsed = randomness.length;

function randomId(): string {
  if (randomnessUsed === randomness.length) crypto.default.randomFillSync(randomness);
  randomnessUsed = (randomnessUsed % randomness.length) + ID_BYTES;
  return randomness.toString('base64url', randomnessUsed - ID_BYTES, randomnessUsed);
}

/** Opening a file twice would only add connections. */
const storages = new Map<string, SqliteStorage>();

function toPolicy(options: Options): Policy {
  validateObject(options, 'options');
  const { name = 'sid', store, file, genid = randomId, rolling = false, saveUninitialized = false } = options;
  const { maxAge = null, expires: _, ...given } = options.cookie ?? {};
  const attributes = { path: '/', httpOnly: true, sameSite: 'lax', secure: 'auto', ...given };
  validateFunction(genid, 'options.genid');
  if (store !== undefined && file !== undefined) throw incompatibleOptions('store', 'file');
  // Refuses a bad name or attribute now.
  formatCookie(name, '', { ...attributes, secure: false });
  const policy = {
    name,
    secrets: toSecrets(options.secret, 'options.secret'),
    attributes,
    maxAge: maxAge === null ? null : toMilliseconds(maxAge, 'options.cookie.maxAge'),
    idleTimeout: toMilliseconds(options.idleTimeout ?? '1d', 'options.idleTimeout'),
    rolling,
    saveUninitialized,
    makeId: genid,
  };
  if (store !== undefined) return { ...policy, storage: new ExpressStorage(store) };
  const path = file === undefined ? defaultFile() : toAbsolutePath(file, 'options.file');
  if (!storages.has(path)) storages.set(path, new SqliteStorage(path));
  return { ...policy, storage: storages.get(path)! };
}

function idFrom(req: Request, { name, secrets }: Policy): string | undefined {
  const header = headerOf(req, 'cookie');
  const pairs = header === undefined ? [] : native.parseCookies(header);
  const value = pairs.find((_, at) => at % 2 === 1 && pairs[at - 1] === name);
  const id = value !== undefined && secrets.length > 0 ? unsign(value, secrets) : value;
  // Some stores make a file's name of it.
  return id !== undefined && /^[\w+=:-][\w+=:.-]{0,255}$/.test(id) ? id : undefined;
}

export function session(options: Options = {}): Handler {
  const refusalOf = crossSiteGuard(options.csrf ?? true);
  const policy = toPolicy(options);
  return sessionless((req: SessionRequest, res: Response, next: Next) => {
    if (req.session !== undefined || req[kPutOff] !== undefined) return next();
    if (options.store !== undefined) Object.assign(req, { sessionStore: options.store });
    const refusal = refusalOf(req);
    const begin = (done: Next) => new Exchange(policy, req, res).begin(idFrom(req, policy), done);
    if (next !== req[kNext]) return begin((error) => next(error ?? refusal));
    // The router does this before the first handler that could look, which a static file never reaches.
    req[kPutOff] = begin;
    next(refusal);
  });
}

session.Store = Store;
