// Import attributes: `with { type: 'json' }`.

import type { AttributeList } from 'binding:modules';
import { getOption } from '../../options.ts';
import { validateString } from '../../validators.ts';
import { attributeIncompatible, attributeMissing, attributeUnsupported } from '../errors.ts';

export type Attributes = Record<string, string | undefined>;

const UNTYPED_FORMATS = ['builtin', 'commonjs', 'module', 'wasm', 'commonjs-typescript', 'module-typescript'];

/** What most imports have. Hooks, which may change theirs, are never given this one. */
export const NO_ATTRIBUTES: Attributes = Object.freeze(Object.setPrototypeOf({}, null));

export function attributesOf(list: AttributeList): Attributes {
  const attributes: Attributes = Object.create(null);
  for (let index = 0; index < list.length; index += 2) attributes[list[index]!] = list[index + 1];
  return attributes;
}

/** What tells one request of a module from its others. */
export function requestKey(specifier: string, list: AttributeList): string {
  return list.length === 0 ? specifier : `${specifier}\0${JSON.stringify(Object.entries(attributesOf(list)).sort())}`;
}

export function importsText(attributes: Attributes | undefined): boolean {
  return attributes?.type === 'text' && getOption('--experimental-import-text') === true;
}

export function checkAttributes(url: string, format: string | null | undefined, attributes: Attributes = {}): void {
  if (attributes === NO_ATTRIBUTES && format !== 'json') return;
  for (const key of Object.keys(attributes)) if (key !== 'type') throw attributeUnsupported(key, attributes[key]!);
  const wanted = format === 'json' ? format : undefined;
  const type = Object.hasOwn(attributes, 'type') ? attributes.type : undefined;
  // A format that only a hook knows may take any type.
  if (type === wanted || (wanted === undefined && !UNTYPED_FORMATS.includes(format!))) return;
  if (type === undefined) throw attributeMissing(url, wanted!);
  validateString(type, 'type');
  throw type === 'json' ? attributeIncompatible(url, type) : attributeUnsupported('type', type);
}
