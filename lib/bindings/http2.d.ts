// See crates/bindings/src/http2/api.rs. A number that is returned is nghttp2's status unless noted.
// `fields` holds names and values by turns; a name that must not be indexed begins with '\x01'.

export type Hook = (
  session: number,
  kind: number,
  stream: number,
  number: number,
  secondNumber: number,
  payload: string | ArrayBuffer | undefined,
) => void;

export function setHook(hook: Hook): void;
export function describeError(status: number): string;
/** The session's id, or 0. */
export function open(handle: number, isServer: boolean, options: Float64Array): number;
export function receive(id: number, bytes: Uint8Array): void;
export function destroy(id: number, code: number, flushed: () => void): boolean;

/** The stream's id. */
export function request(id: number, fields: string[], ends: boolean, hasTrailers: boolean): number;
export function respond(id: number, stream: number, fields: string[], ends: boolean, hasTrailers: boolean): number;
export function inform(id: number, stream: number, fields: string[]): number;
/** The promised stream's id. */
export function push(id: number, stream: number, fields: string[]): number;
export function trailers(id: number, stream: number, fields: string[]): number;
export function write(id: number, stream: number, data: string | Uint8Array): boolean;
export function end(id: number, stream: number, forgoesTrailers: boolean): void;
export function consume(id: number, stream: number, length: number): void;
export function reset(id: number, stream: number, code: number): void;

export function settings(id: number, packed: Uint8Array): number;
export function ping(id: number, payload: ArrayBufferView): number;
export function goaway(id: number, code: number, lastStream: number, data: ArrayBufferView | undefined): number;
export function altsvc(id: number, stream: number, origin: string, value: string): number;
export function origin(id: number, origins: string[]): number;
export function setNextStreamId(id: number, stream: number): number;
export function setWindowSize(id: number, size: number): number;

export function settingsOf(id: number, isLocal: boolean): number[] | undefined;
export function sessionState(id: number): number[] | undefined;
export function streamState(id: number, stream: number): number[] | undefined;
