// Sends each `import()` to the loader, or to the callback of the `node:vm` code that made it.

import * as native from 'binding:modules';
import { resolve } from '../path/posix.ts';
import { type Attributes, attributesOf } from './esm/attributes.ts';
import defer * as graph from './esm/graph.ts';
import { workingFolder } from './settings.ts';

export type Importer = (
  specifier: string,
  attributes: Attributes,
  isSource: boolean,
  referrer: unknown,
) => Promise<unknown>;

/** By the tag of a script, or by the global object of a context for code that has no script. */
export const importers = new WeakMap<WeakKey, Importer>();

export function workingFolderUrl(): string {
  return native.pathToUrl(resolve(workingFolder(), 'x').slice(0, -1));
}

function urlOf(referrer: unknown): string {
  if (typeof referrer !== 'string') return workingFolderUrl();
  if (referrer.startsWith('/')) return native.pathToUrl(referrer);
  return /^[a-z][a-z\d+.-]*:/i.test(referrer)
    ? referrer
    : native.pathToUrl(resolve(workingFolder(), referrer || '[eval]'));
}

export const importByDefault: Importer = (specifier, attributes, isSource, referrer) =>
  graph.importModule(specifier, urlOf(referrer), attributes, isSource);

export function importDynamically(
  specifier: string,
  list: native.AttributeList,
  isSource: boolean,
  referrer: unknown,
  tag: unknown,
  global: object,
): Promise<unknown> {
  const importer = importers.get(typeof tag === 'symbol' ? tag : global) ?? importByDefault;
  return importer(specifier, attributesOf(list), isSource, referrer);
}
