// What POSIX and Windows paths share. `alt` is the second separator: '\\' on Windows, '/' again elsewhere.

import * as native from 'binding:modules';
import { validateObject, validateString } from '../validators.ts';

export interface ParsedPath {
  root: string;
  dir: string;
  base: string;
  ext: string;
  name: string;
}

export const SLASH = 47;

/** The segments that remain of a path, with no separator before or after. */
export function collapse(path: string, isRooted: boolean, isWindows = false): string {
  const tidy = native.tidyPath(isRooted ? `/${path}/.` : `./${path}/.`, isWindows);
  return isRooted ? tidy.slice(1) : tidy === '.' ? '' : tidy;
}

/** Where the last segment ends, before any trailing separators; at least `floor`. */
export function lastSegmentEnd(path: string, floor: number, alt: number): number {
  let end = path.length;
  while (end > floor && (path.charCodeAt(end - 1) === SLASH || path.charCodeAt(end - 1) === alt)) end--;
  return end;
}

export function segmentStart(path: string, end: number, floor: number, alt: number): number {
  let start = end;
  while (start > floor && path.charCodeAt(start - 1) !== SLASH && path.charCodeAt(start - 1) !== alt) start--;
  return start;
}

export function lastSegment(path: string, floor: number, alt: number): string {
  const end = lastSegmentEnd(path, floor, alt);
  return path.slice(segmentStart(path, end, floor, alt), end);
}

export function baseWithout(path: string, suffix: string | undefined, floor: number, alt: number): string {
  const base = lastSegment(path, floor, alt);
  if (suffix === undefined || suffix === '') return base;
  if (suffix === path) return '';
  return base.length > suffix.length && base.endsWith(suffix) ? base.slice(0, -suffix.length) : base;
}

export function extensionOf(base: string): string {
  // `lastIndexOf` is a call into V8's runtime.
  let dot = base.length - 1;
  while (dot > 0 && base[dot] !== '.') dot--;
  return dot > 0 && base !== '..' ? base.slice(dot) : '';
}

export function parseAfterRoot(path: string, rootLength: number, alt: number): ParsedPath {
  const end = lastSegmentEnd(path, rootLength, alt);
  const start = segmentStart(path, end, rootLength, alt);
  const root = path.slice(0, rootLength);
  const base = path.slice(start, end);
  const ext = extensionOf(base);
  const dir = start > rootLength ? path.slice(0, start - 1) : root;
  return { root, dir, base, ext, name: base.slice(0, base.length - ext.length) };
}

export function formatWith(separator: string, pathObject: Partial<ParsedPath>): string {
  validateObject(pathObject, 'pathObject');
  const { root, dir, base, name, ext } = pathObject;
  const file = base || `${name || ''}${ext && ext[0] !== '.' ? '.' : ''}${ext || ''}`;
  const folder = dir || root;
  if (!folder) return file;
  return `${folder}${folder === root ? '' : separator}${file}`;
}

/** The non-empty paths, with a separator between them. */
export function concatenate(paths: string[], separator: string): string {
  let all = '';
  for (const path of paths) {
    validateString(path, 'path');
    if (path !== '') all = all === '' ? path : all + separator + path;
  }
  return all;
}

/** The steps from one list of segments to another, of which the first `shared` are the same. */
export function route(from: string[], to: string[], shared: number): string[] {
  return [...from.slice(shared).fill('..'), ...to.slice(shared)];
}
