// One module of an import graph.

import * as native from 'binding:modules';
import { invalidArgType } from '../../errors/common.ts';
import defer * as fileUrls from '../../url/file.ts';
import { getOption } from '../../options.ts';
import { dirname } from '../../path/posix.ts';
import { noSourcePhase } from '../errors.ts';
import type { Resolved } from '../hooks.ts';
import { requestKey } from './attributes.ts';
import { isMissingFile } from './defaults.ts';
import { forgetAnswers, resolveImport } from './pipeline.ts';

/** V8's states of a module, in their order. */
export const STATUS = { unlinked: 0, linking: 1, linked: 2, evaluating: 3, evaluated: 4, errored: 5 } as const;

export class Unit {
  url: string;
  format: string;
  handle: native.Handle;
  requests: ReturnType<typeof native.requestsOf> = [];
  dependencies = new Map<string, Unit>();
  /** Kept until its imports are loaded. */
  text: string | undefined = undefined;
  isMain = false;
  /** Whether all that it imports, at any depth, is loaded. */
  isComplete = false;
  /** What `import source` gives. */
  sourceObject: object | undefined = undefined;
  /** What `require` gives. */
  required: object | undefined = undefined;
  /** What generated code finds at `import.meta.host`. */
  host: unknown = undefined;
  #values: (() => Iterable<[string, unknown]>) | undefined;

  /** A module has source text, or else the names of its exports and a function that gives their values. */
  constructor(url: string, format: string, body: string | string[], values?: () => Iterable<[string, unknown]>) {
    this.url = url;
    this.format = format;
    this.#values = values;
    if (typeof body === 'string') {
      this.handle = native.compileModule(this, body, url);
      this.text = body;
      this.requests = native.requestsOf(this.handle);
    } else this.handle = native.createSyntheticModule(this, url, body);
  }

  get status(): number {
    return native.statusOf(this.handle);
  }

  source(): object {
    if (this.sourceObject === undefined) throw noSourcePhase(this.url);
    return this.sourceObject;
  }

  dependency(specifier: string, attributes: native.AttributeList, isSource: boolean): object {
    const unit = this.dependencies.get(requestKey(specifier, attributes))!;
    return isSource ? unit.source() : unit.handle;
  }

  /** Makes sure of the exports that an importer with this text may use, or else of all. */
  revealTo(_text?: string, _specifier?: string): void {}

  fillExports(): void {
    for (const [name, value] of this.#values!()) native.setExport(this.handle, name, value);
  }

  fillMeta(meta: Record<string, unknown>): void {
    const { url } = this;
    if (this.host !== undefined) meta.host = this.host;
    if (url.startsWith('file:')) {
      const filename = native.urlToPath(url);
      meta.dirname = dirname(filename);
      meta.filename = filename;
    }
    meta.main = this.isMain;
    meta.resolve = function resolve(specifier: unknown, parent?: unknown): string {
      const hasParent = parent !== undefined && getOption('--experimental-import-meta-resolve');
      if (hasParent && typeof parent !== 'string' && !fileUrls.isURL(parent))
        throw invalidArgType('parentURL', ['string', 'URL'], parent);
      const parentURL = hasParent ? `${parent}` : url;
      forgetAnswers();
      try {
        return (resolveImport(`${specifier}`, parentURL, Object.create(null), false) as Resolved).url;
      } catch (error) {
        const tried = isMissingFile(error) && (error as { url?: string }).url;
        if (tried) return tried;
        throw error;
      }
    };
    meta.url = url;
  }
}

// A promise must not find a `then` that a script has put on Object.prototype.
Object.setPrototypeOf(Unit.prototype, null);
