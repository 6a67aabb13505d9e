// The `importModuleDynamically` option.

import { defineError } from '../errors/coded.ts';
import { startLoaders } from '../modules/commonjs.ts';
import { type Importer, importByDefault, importers } from '../modules/dynamic-import.ts';
import { warnExperimental } from '../process/warnings.ts';
import { getOption } from '../options.ts';
import { isModuleNamespaceObject } from '../util/types.ts';
import { validateFunction } from '../validators.ts';
import defer * as modules from './module.ts';

export const USE_MAIN_CONTEXT_DEFAULT_LOADER = Symbol('vm_dynamic_import_main_context_default');

const callbackMissing = defineError(
  TypeError,
  'ERR_VM_DYNAMIC_IMPORT_CALLBACK_MISSING',
  'A dynamic import callback was not specified.',
);
const flagMissing = defineError(
  TypeError,
  'ERR_VM_DYNAMIC_IMPORT_CALLBACK_MISSING_FLAG',
  'A dynamic import callback was invoked without --experimental-vm-modules',
);

function sharedTag(importer: Importer): symbol {
  const tag = Symbol();
  importers.set(tag, importer);
  return tag;
}

// V8 reuses compiled code only for scripts with the same tag, so those without a callback share theirs.
const WITHOUT_CALLBACK = sharedTag(() => Promise.reject(callbackMissing()));
const WITHOUT_FLAG = sharedTag(() => Promise.reject(flagMissing()));
const BY_DEFAULT = sharedTag((...request) => {
  warnExperimental('vm.USE_MAIN_CONTEXT_DEFAULT_LOADER');
  return importByDefault(...request);
});

/** The library's own callbacks, such as the REPL's, which need no flag. */
export const builtinCallbacks = new WeakSet<Function>();

/** The tag that routes the `import()` of some code to `callback`, which is told the code's `owner`. */
export function tagFor(callback: unknown, owner: () => object, isUnique = false): symbol {
  startLoaders();
  if (callback === undefined) return isUnique ? sharedTag(importers.get(WITHOUT_CALLBACK)!) : WITHOUT_CALLBACK;
  if (callback === USE_MAIN_CONTEXT_DEFAULT_LOADER)
    return isUnique ? sharedTag(importers.get(BY_DEFAULT)!) : BY_DEFAULT;
  validateFunction(callback, 'options.importModuleDynamically');
  if (getOption('--experimental-vm-modules') !== true && !isUnique && !builtinCallbacks.has(callback))
    return WITHOUT_FLAG;
  return sharedTag(async (specifier, attributes, isSource) => {
    const answer: unknown = await callback(specifier, owner(), attributes, isSource ? 'source' : 'evaluation');
    return isModuleNamespaceObject(answer) ? answer : modules.importedValue(answer, isSource);
  });
}
