import { defineCloning } from '../../internal/serialize.ts';
import { isToken } from '../../internal/http/fields.ts';
import { kInspect } from '../../internal/symbols.ts';
import defer * as aborts from '../abort.ts';
import { URL } from '../url.ts';
import { defineInterface, inspectAs, type InspectionOptions, toDictionary } from '../webidl.ts';
import { type Body, type BodyMethods, defineBodyMethods, extractBody } from './body.ts';
import { requireArguments, toByteString, toOneOf } from './conversions.ts';
import { HeaderList, Headers, toHeaderList } from './headers.ts';

const CHOICES = {
  referrerPolicy: [
    '',
    'no-referrer',
    'no-referrer-when-downgrade',
    'same-origin',
    'origin',
    'strict-origin',
    'origin-when-cross-origin',
    'strict-origin-when-cross-origin',
    'unsafe-url',
  ],
  mode: ['navigate', 'same-origin', 'no-cors', 'cors'],
  credentials: ['omit', 'same-origin', 'include'],
  cache: ['default', 'no-store', 'reload', 'no-cache', 'force-cache', 'only-if-cached'],
  redirect: ['follow', 'manual', 'error'],
};
const CHOICE_NAMES = Object.keys(CHOICES) as (keyof typeof CHOICES)[];
const USUAL_METHODS = ['GET', 'POST', 'PUT', 'DELETE', 'HEAD', 'OPTIONS'];
const FORBIDDEN_METHODS = ['CONNECT', 'TRACE', 'TRACK'];

export class RequestState {
  url: URL;
  method = 'GET';
  headers = new HeaderList();
  body: Body | null = null;
  signal: aborts.AbortSignal | null = null;
  referrer = 'about:client';
  referrerPolicy = '';
  mode = 'cors';
  credentials = 'same-origin';
  cache = 'default';
  redirect = 'follow';
  integrity = '';
  keepalive = false;
  /** An agent of the undici package. */
  dispatcher: unknown = undefined;

  constructor(url: URL) {
    this.url = url;
  }

  copy(): RequestState {
    return Object.assign(new RequestState(this.url), this, { headers: this.headers.copy() });
  }
}

export function parseUrl(text: string, base?: URL): URL {
  try {
    return new URL(text, base);
  } catch (cause) {
    throw new TypeError(`Failed to parse URL from ${text}`, { cause });
  }
}

function toMethod(given: unknown): string {
  if (USUAL_METHODS.includes(given as string)) return given as string;
  const method = toByteString(given);
  const upper = method.toUpperCase();
  if (!isToken(method)) throw new TypeError(`'${method}' is not a valid HTTP method.`);
  if (FORBIDDEN_METHODS.includes(upper)) throw new TypeError(`'${method}' HTTP method is unsupported.`);
  return USUAL_METHODS.includes(upper) ? upper : method;
}

function toSignal(signal: unknown): aborts.AbortSignal | null {
  if (signal === null || aborts.isAbortSignal(signal)) return signal;
  throw new TypeError(`RequestInit: Expected signal ("${String(signal)}") to be an instance of AbortSignal.`);
}

function applyInit(state: RequestState, init: Record<string, unknown>): void {
  for (const name of CHOICE_NAMES) {
    if (init[name] !== undefined) state[name] = toOneOf(init[name], CHOICES[name], 'Request constructor');
  }
  const { method, headers, signal, referrer, integrity, keepalive, dispatcher, duplex, priority, window } = init;
  if (window != null) throw new TypeError("'window' option 'client' must be null");
  if (duplex !== undefined) toOneOf(duplex, ['half'], 'Request constructor');
  if (priority !== undefined) toOneOf(priority, ['high', 'low', 'auto'], 'Request constructor');
  if (referrer !== undefined) state.referrer = referrer === '' ? '' : parseUrl(`${referrer}`).href;
  if (integrity != null) state.integrity = `${integrity}`;
  if (keepalive !== undefined) state.keepalive = Boolean(keepalive);
  if (method !== undefined) state.method = toMethod(method);
  if (signal !== undefined) state.signal = toSignal(signal);
  if (headers !== undefined) state.headers = toHeaderList(headers);
  state.dispatcher = dispatcher ?? state.dispatcher;

  if (state.mode === 'navigate') throw new TypeError('Request constructor: invalid request mode navigate.');
  if (state.mode === 'no-cors' && !['GET', 'HEAD', 'POST'].includes(state.method)) {
    throw new TypeError(`'${state.method} is unsupported in no-cors mode.`);
  }
  if (state.cache === 'only-if-cached' && state.mode !== 'same-origin') {
    throw new TypeError("'only-if-cached' can be set only with 'same-origin' mode");
  }
}

let peek: (value: object) => RequestState | undefined;

/** What `new Request(input, init)` holds; `fetch` needs no more than this. */
export function buildRequest(input: unknown, givenInit: unknown): RequestState {
  const earlier = typeof input === 'object' && input !== null ? peek(input) : undefined;
  const state = earlier?.copy() ?? new RequestState(parseUrl(`${input}`));
  if (state.url.username !== '' || state.url.password !== '') {
    throw new TypeError(`Request cannot be constructed from a URL that includes credentials: ${input}`);
  }
  const init = toDictionary(givenInit as Record<string, unknown>, 'init');
  if (givenInit != null) applyInit(state, init);

  const given = init.body;
  if (given == null && state.body === null) return state;
  if (state.method === 'GET' || state.method === 'HEAD')
    throw new TypeError('Request with GET/HEAD method cannot have body.');
  if (given == null) {
    if (state.body!.isUnusable)
      throw new TypeError('Cannot construct a Request with a Request object that has already been used.');
    state.body = state.body!.transfer();
    return state;
  }
  state.body = extractBody(given, state.headers);
  if (state.body.known === undefined) {
    if (state.keepalive) throw new TypeError('keepalive');
    if (init.duplex === undefined) throw new TypeError('RequestInit: duplex option is required when sending a body.');
  }
  return state;
}

const SHOWN = [
  'method',
  'url',
  'headers',
  'destination',
  'referrer',
  'referrerPolicy',
  'mode',
  'credentials',
  'cache',
  'redirect',
  'integrity',
  'keepalive',
  'isReloadNavigation',
  'isHistoryNavigation',
  'signal',
];

export interface Request extends BodyMethods {}

export class Request {
  readonly #state: RequestState;
  #headers: Headers | undefined;
  #signal: aborts.AbortSignal | undefined;

  static {
    peek = (value) => (#state in value ? value.#state : undefined);
    defineBodyMethods(Request.prototype, (request) => request.#state);
  }

  constructor(input: unknown, init: unknown = undefined) {
    requireArguments(arguments.length, 1, 'Request constructor');
    this.#state = input instanceof RequestState ? input : buildRequest(input, init);
  }

  get method(): string {
    return this.#state.method;
  }

  get url(): string {
    return this.#state.url.href;
  }

  get headers(): Headers {
    return (this.#headers ??= new Headers(this.#state.headers));
  }

  get signal(): aborts.AbortSignal {
    const followed = this.#state.signal;
    return (this.#signal ??= followed ? aborts.AbortSignal.any([followed]) : aborts.createAbortSignal());
  }

  get destination(): string {
    return '';
  }

  get referrer(): string {
    return this.#state.referrer;
  }

  get referrerPolicy(): string {
    return this.#state.referrerPolicy;
  }

  get mode(): string {
    return this.#state.mode;
  }

  get credentials(): string {
    return this.#state.credentials;
  }

  get cache(): string {
    return this.#state.cache;
  }

  get redirect(): string {
    return this.#state.redirect;
  }

  get integrity(): string {
    return this.#state.integrity;
  }

  get keepalive(): boolean {
    return this.#state.keepalive;
  }

  get isReloadNavigation(): boolean {
    return false;
  }

  get isHistoryNavigation(): boolean {
    return false;
  }

  get duplex(): string {
    return 'half';
  }

  clone(): Request {
    const { body } = this.#state;
    if (body?.isUnusable) throw new TypeError('unusable');
    return new Request(Object.assign(this.#state.copy(), { body: body?.clone() ?? null }));
  }

  [kInspect](depth: number, options: InspectionOptions): unknown {
    return inspectAs(this, Object.fromEntries(SHOWN.map((name) => [name, Reflect.get(this, name)])), depth, options);
  }
}

defineInterface(Request);
defineCloning(Request);
