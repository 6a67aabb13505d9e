// A function with a `done` parameter runs on the thread pool if it is given one, and then returns nothing.

type Bytes = ArrayBufferView | ArrayBufferLike;
export type Done<Value> = (error: Error | null, value: Value) => void;
/** A native object, freed when this is collected. */
export type Handle<Kind extends string> = { readonly kind?: Kind };

/** `undefined` stands for the hash or HMAC that was started last. */
export type DigestState = Handle<'digest'> | undefined;
export function findDigest(name: string): [id: number, name: string, size: number, isExtendable: boolean] | undefined;
export function startHash(id: number): void;
export function startHmac(id: number, key: Bytes): void;
export function absorb(state: DigestState, data: Bytes): void;
export function absorbText(state: DigestState, text: string, encoding: number): void;
/** A negative encoding asks for bytes. */
export function finish(state: DigestState, length: number, encoding: number): string | ArrayBuffer;
export function copyDigestState(state: DigestState): DigestState;
export function hash(id: number, data: string | Bytes, length: number, encoding: number): string | ArrayBuffer;
export function hashLater(
  id: number,
  key: Bytes | undefined,
  data: Bytes,
  length: number,
  done?: Done<ArrayBuffer>,
): ArrayBuffer;

export function randomFill(target: Bytes): void;
export function randomLater(size: number, done: Done<ArrayBuffer>): void;
export function timingSafeEqual(one: Bytes, other: Bytes): boolean;
