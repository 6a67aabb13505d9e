// A WebAssembly module as an ES module, by way of generated source that imports and exports what it does.

import { type Source, bytesOf, invalidProperty, isSource } from '../hooks.ts';
import { warnExperimental } from '../../process/warnings.ts';
import { Unit } from './unit.ts';

type Item = { module: string; name: string; kind: string };

interface Engine {
  Module: {
    new (bytes: Uint8Array, options: object): object;
    imports(module: object): Item[];
    exports(module: object): Item[];
  };
  Instance: new (module: object, imports: object) => { exports: Record<string, unknown> };
  LinkError: ErrorConstructor;
}

/** JavaScript imports the value of a global; another WebAssembly module needs the global itself. */
const instanceExports = new WeakMap<object, Record<string, unknown>>();

function valueOfGlobal(global: unknown): unknown {
  try {
    return (global as { value: unknown }).value;
  } catch {
    // A vector has no form in JavaScript.
    return undefined;
  }
}

export function wasmUnit(url: string, source: Source | null | undefined): Unit {
  if (!isSource(source) || typeof source === 'string')
    throw invalidProperty('ArrayBuffer or TypedArray', 'load', 'source', source);
  const { Module, Instance, LinkError } = (globalThis as unknown as { WebAssembly: Engine }).WebAssembly;
  const compiled = new Module(bytesOf(source), {
    builtins: ['js-string'],
    importedStringConstants: 'wasm:js/string-constants',
  });
  const [imports, exports] = [Module.imports(compiled), Module.exports(compiled)];
  const refuse = (what: string, name: string, reserved: RegExp) => {
    if (reserved.test(name)) throw new LinkError(`Invalid Wasm ${what} "${name}" in ${url}`);
  };
  for (const { module, name } of imports) {
    refuse('import', module, /^wasm-js:/);
    refuse('import name', name, /^wasm(-js)?:/);
  }
  for (const { name } of exports) refuse('export name', name, /^wasm(-js)?:/);

  const quote = JSON.stringify;
  const text = [
    ...imports.map(
      ({ module, name }, at) =>
        `import * as i${at} from ${quote(module)}; import { ${quote(name)} as _${at} } from ${quote(module)};`,
    ),
    `const [${exports.map((_, at) => `e${at}`)}] = import.meta.host([${imports.map((_, at) => `i${at}`)}]);`,
    `export { ${exports.map(({ name }, at) => `e${at} as ${quote(name)}`)} };`,
  ];
  const unit = new Unit(url, 'wasm', text.join('\n'));
  unit.sourceObject = compiled;
  unit.host = (namespaces: Record<string, unknown>[]) => {
    warnExperimental('Importing WebAssembly module instances');
    const given: Record<string, Record<string, unknown>> = Object.create(null);
    for (const [at, { module, name }] of imports.entries()) {
      const from = instanceExports.get(unit.dependencies.get(module)!) ?? namespaces[at]!;
      (given[module] ??= Object.create(null))[name] = from[name];
    }
    const made = new Instance(compiled, given).exports;
    instanceExports.set(unit, made);
    return exports.map(({ name, kind }) => (kind === 'global' ? valueOfGlobal(made[name]) : made[name]));
  };
  return unit;
}
