// `url.resolve`: a reference against a base, where either may be relative.

import { isSlashed, joinPath, type UrlParts } from './legacy-parse.ts';

const segmentsOf = (parts: UrlParts) => (parts.pathname ? parts.pathname.split('/') : []);
const isRooted = (parts: UrlParts) => parts.pathname?.[0] === '/';

function takeQuery(target: UrlParts, { search, query }: UrlParts): void {
  Object.assign(target, { search, query });
}

/** In `mailto:a@b` and the like, the host was read from the path and may have a user in front. */
function setOpaqueHost(target: UrlParts, text: string | null): void {
  const [first, second] = text?.split('@') ?? [];
  if (first && second !== undefined) target.auth = first;
  target.host = target.hostname = first && second !== undefined ? second : text;
}

function switchProtocol(target: UrlParts, reference: UrlParts): void {
  const { protocol, pathname, auth, port } = reference;
  if (!isSlashed(protocol)) return void Object.assign(target, reference);
  let host = reference.host || '';
  target.pathname = pathname;
  if (host === '' && protocol !== 'file:') {
    // `https:example.com/a` names a host after all.
    const segments = segmentsOf(reference);
    while (host === '' && segments.length > 0) host = segments.shift()!;
    target.pathname = segments[0] === '' && segments.length > 1 ? segments.join('/') : `/${segments.join('/')}`;
  }
  Object.assign(target, { protocol, auth, port, host, hostname: reference.hostname || host });
  target.slashes ||= reference.slashes;
  takeQuery(target, reference);
  if (target.pathname || target.search) joinPath(target);
}

/** Applies `.` and `..`, and counts the `..` that find nothing to remove. */
function withoutDots(segments: string[]): [kept: string[], climbs: number] {
  const kept: string[] = [];
  let climbs = 0;
  for (const segment of segments) {
    if (segment !== '.' && segment !== '..') kept.push(segment);
    else if (segment === '..' && kept.pop() === undefined) climbs++;
  }
  return [kept, climbs];
}

/** Puts the host of a URL without slashes back in front of its path, where `..` can climb over it. */
function withHostInPath(parts: UrlParts): string[] {
  const segments = segmentsOf(parts);
  return parts.host ? [parts.host, ...segments.slice(segments[0] === '' ? 1 : 0)] : segments;
}

function mergePaths(target: UrlParts, reference: UrlParts): void {
  const isOpaque = Boolean(target.protocol) && !isSlashed(target.protocol);
  const replacesPath = Boolean(reference.host) || isRooted(reference);
  const hasRoot = replacesPath || isRooted(target) || Boolean(target.host && reference.pathname);
  const base = isOpaque ? withHostInPath(target) : segmentsOf(target);
  const own = isOpaque && reference.protocol ? withHostInPath(reference) : segmentsOf(reference);
  let needsRoot = hasRoot && (!isOpaque || own[0] === '' || base[0] === '');
  if (isOpaque) {
    if (reference.protocol) target.auth = null;
    Object.assign(target, { host: '', hostname: '', port: null });
  } else if (replacesPath && reference.host !== null) {
    if (reference.host !== target.host || reference.hostname !== target.hostname) target.auth = null;
    Object.assign(target, { host: reference.host, hostname: reference.hostname, port: reference.port });
  }

  const changesPath = replacesPath || own.length > 0;
  if (changesPath || reference.search !== null) takeQuery(target, reference);
  if (!changesPath && reference.search !== null) {
    if (isOpaque) setOpaqueHost(target, base[0] ?? null);
    return joinPath(target);
  }
  const merged = replacesPath ? own : own.length > 0 ? [...base.slice(0, -1), ...own] : base;
  if (merged.length === 0) {
    target.pathname = null;
    target.path = target.search ? `/${target.search}` : null;
    return;
  }

  const last = merged.at(-1);
  const isFolder = last === '' || ((last === '.' || last === '..') && Boolean(target.host || merged.length > 1));
  let [segments, climbs] = withoutDots(merged);
  if (!hasRoot) segments = [...Array<string>(climbs).fill('..'), ...segments];
  if (needsRoot && segments[0] !== '') segments.unshift('');
  if (isFolder && !segments.join('/').endsWith('/')) segments.push('');
  const isAbsolute = segments[0] === '';
  if (isOpaque) setOpaqueHost(target, isAbsolute ? '' : (segments.shift() ?? ''));
  needsRoot ||= Boolean(target.host) && segments.length > 0;
  if (needsRoot && !isAbsolute) segments.unshift('');

  target.pathname = segments.length > 0 ? segments.join('/') : null;
  joinPath(target);
  target.auth = reference.auth || target.auth;
  target.slashes ||= reference.slashes;
}

/** Changes `target`, a copy of the base, into the result; all but its `href`. */
export function resolveInto(target: UrlParts, reference: UrlParts): void {
  target.hash = reference.hash;
  if (reference.href === '') return;
  if (reference.slashes && !reference.protocol) {
    Object.assign(target, reference, { protocol: target.protocol });
    if (isSlashed(target.protocol) && target.hostname && !target.pathname) target.path = target.pathname = '/';
  } else if (reference.protocol && reference.protocol !== target.protocol) {
    switchProtocol(target, reference);
  } else {
    mergePaths(target, reference);
  }
}
