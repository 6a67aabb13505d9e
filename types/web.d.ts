// Types for `rondo:web`. They build on @types/node.

declare module 'rondo:web' {
  import type { EventEmitter } from 'node:events';
  import type { IncomingMessage, Server, ServerResponse } from 'node:http';

  function web(): web.Application;

  namespace web {
    type Next = (errorOrSignal?: unknown) => void;
    type Params = Record<string, string | string[]>;
    type Handler<P = Params> = (req: Request<P>, res: Response, next: Next) => unknown;
    /** Annotate such a function with this type, since TypeScript cannot tell it from a `Handler`. */
    type ErrorHandler = (error: HttpError, req: Request, res: Response, next: Next) => unknown;
    type Path = string | RegExp | (string | RegExp)[];
    /** Bytes, or text such as `'100kb'`. */
    type Size = number | string;
    /** Milliseconds, or text such as `'2h'`. */
    type Duration = number | string;
    type Locals = Record<string, unknown>;
    type Rendered = (error: Error | null, html: string) => void;

    type Delimiter = '/' | '.' | '-' | '{' | '}' | ':' | '*';
    type NameAt<Text, Name extends string = ''> = Text extends `${infer First}${infer Rest}`
      ? First extends Delimiter
        ? Name
        : NameAt<Rest, `${Name}${First}`>
      : Name;
    type NamesAfter<Sigil extends string, Text> = Text extends `${string}${Sigil}${infer Rest}`
      ? NameAt<Rest> | NamesAfter<Sigil, Rest>
      : never;
    type Placeholders<Text> = Record<NamesAfter<':', Text>, string> & Record<NamesAfter<'*', Text>, string[]>;
    /** The parameters of a path such as `'/users/:id{/*rest}'`. */
    type ParamsOf<P> = string extends P
      ? Params
      : P extends `${infer Before}{${infer Optional}}${infer After}`
        ? Placeholders<Before> & Partial<Placeholders<Optional>> & ParamsOf<After>
        : P extends string
          ? Placeholders<P>
          : Params;

    interface HttpError extends Error {
      status?: number;
      /** Whether the client may see the message. */
      expose?: boolean;
      /** Such as `entity.too.large`. */
      type?: string;
      limit?: number;
      headers?: Record<string, string>;
    }

    interface UploadedFile {
      fieldname: string;
      /** The client's text. Never use it as a path. */
      originalname: string;
      encoding: string;
      mimetype: string;
      destination: string;
      filename: string;
      path: string;
      size: number;
    }

    interface Negotiator {
      (): string[];
      <Offer extends string>(...offers: (Offer | Offer[])[]): Offer | false;
    }

    interface Request<P = Params> extends IncomingMessage {
      app: Application;
      res: Response;
      method: string;
      url: string;
      baseUrl: string;
      originalUrl: string;
      path: string;
      params: P;
      route?: { path: Path; methods: Record<string, boolean> };
      query: Record<string, unknown>;
      cookies: Record<string, unknown>;
      /** A forged cookie is `false`. */
      signedCookies: Record<string, unknown>;
      body: unknown;
      files?: UploadedFile[];
      file?: UploadedFile;
      /** Set by `web.session()`. */
      session: Session & Partial<SessionData>;
      sessionID: string;
      ip: string | undefined;
      readonly ips: string[];
      readonly host: string | undefined;
      readonly hostname: string | undefined;
      readonly subdomains: string[];
      readonly protocol: string;
      readonly secure: boolean;
      readonly fresh: boolean;
      readonly stale: boolean;
      readonly xhr: boolean;
      get(name: string): string | undefined;
      header(name: string): string | undefined;
      accepts: Negotiator;
      acceptsCharsets: Negotiator;
      acceptsEncodings: Negotiator;
      acceptsLanguages: Negotiator;
      is(...types: (string | string[])[]): string | false | null;
      range(
        size: number,
        options?: { combine?: boolean },
      ): ({ start: number; end: number }[] & { type: string }) | -1 | -2 | undefined;
    }

    interface CookieOptions {
      /** In milliseconds. */
      maxAge?: number;
      expires?: Date;
      path?: string;
      domain?: string;
      httpOnly?: boolean;
      secure?: boolean;
      partitioned?: boolean;
      priority?: 'low' | 'medium' | 'high';
      sameSite?: boolean | 'lax' | 'strict' | 'none';
      signed?: boolean;
      encode?: (value: string) => string;
    }

    interface FileOptions {
      acceptRanges?: boolean;
      cacheControl?: boolean;
      dotfiles?: 'allow' | 'deny' | 'ignore';
      etag?: boolean;
      extensions?: string | string[] | false;
      immutable?: boolean;
      index?: string | string[] | false;
      lastModified?: boolean;
      maxAge?: Duration;
      precompressed?: boolean;
    }

    interface SendFileOptions extends FileOptions {
      root?: string | URL;
      headers?: Record<string, string | string[]>;
    }

    interface StaticOptions extends FileOptions {
      fallthrough?: boolean;
      redirect?: boolean;
      setHeaders?: (res: Response, path: string, stats: { size: number; mtime: Date; mtimeMs: number }) => void;
    }

    type PageletData = object | PromiseLike<object> | (() => object | PromiseLike<object>);

    interface Pagelet {
      view?: string;
      data?: PageletData;
      /** HTML for when the data or the view fails. */
      fallback?: string;
      timeout?: Duration;
    }

    type HeaderValue = string | number | string[];

    interface Response extends ServerResponse {
      app: Application;
      req: Request;
      locals: Locals;
      status(code: number): this;
      sendStatus(code: number): this;
      get(name: string): HeaderValue | undefined;
      set(name: string, value: HeaderValue): this;
      set(headers: Record<string, HeaderValue>): this;
      header: this['set'];
      append(name: string, value: HeaderValue): this;
      type(type: string): this;
      contentType(type: string): this;
      vary(fields: string | string[]): this;
      links(links: Record<string, string | string[]>): this;
      location(url: string | URL): this;
      send(body?: unknown): this;
      json(value?: unknown): this;
      jsonp(value?: unknown): this;
      format(choices: Record<string, Handler>): this;
      redirect(url: string | URL): void;
      redirect(status: number, url: string | URL): void;
      cookie(name: string, value: unknown, options?: CookieOptions): this;
      clearCookie(name: string, options?: CookieOptions): this;
      attachment(fileName?: string): this;
      sendFile(path: string | URL, options?: SendFileOptions | Next, done?: Next): void;
      download(
        path: string | URL,
        fileName?: string | SendFileOptions | Next,
        options?: SendFileOptions | Next,
        done?: Next,
      ): void;
      render(view: string, locals?: object | Rendered, done?: Rendered): void;
      bigPipe(
        view: string,
        pagelets: Record<string, Pagelet | PromiseLike<object> | (() => unknown)>,
        locals?: object,
      ): Promise<void>;
    }

    type Verb =
      | 'all'
      | 'acl'
      | 'bind'
      | 'checkout'
      | 'connect'
      | 'copy'
      | 'delete'
      | 'get'
      | 'head'
      | 'link'
      | 'lock'
      | 'm-search'
      | 'merge'
      | 'mkactivity'
      | 'mkcalendar'
      | 'mkcol'
      | 'move'
      | 'notify'
      | 'options'
      | 'patch'
      | 'post'
      | 'propfind'
      | 'proppatch'
      | 'purge'
      | 'put'
      | 'query'
      | 'rebind'
      | 'report'
      | 'search'
      | 'source'
      | 'subscribe'
      | 'trace'
      | 'unbind'
      | 'unlink'
      | 'unlock'
      | 'unsubscribe';

    type Handlers<P = Params> = (Handler<P> | Handler<P>[])[];
    type AnyHandlers = (Handler | ErrorHandler | (Handler | ErrorHandler)[])[];

    interface AddRoute<Self> {
      <P extends Path>(path: P, ...handlers: Handlers<ParamsOf<P>>): Self;
      (path: Path, ...handlers: AnyHandlers): Self;
    }

    type Route<P = Params> = { [Name in Verb]: (...handlers: Handlers<P>) => Route<P> };

    type Resource = Partial<
      Record<'index' | 'new' | 'create' | 'show' | 'edit' | 'update' | 'patch' | 'destroy', Handler | Handler[]>
    > & {
      /** The name of an item's parameter; `id` by default. */
      param?: string;
    };

    type Routing<Self> = Record<Verb, AddRoute<Self>> & {
      use(...handlers: Handlers): Self;
      use(path: Path, ...handlers: Handlers): Self;
      use(...handlers: AnyHandlers): Self;
      use(path: Path, ...handlers: AnyHandlers): Self;
      route<P extends Path>(path: P): Route<ParamsOf<P>>;
      param(
        name: string,
        callback: (req: Request, res: Response, next: Next, value: string, name: string) => unknown,
      ): Self;
      resource(path: string, ...rest: [...middleware: Handler[], resource: Resource]): Self;
    };

    interface Router extends Routing<Router> {
      (req: Request, res: Response, next: Next): void;
    }

    interface Application extends Routing<Application>, EventEmitter {
      (req: IncomingMessage, res: ServerResponse, next?: Next): void;
      locals: Locals;
      mountpath: Path;
      readonly router: Router;
      request: Request;
      response: Response;
      settings: Record<string, unknown>;
      get: AddRoute<Application> & ((setting: string) => unknown);
      set(setting: string, value: unknown): this;
      enable(setting: string): this;
      disable(setting: string): this;
      enabled(setting: string): boolean;
      disabled(setting: string): boolean;
      engine(
        extension: string,
        engine: (path: string, locals: Locals, done: (error: unknown, html?: string) => void) => void,
      ): this;
      render(view: string, locals: object | Rendered, done?: Rendered): void;
      path(): string;
      listen: Server['listen'];
    }

    /** Add an application's own keys by declaration merging. */
    interface SessionData {
      [key: string]: unknown;
    }

    interface SessionAction {
      (): Promise<void>;
      (done: (error?: unknown) => void): void;
    }

    interface Session {
      readonly id: string;
      cookie: { maxAge: number | null; expires: Date | null; originalMaxAge: number | null };
      regenerate: SessionAction;
      destroy: SessionAction;
      reload: SessionAction;
      save: SessionAction;
      touch(): this;
    }

    /** express-session's interface. */
    interface SessionStore {
      get(id: string, done: (error: unknown, session?: object | null) => void): unknown;
      set(id: string, session: never, done: (error?: unknown) => void): unknown;
      destroy(id: string, done: (error?: unknown) => void): unknown;
      touch?(id: string, session: never, done: (error?: unknown) => void): unknown;
    }

    interface SessionOptions {
      name?: string;
      secret?: string | Uint8Array | (string | Uint8Array)[];
      cookie?: Omit<CookieOptions, 'secure' | 'maxAge' | 'expires' | 'signed'> & {
        secure?: boolean | 'auto';
        maxAge?: Duration | null;
      };
      idleTimeout?: Duration;
      rolling?: boolean;
      saveUninitialized?: boolean;
      genid?: (req: Request) => string;
      file?: string | URL;
      store?: SessionStore;
      csrf?: boolean | { trustedOrigins?: string[]; except?: (req: Request) => boolean };
    }

    interface IntakeOptions {
      type?: string | string[] | ((req: Request) => unknown);
      limit?: Size;
      inflate?: boolean;
    }

    interface BodyOptions extends IntakeOptions {
      defaultCharset?: string;
      verify?: (req: Request, res: Response, bytes: Buffer, charset: string) => void;
    }

    interface MultipartOptions extends IntakeOptions {
      dest?: string | URL;
      limits?: { fileSize?: Size; files?: number; fields?: number; fieldSize?: Size };
    }

    function Router(options?: { caseSensitive?: boolean; strict?: boolean; mergeParams?: boolean }): Router;
    function routes(folder: string | URL): Router;
    function controllers(folder: string | URL, options?: { home?: string }): Router;
    function json(
      options?: BodyOptions & { strict?: boolean; reviver?: (key: string, value: unknown) => unknown },
    ): Handler;
    function urlencoded(
      options?: BodyOptions & { extended?: boolean; parameterLimit?: number; depth?: number },
    ): Handler;
    function xml(options?: BodyOptions & { depth?: number }): Handler;
    function text(options?: BodyOptions): Handler;
    function raw(options?: BodyOptions): Handler;
    function multipart(options?: MultipartOptions): Handler;
    function compress(options?: {
      threshold?: Size;
      level?: number;
      filter?: (req: Request, res: Response) => boolean;
    }): Handler;
    function httpError(status: number, message?: string, details?: object): HttpError;
    const session: ((options?: SessionOptions) => Handler) & { Store: typeof EventEmitter };
  }

  namespace web {
    // A reserved word can be exported, but not declared.
    function serveStatic(root: string | URL, options?: StaticOptions): Handler;
    export { serveStatic as static };
  }

  export = web;
}
