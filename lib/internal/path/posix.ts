// Paths as POSIX writes them.

import * as native from 'binding:modules';
import defer * as current from '../process/process.ts';
import { validateString } from '../validators.ts';
import {
  baseWithout,
  concatenate,
  extensionOf,
  formatWith,
  lastSegment,
  lastSegmentEnd,
  parseAfterRoot,
  type ParsedPath,
  segmentStart,
  SLASH,
} from './parts.ts';

export const sep = '/';
export const delimiter = ':';

export function resolve(...paths: string[]): string {
  let whole = '';
  // Arguments to the left of an absolute path are not even checked.
  for (let index = paths.length - 1; index >= -1; index--) {
    const piece = index < 0 ? current.process.cwd() : paths[index];
    if (typeof piece !== 'string') validateString(piece, `paths[${index}]`);
    if (piece === '') continue;
    whole = whole === '' ? piece : `${piece}/${whole}`;
    if (piece.charCodeAt(0) === SLASH) break;
  }
  whole = native.tidyPath(whole);
  return whole.length > 1 && whole.charCodeAt(whole.length - 1) === SLASH ? whole.slice(0, -1) : whole;
}

export function normalize(path: string): string {
  validateString(path, 'path');
  return native.tidyPath(path);
}

export function isAbsolute(path: string): boolean {
  validateString(path, 'path');
  return path.charCodeAt(0) === SLASH;
}

export function join(...paths: string[]): string {
  return native.tidyPath(concatenate(paths, '/'));
}

export function relative(from: string, to: string): string {
  validateString(from, 'from');
  validateString(to, 'to');
  const source = resolve(from);
  const target = resolve(to);
  if (source === target) return '';
  let same = 0;
  while (same < source.length && source.charCodeAt(same) === target.charCodeAt(same)) same++;
  const endsSegment = (path: string) => same === path.length || path.charCodeAt(same) === SLASH;
  // The slash, or the end, after the last segment that both have.
  const fork = endsSegment(source) && endsSegment(target) ? same : segmentStart(source, same, 0, SLASH) - 1;
  let steps = target.slice(fork + 1);
  for (let at = fork; at < source.length - 1; at++) {
    if (source.charCodeAt(at) === SLASH) steps = steps === '' ? '..' : `../${steps}`;
  }
  return steps;
}

export function toNamespacedPath<Path>(path: Path): Path {
  return path;
}

export function dirname(path: string): string {
  validateString(path, 'path');
  const start = segmentStart(path, lastSegmentEnd(path, 0, SLASH), 0, SLASH);
  const isRooted = path.charCodeAt(0) === SLASH;
  if (start <= 1) return isRooted ? '/' : '.';
  return isRooted && start === 2 ? '//' : path.slice(0, start - 1);
}

export function basename(path: string, suffix?: string): string {
  if (suffix !== undefined) validateString(suffix, 'suffix');
  validateString(path, 'path');
  return baseWithout(path, suffix, 0, SLASH);
}

export function extname(path: string): string {
  validateString(path, 'path');
  return extensionOf(lastSegment(path, 0, SLASH));
}

export function format(pathObject: Partial<ParsedPath>): string {
  return formatWith('/', pathObject);
}

export function parse(path: string): ParsedPath {
  return parseAfterRoot(path, isAbsolute(path) ? 1 : 0, SLASH);
}
