// Dirent and readdir.

import * as native from 'binding:fs';
import { Buffer } from '../buffer/buffer.ts';
import defer * as paths from '../path/posix.ts';
import { validateBoolean } from '../validators.ts';
import { type Decoding, type Path, decodeBytes, toDecoding, toOptions, toPath } from './arguments.ts';
import { constants } from './constants.ts';
import { type Done, runAs } from './forms.ts';
import type { AnyStats } from './stats.ts';

const kType = Symbol('type');
const SLASH = 0x2f;

export type Name = string | Buffer;

export class Dirent {
  declare name: Name;
  declare parentPath: Path;
  declare [kType]: number;

  constructor(name: Name, type: number, parentPath: Path) {
    this.name = name;
    this.parentPath = parentPath;
    this[kType] = type;
  }
  isDirectory(): boolean {
    return this[kType] === constants.UV_DIRENT_DIR;
  }
  isFile(): boolean {
    return this[kType] === constants.UV_DIRENT_FILE;
  }
  isBlockDevice(): boolean {
    return this[kType] === constants.UV_DIRENT_BLOCK;
  }
  isCharacterDevice(): boolean {
    return this[kType] === constants.UV_DIRENT_CHAR;
  }
  isSymbolicLink(): boolean {
    return this[kType] === constants.UV_DIRENT_LINK;
  }
  isFIFO(): boolean {
    return this[kType] === constants.UV_DIRENT_FIFO;
  }
  isSocket(): boolean {
    return this[kType] === constants.UV_DIRENT_SOCKET;
  }
}

export function direntTypeOf(stats: AnyStats): number {
  const kinds = [
    'isFile',
    'isDirectory',
    'isSymbolicLink',
    'isFIFO',
    'isSocket',
    'isCharacterDevice',
    'isBlockDevice',
  ] as const;
  return kinds.findIndex((kind) => stats[kind]()) + 1;
}

function namesOf([joined, kinds]: native.Listing, decoding: Decoding): Name[] {
  if (kinds === '') return [];
  if (typeof joined === 'string') return joined.split('/');
  const bytes = Buffer.from(joined);
  let end = -1;
  return Array.from(kinds, () => {
    const start = end + 1;
    end = bytes.indexOf(SLASH, start);
    return decodeBytes(bytes.subarray(start, end < 0 ? undefined : end), decoding);
  });
}

export function direntsOf(listing: native.Listing, decoding: Decoding, folder: Path): Dirent[] {
  return namesOf(listing, decoding).map((name, index) => new Dirent(name, listing[1].charCodeAt(index), folder));
}

export function joinPath(folder: Path, name: Path): Name {
  if (typeof folder === 'string' && typeof name === 'string') return paths.join(folder, name);
  const parts = folder.length === 0 ? [name] : [folder, '/', name];
  return Buffer.concat(parts.map((part) => Buffer.from(part as string)));
}

/** Names are relative to `root`. */
function flatten(
  tree: [native.Contents, native.Listing][],
  root: Path,
  decoding: Decoding,
  withTypes: boolean,
): (Name | Dirent)[] {
  const entriesOf = ([place, listing]: (typeof tree)[number], index: number): (Name | Dirent)[] => {
    const relative = typeof place === 'string' ? place : Buffer.from(place);
    if (withTypes) return direntsOf(listing, decoding, index === 0 ? root : joinPath(root, relative));
    if (index === 0) return namesOf(listing, decoding);
    if (typeof relative === 'string') return namesOf(listing, decoding).map((name) => `${relative}/${name}`);
    return namesOf(listing, 'buffer').map((name) => decodeBytes(joinPath(relative, name) as Buffer, decoding));
  };
  // `flatMap` is several times slower.
  const all = [];
  for (const entries of tree.map(entriesOf)) for (const entry of entries) all.push(entry);
  return all;
}

export function readdir(done: Done<(Name | Dirent)[]>, path: unknown, settings?: unknown): (Name | Dirent)[] {
  const options = toOptions(settings);
  const folder = toPath(path);
  const decoding = toDecoding(options, 'utf8');
  const withTypes = Boolean(options.withFileTypes);
  const recursive = options.recursive ?? false;
  validateBoolean(recursive, 'options.recursive');
  if (recursive)
    return runAs(
      (tree) => flatten(tree, folder, decoding, withTypes),
      done,
      native.listTree,
      folder,
      decoding === 'utf8',
    );
  const shape = (listing: native.Listing) =>
    withTypes ? direntsOf(listing, decoding, folder) : namesOf(listing, decoding);
  return runAs<[Path, boolean], native.Listing, (Name | Dirent)[]>(
    shape,
    done,
    native.list,
    folder,
    decoding === 'utf8',
  );
}
