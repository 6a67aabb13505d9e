// Stack traces and the line of an uncaught error, in terms of the original source.

import * as native from 'binding:modules';
import type { ThrowSite } from 'binding:tasks';
import { headingOf, prepareStackTrace as prepareUnmapped } from '../../errors/stack.ts';
import { fatalReport } from '../../process/fatal-report.ts';
import { fileOfUrl } from '../hooked-require.ts';
import { findSourceMap } from './registry.ts';

interface CallSite {
  getFileName(): string | undefined;
  getEvalOrigin(): string | undefined;
  getLineNumber(): number;
  getColumnNumber(): number;
  getEnclosingLineNumber(): number;
  getEnclosingColumnNumber(): number;
  getFunctionName(): string | null;
  getMethodName(): string | null;
  getTypeName(): string | null;
  isAsync(): boolean;
  isConstructor(): boolean;
}

/** The name at the function's own start, or else the one by which its caller called it. */
function originalName(site: CallSite, caller: CallSite | undefined): string | undefined {
  const map = findSourceMap(site.getFileName())!;
  const own = map.findEntry(site.getEnclosingLineNumber() - 1, site.getEnclosingColumnNumber() - 1).name;
  if (own || !caller || caller.getFileName() !== site.getFileName()) return own;
  return map.findEntry(caller.getLineNumber() - 1, caller.getColumnNumber() - 1).name;
}

function describe(site: CallSite, index: number, sites: CallSite[]): string {
  const entry = findSourceMap(site.getFileName())?.findEntry(site.getLineNumber() - 1, site.getColumnNumber() - 1);
  if (entry?.originalSource === undefined) return `${site}`;
  const type = site.getTypeName();
  const name = originalName(site, sites[index + 1]) || site.getFunctionName() || site.getMethodName() || '<anonymous>';
  const lead =
    (site.isAsync() ? 'async ' : site.isConstructor() ? 'new ' : '') + (type && type !== 'global' ? `${type}.` : '');
  return `${lead}${name} (${fileOfUrl(entry.originalSource)}:${entry.originalLine! + 1}:${entry.originalColumn! + 1})`;
}

function prepareStackTrace(error: Error, sites: CallSite[]): string {
  return [headingOf(error), ...sites.map(describe)].join('\n    at ');
}

function mapSite(site: ThrowSite): ThrowSite {
  const map = findSourceMap(site[0]);
  const {
    originalSource: url,
    originalLine = 0,
    originalColumn = 0,
  } = map?.findEntry((site[1] ?? 0) - 1, site[3]) ?? {};
  if (url === undefined) return site;
  const { sources, sourcesContent } = map!.payload;
  const text = sourcesContent?.[sources!.indexOf(url)] ?? native.readSource(native.urlToPath(url));
  return [fileOfUrl(url), originalLine + 1, text.split(/\r?\n/)[originalLine], originalColumn, originalColumn + 1];
}

/** A program's own `Error.prepareStackTrace` is left in charge. */
export function mapTraces(isOn: boolean): void {
  const current = Reflect.get(Error, 'prepareStackTrace');
  if (current === undefined || current === prepareUnmapped || current === prepareStackTrace) {
    Reflect.defineProperty(Error, 'prepareStackTrace', {
      value: isOn ? prepareStackTrace : prepareUnmapped,
      writable: true,
      configurable: true,
    });
  }
  fatalReport.mapSite = isOn ? mapSite : (site) => site;
}
