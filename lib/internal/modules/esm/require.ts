// `require` of an ES module.

import * as native from 'binding:modules';
import { getOption } from '../../options.ts';
import { process } from '../../process/process.ts';
import { warnExperimental } from '../../process/warnings.ts';
import { Module } from '../commonjs.ts';
import { requireCycle, requireOfAsyncModule } from '../errors.ts';
import { isInDependency, withoutBom } from '../formats.ts';
import { fileOfUrl, urlOfFile } from '../hooked-require.ts';
import { stateOf } from '../state.ts';
import { warnOfMissingType } from './defaults.ts';
import defer * as entry from './entry.ts';
import { complete, explainFailure, fetchUnit, instantiate, runNow, units } from './graph.ts';
import { forgetAnswers } from './pipeline.ts';
import { sourceUnit } from './translate.ts';
import { STATUS, Unit } from './unit.ts';

const MARKED_COPY = 'export * from "real"; export { default } from "real"; export const __esModule = true;';

/** Running the graph now must not need a module that is itself waiting for this `require`. */
function refuseCycles(root: Unit): void {
  const reached = new Set([root]);
  for (const unit of reached) {
    for (const [specifier, dependency] of unit.dependencies) {
      const { status, format, url } = dependency;
      if (status >= STATUS.evaluated) continue;
      const module = format === 'commonjs' ? Module._cache[fileOfUrl(url)] : undefined;
      if (module ? stateOf(module).isRunning : status === STATUS.evaluating) {
        throw requireCycle(`import ${module ? 'CommonJS ' : ''}Module ${specifier}`, fileOfUrl(unit.url));
      }
      reached.add(dependency);
    }
  }
}

/** V8 knows where a module waits only once it has run that far. */
function printAwaits({ handle }: Unit): void {
  native.evaluate(handle).catch(() => {});
  for (const place of native.stalledAwaits(handle))
    process.stderr.write(`Error: unexpected top-level await at ${place}\n`);
}

function runSynchronously(unit: Unit, parent?: string | null): Record<string, unknown> {
  const filename = fileOfUrl(unit.url);
  if (unit.status === STATUS.evaluating) throw requireCycle(`require() ES Module ${filename}`, parent);
  if (unit.status < STATUS.evaluating) refuseCycles(runNow(complete(unit, false)));
  instantiate(unit);
  if (native.isGraphAsync(unit.handle)) {
    if (getOption('--experimental-print-required-tla')) printAwaits(unit);
    throw requireOfAsyncModule(filename, parent);
  }
  const outcome = native.evaluate(unit.handle);
  explainFailure(native.exceptionOf(unit.handle), unit);
  native.settleNow(outcome);
  return native.namespaceOf(unit.handle);
}

/** Transpiled code finds the default export only where `__esModule` is set. */
function exportsOf(unit: Unit, parent?: string | null): unknown {
  const namespace = runSynchronously(unit, parent);
  if ('module.exports' in namespace) return namespace['module.exports'];
  if (!('default' in namespace) || '__esModule' in namespace) return namespace;
  if (unit.required === undefined) {
    const copy = new Unit(unit.url, 'module', MARKED_COPY);
    copy.dependencies.set('real', unit);
    unit.required = runSynchronously(copy);
  }
  return unit.required;
}

function trace(filename: string, parent?: string | null): void {
  const mode: unknown = getOption('--trace-require-module');
  if (mode !== 'all' && (mode !== 'no-node-modules' || isInDependency(parent ?? ''))) return;
  const fact = `CommonJS module ${parent} is loading ES Module ${filename} using require().`;
  warnExperimental(`${fact}\nSupport for loading ES Module in require()`);
}

export function mayBeCommonjs(source: string, filename: string): boolean {
  try {
    return Boolean(native.compileCommonjs(source, filename));
  } catch {
    return false;
  }
}

export function requireModule(
  module: Module,
  source: string,
  filename: string,
  url = urlOfFile(filename),
  parent?: string | null,
): void {
  forgetAnswers();
  const unit = units.get(url) ?? sourceUnit(url, withoutBom(source));
  units.set(url, unit);
  if (module.id !== '.') {
    stateOf(module).isStandIn = true;
    module.exports = exportsOf(unit, parent);
    trace(filename, parent);
  } else {
    delete Module._cache[filename];
    if (native.packageType(filename) === undefined) warnOfMissingType(filename, url);
    entry.runDetectedEntry(unit);
  }
}

/** The `require` of a CommonJS module whose source came from a hook of `register`. */
export function requireThroughHooks(request: string, parentURL: string): unknown {
  const parent = fileOfUrl(parentURL);
  let specifier = request;
  try {
    specifier = urlOfFile(Module._resolveFilename(request, Module._cache[parent]));
  } catch {
    // The hooks may know it.
  }
  const unit = runNow(fetchUnit(specifier, parentURL, specifier.endsWith('.json') ? { type: 'json' } : {}, false));
  const running = unit.format === 'commonjs' && Module._cache[fileOfUrl(unit.url)];
  if (running) return running.exports;
  return unit.format === 'module' ? exportsOf(unit, parent) : runSynchronously(unit, parent).default;
}
