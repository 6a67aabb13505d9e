// A program whose entry is an ES module, or must wait for those of `--import`.

import * as native from 'binding:modules';
import { reportUncaught } from '../../loop/uncaught.ts';
import { getOption } from '../../options.ts';
import { ending, process } from '../../process/process.ts';
import { workingFolderUrl } from '../dynamic-import.ts';
import defer * as registration from '../register/client.ts';
import { warnExperimental } from '../../process/warnings.ts';
import { findUnit, run, units } from './graph.ts';
import { sourceUnit } from './translate.ts';
import type { Unit } from './unit.ts';

let awaited: Unit | undefined;
let hasPreloaded = false;

function reportStalled(): void {
  if (awaited === undefined || getOption('--warnings') === false) return;
  for (const place of native.stalledAwaits(awaited.handle)) {
    process.stderr.write(`Warning: Detected unsettled top-level await at ${place}\n\n\n`);
  }
}

function runAwaited(unit: Unit): Promise<void> {
  awaited = unit;
  return run(unit);
}

async function preload(): Promise<void> {
  hasPreloaded = true;
  if (getOption('--experimental-loader').length > 0) registration.registerFromCommandLine();
  for (const specifier of getOption('--import')) await runAwaited(await findUnit(specifier, workingFolderUrl()));
}

async function start(main: () => unknown): Promise<void> {
  ending.onStall = reportStalled;
  try {
    if (!hasPreloaded) await preload();
    await main();
  } catch (error) {
    reportUncaught(error, true);
  }
  ending.onStall = undefined;
}

export function afterImports(main: () => void): void {
  start(main);
}

export function importEntry(url: string): void {
  if (getOption('--entry-url') === true) warnExperimental('--entry-url');
  start(async () => runAwaited(await findUnit(url, undefined)));
}

export function evaluateEntry(source: string, url: string): void {
  start(() => {
    const unit = Object.assign(sourceUnit(url, source), { isMain: true });
    units.set(url, unit);
    return runAwaited(unit);
  });
}

/** For an entry that began to load as CommonJS. */
export function runDetectedEntry(unit: Unit): void {
  delete (process as { mainModule?: unknown }).mainModule;
  unit.isMain = true;
  start(() => runAwaited(unit));
}
