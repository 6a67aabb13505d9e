// Loads, links and runs graphs of ES modules.
//
// Loading is synchronous unless a hook of `register` is waited for. Its steps are generators that
// yield only such promises, so `import` and `require` share them.

import * as native from 'binding:modules';
import { codeOf, reword } from '../errors.ts';
import type { Loaded, Resolved } from '../hooks.ts';
import { settings } from '../settings.ts';
import { listenersOf } from '../tracing.ts';
import { type Attributes, NO_ATTRIBUTES, attributesOf, checkAttributes, requestKey } from './attributes.ts';
import { forgetAnswers, loadImport, registered, resolveImport } from './pipeline.ts';
import { translate } from './translate.ts';
import { STATUS, type Unit } from './unit.ts';

type Steps<T> = Generator<Promise<unknown>, T, unknown>;

const COMMONJS_NAME = /^(require|module|exports|__filename|__dirname) is not defined$/;
const MISSING_EXPORT = /^The requested module '(.*)' does not provide an export named '(.*)'$/;

/** By URL, followed by the `type` attribute if there is one. */
export const units = new Map<string, Unit>();
/** By importer and specifier: asking again gives the same module, even once its file is gone. */
const imported = new Map<string, Unit>();
const awaitedLoads = new Map<string, Promise<Loaded>>();

export function* fetchUnit(
  specifier: string,
  parentURL: string | undefined,
  attributes: Attributes,
  canWait: boolean,
): Steps<Unit> {
  const answer = resolveImport(specifier, parentURL, attributes, canWait);
  const {
    url,
    format,
    importAttributes = attributes,
  } = answer instanceof Promise ? ((yield answer) as Resolved) : answer;
  const type = Object.hasOwn(importAttributes, 'type') ? importAttributes.type : undefined;
  const key = type === undefined ? url : `${url}\0${type}`;
  let unit = units.get(key);
  if (unit !== undefined) {
    if (!settings.hasHooks && !registered.hooks) checkAttributes(url, unit.format, importAttributes);
    return unit;
  }
  let loaded = (canWait && awaitedLoads.get(key)) || loadImport(url, { format, importAttributes }, canWait);
  if (loaded instanceof Promise) {
    awaitedLoads.set(key, loaded);
    try {
      loaded = (yield loaded) as Loaded;
    } finally {
      awaitedLoads.delete(key);
    }
  }
  // A hook may load JSON that was imported without its type; both spellings are then one module.
  const sharedKey = loaded.format === 'json' ? `${url}\0json` : key;
  unit = units.get(sharedKey) ?? translate(url, loaded, parentURL === undefined);
  unit.isMain ||= parentURL === undefined;
  units.set(key, unit).set(sharedKey, unit);
  return unit;
}

/** Loads all that `root` imports, at any depth. */
export function* complete(root: Unit, canWait: boolean): Steps<Unit> {
  const reached = new Set([root]);
  for (const unit of reached) {
    if (unit.isComplete) continue;
    for (const [specifier, attributes, isSource] of unit.requests) {
      const key = requestKey(specifier, attributes);
      const given =
        attributes.length > 0 || settings.hasHooks || registered.hooks ? attributesOf(attributes) : NO_ATTRIBUTES;
      const dependency = unit.dependencies.get(key) ?? (yield* fetchUnit(specifier, unit.url, given, canWait));
      unit.dependencies.set(key, dependency);
      dependency.revealTo(unit.text, specifier);
      if (!isSource) reached.add(dependency);
    }
  }
  for (const unit of reached) {
    unit.isComplete = true;
    unit.text = undefined;
  }
  return root;
}

export function runNow<T>(steps: Steps<T>): T {
  return steps.next().value as T;
}

async function runWaiting<T>(steps: Steps<T>): Promise<T> {
  let step = steps.next();
  while (!step.done)
    step = await step.value.then(
      (value) => steps.next(value),
      (error) => steps.throw(error),
    );
  return step.value;
}

function explainMissingExport(error: Error): void {
  const [, specifier, name] = MISSING_EXPORT.exec(error.message) ?? [];
  const [place = '', line = ''] = `${error.stack}`.split('\n');
  const importer = units.get(place.replace(/:\d+$/, ''));
  if (specifier === undefined || importer?.dependencies.get(specifier)?.format !== 'commonjs') return;
  const names = /{.*}/.exec(line)?.[0].replace(/\s+as\s+/g, ': ');
  reword(
    error,
    `Named export '${name}' not found. The requested module '${specifier}' is a CommonJS module, which may not support ` +
      'all module.exports as named exports.\nCommonJS modules can always be imported via the default export, for ' +
      `example using:\n\nimport pkg from '${specifier}';\n${names ? `const ${names} = pkg;\n` : ''}`,
  );
}

export function instantiate(unit: Unit): void {
  try {
    native.instantiate(unit.handle);
  } catch (error) {
    if (error instanceof SyntaxError) explainMissingExport(error);
    throw error;
  }
}

/** Tells why `require` and its like are missing from an ES module. */
export function explainFailure(error: unknown, unit: Unit): void {
  const name = error instanceof ReferenceError && codeOf(error) === undefined && COMMONJS_NAME.exec(error.message)?.[1];
  if (!name) return;
  if (native.hasTopLevelAwait(unit.handle)) {
    reword(
      error,
      `Cannot determine intended module format because both ${name === 'require' ? 'require()' : `'${name}'`} and ` +
        'top-level await are present. If the code is intended to be CommonJS, wrap await in an async function. If the ' +
        `code is intended to be an ES module, ${ES_FORMS[name]}.`,
    );
    return void Object.assign(error, { code: 'ERR_AMBIGUOUS_MODULE_SYNTAX' });
  }
  let message = `${error.message} in ES module scope${name === 'require' ? ', you can use import instead' : ''}`;
  const path = /^file:[^?#]*\.js($|[?#])/.test(unit.url) && native.urlToPath(unit.url);
  if (path && native.packageType(path) === 'module') {
    message +=
      "\nThis file is being treated as an ES module because it has a '.js' file extension and " +
      `'${native.packageScope(path)}' contains "type": "module". To treat it as a CommonJS script, rename it to use ` +
      "the '.cjs' file extension.";
  }
  reword(error, message);
}

const ES_FORMS: Record<string, string> = {
  require: 'replace require() with import',
  module: 'use export instead of module.exports/exports',
  exports: 'use export instead of module.exports/exports',
  __filename: 'use import.meta.filename instead',
  __dirname: 'use import.meta.dirname instead',
};

/** Loads what the unit imports, and runs it all. */
export async function run(unit: Unit): Promise<void> {
  if (!unit.isComplete) await runWaiting(complete(unit, true));
  instantiate(unit);
  // A module that imports itself is further up the stack.
  while (unit.status === STATUS.evaluating) await undefined;
  try {
    if (unit.isMain) settings.beforeEntry?.();
    await native.evaluate(unit.handle);
  } catch (error) {
    explainFailure(error, unit);
    throw error;
  }
}

export function findUnit(
  specifier: string,
  parentURL: string | undefined,
  attributes: Attributes = Object.create(null),
): Promise<Unit> {
  return runWaiting(fetchUnit(specifier, parentURL, attributes, true));
}

async function importUntraced(
  specifier: string,
  parentURL: string,
  attributes?: Attributes,
  isSource = false,
): Promise<unknown> {
  const isPlain = !settings.hasHooks && !registered.hooks && Object.keys(attributes ?? {}).length === 0;
  const key = `${parentURL}\0${specifier}`;
  const known = isPlain ? (imported.get(key) ?? units.get(parentURL)?.dependencies.get(specifier)) : undefined;
  if (known === undefined) {
    native.forgetListings();
    forgetAnswers();
  }
  const unit = await (known ?? findUnit(specifier, parentURL, attributes));
  if (isPlain) imported.set(key, unit);
  if (isSource) return unit.source();
  unit.revealTo();
  await run(unit);
  return native.namespaceOf(unit.handle);
}

export function importModule(
  url: string,
  parentURL: string,
  attributes?: Attributes,
  isSource?: boolean,
): Promise<unknown> {
  const load = () => importUntraced(url, parentURL, attributes, isSource);
  return listenersOf('module.import')?.tracePromise(load, { parentURL, url }) ?? load();
}
