// Paths as Windows writes them.

import defer * as current from '../process/process.ts';
import { validateString } from '../validators.ts';
import {
  baseWithout,
  collapse,
  concatenate,
  extensionOf,
  formatWith,
  lastSegment,
  lastSegmentEnd,
  parseAfterRoot,
  type ParsedPath,
  route,
  segmentStart,
} from './parts.ts';

export const sep = '\\';
export const delimiter = ';';

const BACKSLASH = 92;
const SEPARATOR = /[\\/]/;
const DRIVE = /^[a-z]:/i;
const SHARE = /^[\\/]{2}([^\\/]+)[\\/]+([^\\/]+)/;
const RESERVED = /^(?:CON|PRN|AUX|NUL|(?:COM|LPT)[1-9¹²³]):/i;

/** A path as its drive or share (which may be empty), and the rest. */
interface Located {
  device: string;
  isRooted: boolean;
  rest: string;
}

function locate(path: string): Located {
  const share = SHARE.exec(path);
  if (share) {
    const [whole, server, name] = share;
    // `\\.\` and `\\?\` are name spaces: what follows is a device, not a share.
    if (server === '.' || server === '?') return { device: `\\\\${server}`, isRooted: true, rest: path.slice(4) };
    return { device: `\\\\${server}\\${name}`, isRooted: true, rest: path.slice(whole.length) };
  }
  const device = DRIVE.test(path) ? path.slice(0, 2) : '';
  const rest = path.slice(device.length);
  return { device, isRooted: SEPARATOR.test(rest.charAt(0)), rest };
}

const collapsed = (rest: string, isRooted: boolean) => collapse(rest, isRooted, true);
const isSame = (one: string, other: string) => one.toLowerCase() === other.toLowerCase();
const driveLength = (path: string) => (DRIVE.test(path) ? 2 : 0);

function rootLength(path: string): number {
  const length = SHARE.exec(path)?.[0].length ?? driveLength(path);
  return SEPARATOR.test(path.charAt(length)) ? length + 1 : length;
}

/** Windows keeps a current folder for each drive, in the environment. */
function currentFolder(device: string): string {
  const { process } = current;
  if (device === '') return process.cwd();
  const folder = process.env[`=${device}`] || process.cwd();
  return folder[2] === '\\' && !isSame(folder.slice(0, 2), device) ? `${device}\\` : folder;
}

export function resolve(...paths: string[]): string {
  const whole: Located = { device: '', isRooted: false, rest: '' };
  for (let index = paths.length - 1; index >= -1 && !(whole.isRooted && whole.device); index--) {
    const piece = index < 0 ? currentFolder(whole.device) : paths[index];
    if (typeof piece !== 'string') validateString(piece, `paths[${index}]`);
    const { device, isRooted, rest } = locate(piece);
    if (device && whole.device && !isSame(device, whole.device)) continue;
    whole.device ||= device;
    if (whole.isRooted) continue;
    whole.rest = `${rest}\\${whole.rest}`;
    whole.isRooted = isRooted;
  }
  return whole.device + (whole.isRooted ? '\\' : '') + collapsed(whole.rest, whole.isRooted) || '.';
}

export function normalize(path: string): string {
  validateString(path, 'path');
  let { device, isRooted, rest } = locate(path);
  if (device === '\\\\.' || device === '\\\\?') {
    const reserved = RESERVED.exec(rest)?.[0];
    if (reserved) [device, rest] = [`\\\\?\\${reserved}`, rest.slice(reserved.length)];
  }
  const reserved = RESERVED.exec(path)?.[0];
  if (reserved) [device, rest] = [reserved, path.slice(reserved.length)];

  let body = collapsed(rest, isRooted) || (isRooted ? '' : '.');
  if (body !== '' && SEPARATOR.test(path.slice(-1))) body += '\\';
  // A relative path must not come out as one that names a drive or a device.
  const looksAbsolute = !isRooted && device === '' && (DRIVE.test(body) || /:(?:[\\/]|$)/.test(path));
  const isDeviceName = reserved !== undefined || (!path.includes(':') && RESERVED.test(`${path.slice(0, -1)}:`));
  if (looksAbsolute || isDeviceName) return `.\\${device}${body}`;
  return device + (isRooted ? '\\' : '') + body;
}

export function isAbsolute(path: string): boolean {
  validateString(path, 'path');
  return /^(?:[a-z]:)?[\\/]/i.test(path);
}

export function join(...paths: string[]): string {
  let whole = concatenate(paths, '\\');
  // Only a first argument that starts like a share may make the result one.
  if (!/^[\\/]{2}[^\\/]/.test(paths.find(Boolean) ?? '')) whole = whole.replace(/^[\\/]{2,}/, '\\');
  return whole.split('\\').some((segment) => RESERVED.test(segment)) ? whole.replaceAll('/', '\\') : normalize(whole);
}

export function relative(from: string, to: string): string {
  validateString(from, 'from');
  validateString(to, 'to');
  const destination = resolve(to);
  const [source, target] = [resolve(from), destination].map((path) => path.split('\\').filter(Boolean));
  let shared = 0;
  while (shared < source.length && shared < target.length && isSame(source[shared], target[shared])) shared++;
  const isElsewhere = shared === 0 && source.length > 0 && target.length > 0;
  return isElsewhere ? destination : route(source, target, shared).join('\\');
}

export function toNamespacedPath<Path>(path: Path): Path | string {
  if (typeof path !== 'string' || path === '') return path;
  const full = resolve(path);
  if (full.length <= 2) return path;
  if (/^\\\\[^?.]/.test(full)) return `\\\\?\\UNC\\${full.slice(2)}`;
  return /^[a-z]:\\/i.test(full) ? `\\\\?\\${full}` : full;
}

export function dirname(path: string): string {
  validateString(path, 'path');
  const floor = rootLength(path);
  const start = segmentStart(path, lastSegmentEnd(path, floor, BACKSLASH), floor, BACKSLASH);
  return path.slice(0, Math.max(start - 1, floor)) || '.';
}

export function basename(path: string, suffix?: string): string {
  if (suffix !== undefined) validateString(suffix, 'suffix');
  validateString(path, 'path');
  return baseWithout(path, suffix, driveLength(path), BACKSLASH);
}

export function extname(path: string): string {
  validateString(path, 'path');
  return extensionOf(lastSegment(path, driveLength(path), BACKSLASH));
}

export function format(pathObject: Partial<ParsedPath>): string {
  return formatWith('\\', pathObject);
}

export function parse(path: string): ParsedPath {
  validateString(path, 'path');
  return parseAfterRoot(path, rootLength(path), BACKSLASH);
}
