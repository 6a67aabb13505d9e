// What a test run tells its reporters.

import type { Coverage } from './coverage/summary.ts';
import type { TestFailure } from './failure.ts';

export interface Place {
  file?: string;
  line?: number;
  column?: number;
}

export interface Counts {
  tests: number;
  failed: number;
  passed: number;
  cancelled: number;
  skipped: number;
  todo: number;
  topLevel: number;
  suites: number;
}

export interface Details {
  duration_ms: number;
  type: 'test' | 'suite';
  error?: TestFailure;
  passed?: boolean;
  attempt?: number;
  passed_on_attempt?: number;
}

/** Each kind of event has only some of these. */
export interface EventData extends Place {
  name: string;
  nesting: number;
  testNumber: number;
  details: Details;
  skip?: string | boolean;
  todo?: string | boolean;
  expectFailure?: string | boolean;
  message: string;
  level: 'info' | 'warn' | 'error';
  count: number;
  counts: Counts;
  success: boolean;
  summary: Coverage;
  tests: EventData[];
  [other: string]: unknown;
}

export interface TestEvent {
  type: string;
  data: EventData;
}

/** Turns each event into text. It is called once more, with nothing, when the run is over. */
export type Formatter = (event?: TestEvent) => string;
