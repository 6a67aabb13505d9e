// The size of the heap, now and around each collection.

import * as native from 'binding:heap';
import { recordOf } from '../values.ts';

const CODE =
  'code_and_metadata_size bytecode_and_metadata_size external_script_source_size cpu_profiler_metadata_size'.split(' ');

function labelHeap(sizes: number[]) {
  return {
    total_heap_size: sizes[0],
    total_heap_size_executable: sizes[1],
    total_physical_size: sizes[2],
    total_available_size: sizes[3],
    used_heap_size: sizes[4],
    heap_size_limit: sizes[5],
    malloced_memory: sizes[6],
    peak_malloced_memory: sizes[7],
    does_zap_garbage: sizes[8],
    number_of_native_contexts: sizes[9],
    number_of_detached_contexts: sizes[10],
    total_global_handles_size: sizes[11],
    used_global_handles_size: sizes[12],
    external_memory: sizes[13],
    total_allocated_bytes: sizes[14],
  };
}

function labelSpace([
  space_name,
  space_size,
  space_used_size,
  space_available_size,
  physical_space_size,
]: native.Space) {
  return { space_name, space_size, space_used_size, space_available_size, physical_space_size };
}

export const getHeapStatistics = () => labelHeap(native.statistics());
export const getHeapSpaceStatistics = () => native.spaceStatistics().map(labelSpace);
export const getHeapCodeStatistics = () => recordOf(CODE, native.codeStatistics());

function inCamelCase(fields: object): object {
  const rename = (name: string) => name.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());
  return Object.fromEntries(Object.entries(fields).map(([name, value]) => [rename(name), value]));
}

function describeSample([, , heap, spaces]: native.Sample): object {
  return {
    heapStatistics: inCamelCase(labelHeap(heap)),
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
