// A builtin as an ES module.
//
// Reading many an export loads more of the library, as `fs.promises` does. Each is read only
// once some importer's text could be naming it.

import * as native from 'binding:modules';
import { engineExtras } from '../../bootstrap/loader.ts';
import { isBuiltin, requireBuiltin } from '../builtins.ts';
import { unknownBuiltin } from '../errors.ts';
import { Unit } from './unit.ts';

/** A star that may belong to an import or export, with its specifier where that is plain to see. */
const STAR = /\*\s*(?:(?:as\s+[\w$]+\s+)?from\s*['"]([^'"\\]*)['"]|as\b|from\b|\/[/*])/g;
/** An escaped letter could spell any name. */
const ESCAPED_LETTER = /\\(?:u00|x|u\{0*)[3-7]/;

const all: BuiltinUnit[] = [];

export class BuiltinUnit extends Unit {
  #exports: Record<string, unknown>;
  #names: string[];
  #unread: Set<string>;

  constructor(url: string) {
    if (!isBuiltin(url)) throw unknownBuiltin(url);
    const exports = requireBuiltin(url) as Record<string, unknown>;
    const names = Object.keys(exports).filter((name) => name !== 'default');
    super(url, 'builtin', [...names, 'default']);
    this.#exports = exports;
    this.#names = names;
    this.#unread = new Set(names.filter((name) => engineExtras.isComputed(exports, name)));
    // Nothing waits for a builtin, so a cycle never sees it empty.
    native.instantiate(this.handle);
    native.evaluate(this.handle);
    all.push(this);
  }

  override fillExports(): void {
    native.setExport(this.handle, 'default', this.#exports);
    for (const name of this.#names)
      if (!this.#unread.has(name)) native.setExport(this.handle, name, this.#exports[name]);
  }

  override revealTo(text?: string, specifier?: string): void {
    if (this.#unread.size === 0) return;
    const takesAll =
      text === undefined ||
      text.matchAll(STAR).some(([, from = specifier]) => from === specifier) ||
      ESCAPED_LETTER.test(text);
    for (const name of this.#unread) {
      if (!takesAll && !text.includes(name)) continue;
      native.setExport(this.handle, name, this.#exports[name]);
      this.#unread.delete(name);
    }
  }
}

export function syncBuiltinESMExports(): void {
  for (const unit of all) unit.fillExports();
}
