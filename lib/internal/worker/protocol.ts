// What a worker and its parent say to each other over their control port.

import type { PackedError } from './errors.ts';
import type { MessagePort } from './ports.ts';

export const SHARE_ENV = Symbol.for('nodejs.worker_threads.SHARE_ENV');

export type ResourceLimits = Partial<
  Record<'maxYoungGenerationSizeMb' | 'maxOldGenerationSizeMb' | 'codeRangeSizeMb' | 'stackSizeMb', number>
>;

/** A `library` entry is the id of a module in `lib/` whose export `main` is called. */
export type Entry = { kind: 'file' | 'url' | 'script' | 'library'; text: string };

/** The first message to a worker. */
export interface Briefing {
  entry: Entry;
  argv: string[];
  name: string;
  workerData: unknown;
  environmentData: Map<unknown, unknown>;
  resourceLimits: ResourceLimits;
  tracksDescriptors: boolean;
  hasStdin: boolean;
  parentPort: MessagePort;
  /** Where `postMessageToThread` reaches the worker. */
  mailbox: MessagePort;
}

export type Question = 'cpuUsage' | 'heapStatistics' | 'heapSnapshot' | 'startProfile' | 'stopProfile';

export type StreamName = 'stdin' | 'stdout' | 'stderr';

export type Notice =
  | [kind: 'online']
  | [kind: 'error', error: PackedError]
  | [kind: 'ask', question: Question, detail?: unknown]
  | [kind: 'answer', answer: unknown, failure?: PackedError]
  /** `null` ends the stream. */
  | [kind: 'data', stream: StreamName, chunks: (string | Uint8Array | null)[]]
  | [kind: 'read', stream: StreamName, amount: number];

/** What this thread was told when it started. */
export const self = {
  name: '',
  isInternal: false,
  parentPort: null as MessagePort | null,
  workerData: null as unknown,
  resourceLimits: {} as ResourceLimits,
  environmentData: new Map<unknown, unknown>(),
};
