// Which source map belongs to which module. A map is read only when it is first needed.

import * as native from 'binding:modules';
import defer * as urls from '../../../whatwg/url.ts';
import { Buffer } from '../../buffer/buffer.ts';
import { validateBoolean, validateObject } from '../../validators.ts';
import { isInDependency } from '../formats.ts';
import { urlOfFile } from '../hooked-require.ts';
import { settings } from '../settings.ts';
import { type Payload, SourceMap } from './source-map.ts';
import defer * as traces from './traces.ts';

interface Noted {
  url: string;
  source: string;
  mapUrl: string;
  map?: SourceMap | null;
}

const noted = new Map<string, WeakRef<Noted>>();
/** A map lasts as long as its module, which may be dropped from `require.cache`. */
const byOwner = new WeakMap<object, Noted>();
let support: Readonly<Record<string, boolean | null>> = Object.freeze({
  __proto__: null,
  enabled: false,
  nodeModules: false,
  generatedCode: false,
});

/** Set while coverage is collected, which needs the map of every module that ever ran. */
let covered: Noted[] | undefined;

function note(filename: string, source: string, code: native.Wrapper | native.Handle, owner: object): void {
  const mapUrl = (covered || support.nodeModules || !isInDependency(filename)) && native.sourceMapUrl(code);
  if (!mapUrl) return;
  const url = urlOfFile(filename);
  const entry = { url, source, mapUrl };
  byOwner.set(owner, entry);
  noted.set(url, new WeakRef(entry));
  covered?.push(entry);
}

function absolutize(payload: Payload, base: string): Payload {
  for (const section of payload.sections ?? []) absolutize(section.map, base);
  const root = payload.sourceRoot ? payload.sourceRoot.replace(/\/?$/, '/') : '';
  payload.sources &&= payload.sources.map((source) => {
    const name = root + source;
    return name.startsWith('/') ? native.pathToUrl(name) : (urls.URL.parse(name, base)?.href ?? name);
  });
  if (root) payload.sourceRoot = '';
  return payload;
}

function readMap({ url, source, mapUrl }: Noted): SourceMap | null {
  try {
    const inline = /^data:application\/json[^,]*?(;base64)?,(.*)/.exec(mapUrl);
    const base = inline ? url : new urls.URL(mapUrl, url).href;
    let text;
    if (inline) text = inline[1] ? Buffer.from(inline[2]!, 'base64').toString() : decodeURIComponent(inline[2]!);
    else text = native.readSource(native.urlToPath(base));
    const lineLengths = source.split(/[\n\u2028\u2029]/).map((line) => line.length);
    return new SourceMap(absolutize(JSON.parse(text.trimStart()), base), { lineLengths });
  } catch {
    // A missing or broken map must not hide the error whose stack is being made.
    return null;
  }
}

export function findSourceMap(path: unknown): SourceMap | undefined {
  const entry = typeof path === 'string' ? noted.get(urlOfFile(path))?.deref() : undefined;
  if (entry && entry.map === undefined) entry.map = readMap(entry);
  return entry?.map ?? undefined;
}

export function getSourceMapsSupport(): typeof support {
  return support;
}

export function setSourceMapsSupport(enabled: unknown, options: unknown = {}): void {
  validateBoolean(enabled, 'enabled');
  validateObject(options, 'options');
  const { nodeModules = false, generatedCode = false } = options as Record<string, unknown>;
  validateBoolean(nodeModules, 'options.nodeModules');
  validateBoolean(generatedCode, 'options.generatedCode');
  support = Object.freeze({ __proto__: null, enabled, nodeModules, generatedCode });
  settings.onSource = enabled || covered ? note : undefined;
  traces.mapTraces(enabled);
}

/** For coverage, which needs every map but leaves stack traces alone. */
export function noteSourceMaps(): void {
  covered ??= [];
  settings.onSource = note;
}

export function describeSourceMaps(): Record<
  string,
  { lineLengths?: number[]; data: Payload | null; url: string | null }
> {
  const entries = (covered ?? []).map(({ url, mapUrl }) => {
    const map = findSourceMap(url);
    return [
      url,
      { lineLengths: map?.lineLengths, data: map?.payload ?? null, url: mapUrl.startsWith('data:') ? null : mapUrl },
    ];
  });
  return Object.fromEntries(entries);
}
