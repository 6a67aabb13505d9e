import { defineCloning } from '../../internal/serialize.ts';
import { rawFieldsOf } from '../../internal/http/head.ts';
import { kInspect } from '../../internal/symbols.ts';
import type { URL } from '../url.ts';
import { defineInterface, inspectAs, type InspectionOptions, toDictionary } from '../webidl.ts';
import { Body, type BodyMethods, defineBodyMethods, extractBody } from './body.ts';
import { requireArguments, toByteString } from './conversions.ts';
import { HeaderList, Headers, toHeaderList } from './headers.ts';
import { parseUrl } from './request.ts';

export const isRedirect = (status: number) => status >= 301 && status <= 308 && (status <= 303 || status >= 307);
export const hasNoBody = (status: number) => status === 204 || status === 304 || status === 205 || status === 101;

export class ResponseState {
  status: number;
  statusText: string;
  body: Body | null = null;
  type = 'default';
  url: URL | undefined = undefined;
  redirected = false;
  isImmutable = false;
  /** A received head stays text until its fields are asked for. */
  private fields: HeaderList | string;

  constructor(status: number, statusText: string, fields: HeaderList | string) {
    this.status = status;
    this.statusText = statusText;
    this.fields = fields;
  }

  get headers(): HeaderList {
    if (typeof this.fields === 'string')
      this.fields = HeaderList.from(rawFieldsOf(this.fields, this.statusText.length));
    return this.fields;
  }

  /** The value of a field that is mostly absent. `mention` finds its name in a head. */
  peek(lower: string, mention: RegExp): string | undefined {
    return typeof this.fields === 'string' && !mention.test(this.fields) ? undefined : this.headers.get(lower);
  }

  clone(): ResponseState {
    const copied = { fields: this.headers.copy(), body: this.body?.clone() ?? null };
    return Object.assign(new ResponseState(0, '', ''), this, copied);
  }
}

function fromInit(init: unknown, hasBody: boolean): ResponseState {
  const {
    status: givenStatus = 200,
    statusText: text = '',
    headers,
  } = toDictionary(init as Record<string, unknown>, 'init');
  const status = +(givenStatus as number) & 0xffff;
  const statusText = text === '' ? text : toByteString(text);
  const list = headers === undefined ? new HeaderList() : toHeaderList(headers);
  if (status < 200 || status > 599)
    throw new RangeError('init["status"] must be in the range of 200 to 599, inclusive.');
  if (statusText !== '' && /[^\t -~\x80-\xff]/.test(statusText)) throw new TypeError('Invalid statusText');
  if (hasBody && hasNoBody(status)) throw new TypeError(`Response constructor: Invalid response status code ${status}`);
  return new ResponseState(status, statusText, list);
}

const SHOWN = ['status', 'statusText', 'headers', 'body', 'bodyUsed', 'ok', 'redirected', 'type', 'url'];

export interface Response extends BodyMethods {}

export class Response {
  readonly #state: ResponseState;
  #headers: Headers | undefined;

  static {
    defineBodyMethods(Response.prototype, (response) => response.#state);
  }

  constructor(body: unknown = null, init: unknown = undefined) {
    if (body instanceof ResponseState) {
      this.#state = body;
      return;
    }
    const state = (this.#state = fromInit(init, body !== null));
    if (body !== null) state.body = extractBody(body, state.headers);
  }

  static error(): Response {
    return new Response(
      Object.assign(new ResponseState(0, '', new HeaderList()), { type: 'error', isImmutable: true }),
    );
  }

  static json(data: unknown, init: unknown = undefined): Response {
    requireArguments(arguments.length, 1, 'Response.json');
    const text = JSON.stringify(data);
    if (text === undefined) throw new TypeError('Value is not JSON serializable');
    const state = fromInit(init, true);
    state.body = new Body(text);
    if (!state.headers.fields.has('content-type')) state.headers.append('content-type', 'application/json');
    return new Response(state);
  }

  static redirect(url: unknown, status: unknown = 302): Response {
    requireArguments(arguments.length, 1, 'Response.redirect');
    const headers = HeaderList.from(['location', parseUrl(`${url}`).href]);
    if (!isRedirect(Number(status) & 0xffff)) throw new RangeError(`Invalid status code ${status}`);
    return new Response(Object.assign(new ResponseState(Number(status) & 0xffff, '', headers), { isImmutable: true }));
  }

  get type(): string {
    return this.#state.type;
  }

  get url(): string {
    return this.#state.url?.href.split('#', 1)[0] ?? '';
  }

  get redirected(): boolean {
    return this.#state.redirected;
  }

  get status(): number {
    return this.#state.status;
  }

  get ok(): boolean {
    return this.#state.status >= 200 && this.#state.status < 300;
  }

  get statusText(): string {
    return this.#state.statusText;
  }

  get headers(): Headers {
    return (this.#headers ??= new Headers(this.#state.headers, this.#state.isImmutable));
  }

  clone(): Response {
    if (this.#state.body?.isUnusable) throw new TypeError('Response.clone: Body has already been consumed.');
    return new Response(this.#state.clone());
  }

  [kInspect](depth: number, options: InspectionOptions): unknown {
    return inspectAs(this, Object.fromEntries(SHOWN.map((name) => [name, Reflect.get(this, name)])), depth, options);
  }
}

defineInterface(Response);
defineCloning(Response);
