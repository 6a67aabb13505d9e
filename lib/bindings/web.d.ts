type Done<T> = (error: Error | null, value: T) => void;

export type Refusal = [status: number, type: string, message: string, limit: number | undefined];
export type Verdict<T> = [refusal: Refusal | undefined, value: T];

/** A byte order mark overrules `charset`, whose default is UTF-8. */
export function decodeText(bytes: Uint8Array, charset: string | undefined): Verdict<string>;
/** Gives JSON. At a `depth` of 0, brackets are part of a name. */
export function parseForm(
  bytes: Uint8Array,
  charset: string | undefined,
  fields: number,
  depth: number,
): Verdict<string>;
/** Gives JSON. */
export function parseXml(bytes: Uint8Array, charset: string | undefined, depth: number): Verdict<string>;
export type FormPart = [name: string, fileName: Text, type: Text, isBase64: boolean, start: number, end: number];
/** A whole multipart body, as `formData()` reads it. */
export function splitFormData(body: Uint8Array, boundary: Uint8Array): Verdict<FormPart[]>;

/** Media type, charset, encoding or language. */
export type Subject = 0 | 1 | 2 | 3;
export function accepted(subject: Subject, header: string): string[];
export function choose(
  subject: Subject,
  header: string,
  offers: string[],
  serverBreaksTies: boolean,
): number | undefined;
export function attachment(fileName: string): string;
export function parameter(header: string, name: string): string | undefined;
export function mediaTypeOf(extension: string): string | undefined;
/** Names and values, in turn. */
export function parseCookies(header: string): string[];
export function parseRanges(
  header: string,
  size: number,
  combine: boolean,
): [code: 0 | -1 | -2, unit: string, ranges: [start: number, end: number][]];
/** Also puts the body's length in bytes into `length`. */
export function entityTag(body: string | Uint8Array, isWeak: boolean, length: Float64Array): string;

type Text = string | undefined;
export function isFresh(tag: Text, modified: Text, noneMatch: Text, modifiedSince: Text): boolean;
export function meetsPreconditions(tag: Text, modified: Text, mustMatch: Text, unmodifiedSince: Text): boolean;
export function allowsRange(tag: Text, modified: Text, ifRange: string): boolean;

/** A status other than 0 refuses the path. */
export function confine(path: string, isUrl: boolean, allowsHidden: boolean): [status: number, relative: string];
/** 0 if missing, -1 if only `openVersion` can tell, -2 for a folder. Without `codings`, siblings are ignored. */
export function currentVersion(root: string, relative: string, codings: Text): number;
/** A version of 0 must not be remembered. A small file comes as its contents, a large one open. */
export type Found = [
  version: number,
  size: number,
  modified: number,
  tag: string,
  coding: Text,
  hasSiblings: boolean,
  contents: ArrayBuffer | undefined,
  fd: number | undefined,
];
export function openVersion(
  done: Done<[isFolder: boolean, file: Found | undefined]>,
  root: string,
  relative: string,
  codings: Text,
  isConfined: boolean,
): void;
/** Gives how many bytes went: 0 if the connection is full, or is no plain socket. */
export function sendFile(
  done: Done<number> | undefined,
  stream: number,
  fd: number,
  position: number,
  length: number,
): number;

export function beginUpload(
  contentType: string,
  folder: string,
  fileSize: number,
  files: number,
  textSize: number,
  fields: number,
  depth: number,
): Verdict<number>;
export type StoredFile = [field: string, name: string, type: Text, encoding: Text, path: string, size: number];
export function feedUpload(
  done: Done<Verdict<[json: string, files: StoredFile[]] | undefined>>,
  upload: number,
  chunks: Uint8Array[],
  isLast: boolean,
): void;
/** By the time of `done`, the files that were not handed over are gone. */
export function endUpload(done: Done<void> | undefined, upload: number): void;

export type Statement = 'load' | 'store' | 'swap' | 'extend' | 'remove' | 'sweep' | 'copyLog' | 'restartLog';
/** The first row, or the count of changed rows. */
export type Row = [number: number, text: Text];
export function openSessions(path: string): number;
/** Without `done` it waits for no lock, and throws ERR_SESSION_STORE_BUSY instead. */
export function querySessions(
  done: Done<Row> | undefined,
  store: number,
  statement: Statement,
  id: string,
  time: number,
  data?: string,
  expected?: string,
): Row;
