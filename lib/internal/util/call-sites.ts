import * as native from 'binding:util';
import defer * as sourceMaps from '../modules/source-maps/registry.ts';
import { getOption } from '../options.ts';
import { validateBoolean, validateInteger, validateObject } from '../validators.ts';

export interface CallSite {
  functionName: string;
  scriptId: string;
  scriptName: string;
  lineNumber: number;
  columnNumber: number;
  column: number;
}

const MOST_FRAMES = 200;

export function toOriginal(site: CallSite): CallSite {
  const map = sourceMaps.findSourceMap(site.scriptName);
  const entry = map?.findEntry(site.lineNumber - 1, site.column - 1);
  if (entry?.originalSource === undefined) return site;
  const column = entry.originalColumn! + 1;
  const place = { scriptName: entry.originalSource, lineNumber: entry.originalLine! + 1, columnNumber: column, column };
  return Object.assign(site, { functionName: entry.name ?? site.functionName }, place);
}

export function toCallSite([functionName = '', id, scriptName = '', lineNumber, column]: native.Frame): CallSite {
  const site = { functionName, scriptId: `${id}`, scriptName, lineNumber, columnNumber: column, column };
  return Object.setPrototypeOf(site, null);
}

export function getCallSites(frameCount: unknown = 10, given?: { sourceMap?: boolean }): CallSite[] {
  const isCountOmitted = given === undefined && typeof frameCount === 'object';
  const [count, options] = isCountOmitted ? [10, frameCount] : [frameCount, given === undefined ? {} : given];
  validateObject(options, 'options');
  const { sourceMap } = options as { sourceMap?: boolean };
  if (sourceMap !== undefined) validateBoolean(sourceMap, 'options.sourceMap');
  validateInteger(count, 'frameCount', 1, MOST_FRAMES);
  const sites = native
    .callSites(count + 1)
    .slice(1)
    .map(toCallSite);
  return (sourceMap ?? getOption('--enable-source-maps')) ? sites.map(toOriginal) : sites;
}
