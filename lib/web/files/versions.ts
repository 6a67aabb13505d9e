// The file behind a path as it is now. Small files are kept in memory for as long as they stay unchanged.

import * as native from 'binding:web';
import { type Buffer, FastBuffer } from '../../internal/buffer/buffer.ts';
import { BINARY, mediaTypeOf, withCharset } from '../media-types.ts';

export class FileVersion {
  readonly size: number;
  readonly modified: number;
  readonly lastModified: string;
  readonly tag: string;
  /** The content coding, if this is a precompressed sibling. */
  readonly coding: string | undefined;
  readonly hasSiblings: boolean;
  /** A file has either this... */
  readonly contents: Buffer | undefined;
  /** ...or this, which whoever asked must close. */
  readonly fd: number | undefined;
  #typedAs = '';
  #type = BINARY;

  constructor([, size, modified, tag, coding, hasSiblings, contents, fd]: native.Found) {
    this.size = size;
    this.modified = modified;
    this.lastModified = new Date(modified).toUTCString();
    this.tag = tag;
    this.coding = coding;
    this.hasSiblings = hasSiblings;
    this.contents = contents && new FastBuffer(contents);
    this.fd = fd;
  }

  /** Links can give one file several names. */
  typeAs(name: string): string {
    if (name !== this.#typedAs) this.#type = withCharset((/\.[^./]+$/.test(name) && mediaTypeOf(name)) || BINARY);
    this.#typedAs = name;
    return this.#type;
  }
}

export type Finding = FileVersion | 'folder' | 'missing';

const MISSING = 0;
const FOLDER = -2;
const MOST_BYTES_HELD = 32 << 20;
/** What an entry takes beside its contents, roughly. */
const OVERHEAD = 1024;

/** The oldest goes first. */
const held = new Map<number, FileVersion>();
let bytesHeld = 0;

function hold(version: number, file: FileVersion): void {
  if (version === 0 || file.contents === undefined || held.has(version)) return;
  held.set(version, file);
  bytesHeld += file.size + OVERHEAD;
  for (const [oldest, { size }] of held) {
    if (bytesHeld <= MOST_BYTES_HELD) break;
    held.delete(oldest);
    bytesHeld -= size + OVERHEAD;
  }
}

export interface Place {
  root: string;
  /** No link may lead out of `root`. */
  isConfined: boolean;
  /** The request's Accept-Encoding, if a precompressed sibling will do. */
  codings: string | undefined;
}

/** Calls `done` at once if the answer is in memory. */
export function findFile(
  { root, isConfined, codings }: Place,
  relative: string,
  done: (error: Error | null, found?: Finding) => void,
): void {
  const version = native.currentVersion(root, relative, codings);
  const known = version === MISSING ? 'missing' : version === FOLDER ? 'folder' : held.get(version);
  if (known !== undefined) return done(null, known);
  const onOpened = (error: Error | null, outcome: [boolean, native.Found | undefined]) => {
    if (error !== null) return done(error);
    const [isFolder, found] = outcome;
    if (found === undefined) return done(null, isFolder ? 'folder' : 'missing');
    const file = new FileVersion(found);
    hold(found[0], file);
    done(null, file);
  };
  native.openVersion(onOpened, root, relative, codings, isConfined);
}
