// The `process` object. It is bare here, so that any module can import it; setup.ts fills it in.

import type { EventEmitter } from '../events/emitter.ts';
import type * as stdio from '../stdio/streams.ts';
import type { fixedMembers, methods } from './setup.ts';

interface Members {
  argv: string[];
  argv0: string;
  execArgv: string[];
  execPath: string;
  env: Record<string, string | undefined>;
  pid: number;
  ppid: number;
  title: string;
  exitCode: number | string | null | undefined;
  versions: Record<string, string | undefined>;
  allowedNodeEnvironmentFlags: ReadonlySet<string>;
  stdin: ReturnType<typeof stdio.getStdin>;
  stdout: ReturnType<typeof stdio.getStdout>;
  stderr: ReturnType<typeof stdio.getStderr>;
  noDeprecation?: boolean;
  noProcessWarnings?: boolean;
  throwDeprecation?: boolean;
  traceDeprecation?: boolean;
  traceProcessWarnings?: boolean;
  mainModule?: object;
  domain: unknown;
  _exiting: boolean;
  _eval?: string;
  _preload_modules: string[];
}

type Fixed = typeof fixedMembers;
type Methods = typeof methods;

export interface Process extends EventEmitter, Members, Fixed, Methods {}

// Its maker's name shows in messages, as `#<process>`.
export const process: Process = Reflect.construct(function process() {}, []);

/** Behind `process._exiting` and `process.exitCode`. */
export const ending = {
  hasBegun: false,
  code: undefined as number | undefined,
  /** Set while the entry waits at a top-level `await`; it says where. */
  onStall: undefined as (() => void) | undefined,
};

/** 0 is the main thread. */
export const thread = { id: 0 };
