// Each operation takes its callback first. Without one it blocks and returns its result.

type Done<T> = ((error: Error | null, value: T) => void) | undefined;
type Path = string | Uint8Array;
/** Negative for the file's own position. */
type Position = number | bigint;
/** A string if `asText` was set. */
export type Contents = string | ArrayBuffer;
/** The names joined by `/`, and a character for each one's type. */
export type Listing = [names: Contents, kinds: string];
/** Valid until the next call. Its second half holds the same numbers as 64-bit integers. */
export type Numbers = Float64Array;

/** How many asynchronous operations have yet to call back. */
export function countRequests(): number;

export function closeDirectory(id: number): void;
export function list(done: Done<Listing>, path: Path, asText: boolean): Listing;
export function listTree(
  done: Done<[relative: Contents, Listing][]>,
  root: Path,
  asText: boolean,
): [Contents, Listing][];
export function openDirectory(done: Done<number>, path: Path): number;
export function readDirectory(done: Done<Listing>, id: number, most: number, asText: boolean): Listing;

export function close(done: Done<void>, fd: number): void;
export function fchmod(done: Done<void>, fd: number, mode: number): void;
export function fchown(done: Done<void>, fd: number, user: number, group: number): void;
export function flush(done: Done<void>, fd: number, withMetadata: boolean): void;
export function ftruncate(done: Done<void>, fd: number, length: number): void;
export function futimes(done: Done<void>, fd: number, accessed: number, modified: number): void;
export function open(done: Done<number>, path: Path, flags: number, mode: number): number;
export function read(
  done: Done<number>,
  fd: number,
  buffer: ArrayBufferView,
  offset: number,
  length: number,
  position: Position,
): number;
export function readv(done: Done<number>, fd: number, buffers: ArrayBufferView[], position: Position): number;
export function write(
  done: Done<number>,
  fd: number,
  data: string | ArrayBufferView,
  offset: number,
  length: number,
  position: Position,
): number;
export function writev(done: Done<number>, fd: number, buffers: ArrayBufferView[], position: Position): number;

export function access(done: Done<void>, path: Path, wanted: number): void;
export function chmod(done: Done<void>, path: Path, mode: number): void;
export function chown(done: Done<void>, path: Path, user: number, group: number, follow: boolean): void;
export function copyFile(done: Done<void>, from: Path, to: Path, exclusive: boolean, mustShare: boolean): void;
export function exists(path: Path): boolean;
export function link(done: Done<void>, from: Path, to: Path): void;
export function mkdtemp(done: Done<Contents>, prefix: Path, asText: boolean): Contents;
export function mkstemp(done: Done<[Contents, number]>, prefix: Path, asText: boolean): [Contents, number];
export function readlink(done: Done<Contents>, path: Path, asText: boolean): Contents;
export function rename(done: Done<void>, from: Path, to: Path): void;
export function rmdir(done: Done<void>, path: Path): void;
export function symlink(done: Done<void>, target: Path, path: Path): void;
export function truncate(done: Done<void>, path: Path, length: number): void;
export function unlink(done: Done<void>, path: Path): void;
export function utimes(done: Done<void>, path: Path, accessed: number, modified: number, follow: boolean): void;

export function fstat(done: Done<Numbers>, fd: number): Numbers;
export function stat(
  done: Done<Numbers | undefined>,
  path: Path,
  follow: boolean,
  mustExist: boolean,
): Numbers | undefined;
export function statfs(done: Done<Numbers>, path: Path): Numbers;

/** Makes `to` and copies the regular files. Gives the other names; if there are any, `mode` is yet to be set. */
export function copyFolder(done: Done<Contents[]>, from: Path, to: Path, mode: number): Contents[];
export function mkdir(
  done: Done<string | undefined>,
  path: Path,
  mode: number,
  withParents: boolean,
): string | undefined;
export function realpath(done: Done<Contents>, path: Path, asText: boolean, nameCulprit: boolean): Contents;
export function removeTree(done: Done<void>, path: Path, retries: number, delay: number): void;

export function readFile(done: Done<Contents>, file: Path | number, flags: number, asText: boolean): Contents;
/** A blocking `readFile` of bytes. What fits in `tray` goes there, with its length for a result. */
export function readToTray(file: Path | number, flags: number, tray: Uint8Array): number | ArrayBuffer;
export function writeFile(
  done: Done<void>,
  file: Path | number,
  data: string | ArrayBufferView,
  flags: number,
  mode: number,
): void;

/** An empty name is the watched file itself. */
export type OnChange = (watch: number, name: ArrayBuffer, isEdit: boolean, isDirectory: boolean) => void;
/** Paths that lead to the same file give the same number. `onChange` hears of all watches. */
export function watch(path: Path, onChange: OnChange): number;
export function unwatch(watch: number): void;
export function keepWatching(keepsLoopAlive: boolean): void;

/** How many bytes a local, regular file has from `position` on; 0 for any other. */
export function bytesLeft(fd: number, position: Position): number;
/** Sends `head` and up to `length` cached bytes, and gives their count. If that is 0, nothing went and `done` is never called. */
export function relay(
  done: Done<void>,
  connection: number,
  head: string,
  fd: number,
  position: Position,
  length: number,
  isChunked: boolean,
): number;
