// What `res` has beyond node:http's ServerResponse.

import * as native from 'binding:web';
import { Buffer } from '../internal/buffer/buffer.ts';
import { invalidArgType, invalidArgValue, invalidState } from '../internal/errors/common.ts';
import type { FieldValue } from '../internal/http/fields.ts';
import { ServerResponse } from '../internal/http/response.ts';
import { STATUS_CODES } from '../internal/http/status-codes.ts';
import { basename } from '../internal/path/posix.ts';
import { validateInteger } from '../internal/validators.ts';
import type { Application } from './application.ts';
import { type CookieOptions, formatCookie, sign } from './cookies.ts';
import { httpError } from './errors.ts';
import defer * as sending from './files/send-file.ts';
import { type Handler, type Next, forwardRejection, kClaimed, kStatic } from './handler.ts';
import { CONTENT_LENGTH, CONTENT_TYPE, ETAG, addVary, dropContent, headerOn, putHeader } from './headers.ts';
import { BINARY, mediaTypeOf, toMediaType, withCharset } from './media-types.ts';
import { type Request, secretsOf } from './request.ts';
import { type Settings, kSettings } from './settings.ts';
import { escapeHtml, escapeUrl } from './text.ts';
import defer * as bigPipe from './views/big-pipe.ts';

export type Locals = Record<string, unknown>;
export type Rendered = (error: unknown, html?: string) => void;

const HTML = 'text/html; charset=utf-8';
const JSON_TYPE = 'application/json; charset=utf-8';
const kLocals = Symbol('locals');
const measured = new Float64Array(new ArrayBuffer(8));

/** Sends a whole body with its length and tag, or 304 if the client has it. */
function finish(res: Response, body: string | Uint8Array): void {
  const { etag } = res[kSettings].digest;
  if (etag === false || headerOn(res, ETAG) !== undefined) {
    putHeader(res, CONTENT_LENGTH, Buffer.byteLength(body));
  } else if (typeof etag === 'function') {
    const bytes = Buffer.from(body as string);
    const tag = etag(bytes);
    putHeader(res, CONTENT_LENGTH, bytes.length);
    if (tag) res.setHeader('ETag', tag);
  } else {
    const tag = native.entityTag(body, etag === 'weak', measured);
    putHeader(res, CONTENT_LENGTH, measured[0]);
    putHeader(res, ETAG, tag);
  }
  if (res.req.fresh) res.statusCode = 304;
  const status = res.statusCode;
  if (status === 204 || status === 304) dropContent(res);
  else if (status === 205) putHeader(res, CONTENT_LENGTH, 0);
  else if (res.req.method !== 'HEAD') return void res.end(body);
  res.end();
}

function stringify(res: Response, value: unknown): string | undefined {
  const settings = res[kSettings];
  if (settings.digest.hasPlainJson) return JSON.stringify(value);
  const { 'json replacer': replacer, 'json spaces': spaces, 'json escape': escapes } = settings.values;
  const text: string | undefined = JSON.stringify(value, replacer as null, spaces as number);
  return escapes ? text?.replace(/[<>&]/g, (character) => `\\u00${character.charCodeAt(0).toString(16)}`) : text;
}

export class Response extends ServerResponse {
  declare app: Application;
  declare [kSettings]: Settings;
  declare req: Request;
  declare [kLocals]: Locals | undefined;
  declare [kClaimed]: boolean | undefined;
  declare [kStatic]: boolean | undefined;
  /** Added by compression, to send what it holds. */
  declare flush: (() => void) | undefined;

  get locals(): Locals {
    return (this[kLocals] ??= Object.create(null) as Locals);
  }

  set locals(locals: Locals) {
    this[kLocals] = locals;
  }

  status(code: number): this {
    validateInteger(code, 'code', 100, 999);
    this.statusCode = code;
    return this;
  }

  sendStatus(code: number): this {
    return this.status(code)
      .type('text/plain')
      .send(STATUS_CODES[code] ?? String(code));
  }

  get(name: string): FieldValue | undefined {
    return this.getHeader(name);
  }

  set(name: string | Record<string, unknown>, value?: unknown): this {
    if (typeof name === 'object') {
      for (const [each, its] of Object.entries(name)) this.set(each, its);
      return this;
    }
    if (name.length !== 12 || name.toLowerCase() !== 'content-type')
      return this.setHeader(name, Array.isArray(value) ? value.map(String) : String(value));
    if (Array.isArray(value)) throw invalidArgType('Content-Type', 'string', value);
    return this.setHeader(name, withCharset(toMediaType(String(value)) ?? BINARY));
  }

  header(name: string | Record<string, unknown>, value?: unknown): this {
    return this.set(name, value);
  }

  append(name: string, value: unknown): this {
    const earlier = this.getHeader(name);
    return this.set(name, earlier === undefined ? value : [earlier, value].flat());
  }

  type(type: string): this {
    return this.set('Content-Type', type);
  }

  contentType(type: string): this {
    return this.type(type);
  }

  vary(fields: string | string[]): this {
    addVary(this, fields);
    return this;
  }

  links(links: Record<string, string | string[]>): this {
    const added = Object.entries(links).flatMap(([relation, urls]) =>
      [urls].flat().map((url) => `<${escapeUrl(url)}>; rel="${relation}"`),
    );
    return this.set('Link', [this.getHeader('link') ?? [], added].flat().join(', '));
  }

  location(url: unknown): this {
    return this.setHeader('Location', escapeUrl(url));
  }

  send(body?: unknown): this {
    const type = headerOn(this, CONTENT_TYPE);
    if (typeof body === 'string') {
      if (type === undefined) putHeader(this, CONTENT_TYPE, HTML);
      else if (type !== JSON_TYPE && typeof type === 'string' && !type.endsWith('; charset=utf-8')) {
        this.setHeader('Content-Type', `${type.replace(/;\s*charset=[^;]*/i, '')}; charset=utf-8`);
      }
      finish(this, body);
    } else if (ArrayBuffer.isView(body)) {
      if (type === undefined) putHeader(this, CONTENT_TYPE, BINARY);
      finish(this, body instanceof Uint8Array ? body : new Uint8Array(body.buffer, body.byteOffset, body.byteLength));
    } else if (body === undefined) {
      this.end();
    } else if (body === null) {
      finish(this, '');
    } else {
      return this.json(body);
    }
    return this;
  }

  json(value?: unknown): this {
    const text = stringify(this, value);
    const isPlain = headerOn(this, CONTENT_TYPE) === undefined;
    if (isPlain) putHeader(this, CONTENT_TYPE, JSON_TYPE);
    // Middleware wraps `send` to see every body.
    if (isPlain && this.send === plainSend && text !== undefined) finish(this, text);
    else this.send(text);
    return this;
  }

  jsonp(value?: unknown): this {
    const [name] = [(this.req.query as Locals)[this[kSettings].values['jsonp callback name'] as string]].flat();
    this.setHeader('X-Content-Type-Options', 'nosniff');
    const callback = typeof name === 'string' ? name.replace(/[^\w$.[\]]/g, '') : '';
    if (callback === '') return this.json(value);
    // The comment keeps the client's text from being the first bytes, by which plug-ins guess a type.
    return this.type('js').send(
      `/**/ typeof ${callback} === 'function' && ${callback}(${stringify(this, value) ?? ''});`,
    );
  }

  format(choices: Record<string, Handler>): this {
    const { req } = this;
    const next = req.next!;
    const offers = Object.keys(choices).filter((offer) => offer !== 'default');
    const best = offers.length > 0 && (req.accepts(offers) as string | false);
    this.vary('Accept');
    if (best) this.type(best);
    const choice = choices[best || 'default'];
    if (choice) forwardRejection(choice(req, this, next), next);
    else next(httpError(406, undefined, { types: offers.map(toMediaType) }));
    return this;
  }

  redirect(statusOrUrl: unknown, url?: unknown): void {
    const [status, target] = typeof statusOrUrl === 'number' ? [statusOrUrl, url] : [302, statusOrUrl];
    if (!target || typeof url === 'number') throw invalidArgValue('url', url, 'must be given, after any status');
    const note = `${STATUS_CODES[status]}. Redirecting to ${escapeUrl(target)}`;
    const form = this.req.accepts('text/plain', 'text/html') as string | false;
    const body = form === 'text/html' ? `<p>${escapeHtml(note)}</p>` : form ? note : '';
    this.status(status).location(target).vary('Accept');
    if (form) this.type(form);
    this.setHeader('Content-Length', body.length).end(this.req.method === 'HEAD' ? '' : body);
  }

  cookie(name: string, value: unknown, options: CookieOptions = {}): this {
    let text = typeof value === 'object' ? `j:${JSON.stringify(value)}` : String(value);
    if (options.signed) {
      const secrets = secretsOf(this.req);
      if (secrets.length === 0) throw invalidState("a signed cookie needs app.set('cookie secret', secret)");
      text = sign(text, secrets);
    }
    return this.append('Set-Cookie', formatCookie(name, text, options));
  }

  clearCookie(name: string, options?: CookieOptions): this {
    return this.cookie(name, '', { ...options, signed: false, maxAge: undefined, expires: new Date(0) });
  }

  attachment(fileName?: string): this {
    if (!fileName) return this.setHeader('Content-Disposition', 'attachment');
    return this.type(mediaTypeOf(fileName) ?? BINARY).setHeader(
      'Content-Disposition',
      native.attachment(basename(fileName)),
    );
  }

  sendFile(path: unknown, options?: sending.SendFileOptions | Next, done?: Next): void {
    if (typeof options === 'function') sending.sendFile(this, path, {}, options);
    else sending.sendFile(this, path, options ?? {}, done);
  }

  download(path: unknown, ...rest: unknown[]): void {
    const find = (type: string) => rest.find((item) => typeof item === type && item !== null);
    sending.download(
      this,
      path,
      find('string') as string,
      (find('object') ?? {}) as sending.SendFileOptions,
      find('function') as Next,
    );
  }

  render(view: string, locals?: Locals | Rendered, done?: Rendered): void {
    if (typeof locals === 'function') [locals, done] = [undefined, locals];
    const next = this.req.next!;
    this[kClaimed] = true;
    this.app.render(
      view,
      { ...this[kLocals], ...locals },
      done ?? ((error, html) => (error ? next(error) : this.send(html))),
    );
  }

  /** Sends `view` at once, and then each pagelet when its data is there. */
  bigPipe(view: string, pagelets: bigPipe.Pagelets, locals?: Locals): Promise<void> {
    this[kClaimed] = true;
    return bigPipe.streamPage(this, view, pagelets, { ...this[kLocals], ...locals }).catch(this.req.next);
  }
}

const plainSend = Response.prototype.send;
