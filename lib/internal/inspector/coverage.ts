// V8's block coverage, written in the form that NODE_V8_COVERAGE promises.

import { atThreadEnd } from 'binding:inspector';
import { describeSourceMaps, noteSourceMaps } from '../modules/source-maps/registry.ts';
import { resolve } from '../path/posix.ts';
import { process, thread } from '../process/process.ts';
import { connectDirectly } from './agent.ts';
import { saveJson } from './output.ts';

let command: ReturnType<typeof connectDirectly> | undefined;
let destination: string | undefined;
let lastStamp = 0;

/** Counts from now on. With a directory, writes the counts there when the thread ends. */
export function recordCoverage(directory: string | undefined): void {
  if (command !== undefined) return;
  command = connectDirectly();
  command('Profiler.enable');
  command('Profiler.startPreciseCoverage', { callCount: true, detailed: true });
  noteSourceMaps();
  if (!directory) return;
  // Children may start in another directory.
  destination = process.env.NODE_V8_COVERAGE = resolve(directory);
  atThreadEnd(() => takeCoverage());
}

/** Writes the counts so far, and starts them again from zero. */
export function takeCoverage(directory = destination): void {
  if (command === undefined || directory === undefined) return;
  const coverage = { ...command('Profiler.takePreciseCoverage'), 'source-map-cache': describeSourceMaps() };
  lastStamp = Math.max(Date.now(), lastStamp + 1);
  saveJson(`${directory}/coverage-${process.pid}-${lastStamp}-${thread.id}.json`, coverage);
}

export function stopCoverage(): void {
  command?.('Profiler.stopPreciseCoverage');
  command = undefined;
}
