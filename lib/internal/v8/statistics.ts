// The size of the heap, now and around each collection.

import * as native from 'binding:heap';
import { recordOf } from '../values.ts';

const HEAP = (
  'total_heap_size total_heap_size_executable total_physical_size total_available_size used_heap_size ' +
  'heap_size_limit malloced_memory peak_malloced_memory does_zap_garbage number_of_native_contexts ' +
  'number_of_detached_contexts total_global_handles_size used_global_handles_size external_memory ' +
  'total_allocated_bytes'
).split(' ');
const CODE =
  'code_and_metadata_size bytecode_and_metadata_size external_script_source_size cpu_profiler_metadata_size'.split(' ');

function labelSpace([space_name, sizes]: native.Space) {
  const [space_size, space_used_size, space_available_size, physical_space_size] = sizes;
  return { space_name, space_size, space_used_size, space_available_size, physical_space_size };
}

export const getHeapStatistics = () => recordOf(HEAP, native.statistics());
export const getHeapSpaceStatistics = () => native.spaceStatistics().map(labelSpace);
export const getHeapCodeStatistics = () => recordOf(CODE, native.codeStatistics());

function inCamelCase(fields: object): object {
  const rename = (name: string) => name.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());
  return Object.fromEntries(Object.entries(fields).map(([name, value]) => [rename(name), value]));
}

function describeSample([, , heap, spaces]: native.Sample): object {
  return {
    heapStatistics: inCamelCase(recordOf(HEAP, heap)),
    heapSpaceStatistics: spaces.map(labelSpace).map(inCamelCase),
  };
}

/** Each running profiler's collections so far. */
const recordings = new Set<object[]>();

function shareCollections(): void {
  const samples = native.takeCollections();
  for (let index = 1; index < samples.length; index += 2) {
    const [before, after] = [samples[index - 1], samples[index]];
    const collection = {
      gcType: before[0],
      beforeGC: describeSample(before),
      cost: after[1] - before[1],
      afterGC: describeSample(after),
    };
    for (const recording of recordings) recording.push(collection);
  }
}

export class GCProfiler {
  #recording: { startTime: number; statistics: object[] } | undefined;

  start(): void {
    if (this.#recording !== undefined) return;
    shareCollections();
    this.#recording = { startTime: Date.now(), statistics: [] };
    recordings.add(this.#recording.statistics);
    native.recordCollections(true);
  }

  stop(): object | undefined {
    const recording = this.#recording;
    if (recording === undefined) return undefined;
    shareCollections();
    this.#recording = undefined;
    recordings.delete(recording.statistics);
    native.recordCollections(recordings.size > 0);
    return { version: 1, ...recording, endTime: Date.now() };
  }

  [Symbol.dispose](): void {
    this.stop();
  }
}
