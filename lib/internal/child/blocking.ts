// spawnSync, execFileSync and execSync.

import * as native from 'binding:child';
import { Buffer, FastBuffer } from '../buffer/buffer.ts';
import type { Encoding } from '../buffer/encodings.ts';
import { invalidArgType } from '../errors/common.ts';
import { process } from '../process/process.ts';
import { DEFAULT_MAX_BUFFER, sortExecFileArguments, withShell } from './exec-arguments.ts';
import { PIPE, launchError, planStdio, toLaunch } from './launch.ts';
import { type Invocation, type SpawnOptions, checkLimits, describeCommand, signalName } from './options.ts';

type Output = Buffer | string | null;

interface Run {
  error?: Error;
  status: number | null;
  signal: string | null;
  output: Output[] | null;
  pid: number;
  stdout?: Output;
  stderr?: Output;
}

function inputBytes({ input, encoding }: SpawnOptions): ArrayBufferView[] {
  if (!input) return [];
  if (ArrayBuffer.isView(input)) return [input];
  if (typeof input === 'string') return [Buffer.from(input, encoding === 'buffer' ? 'utf8' : (encoding as Encoding))];
  throw invalidArgType('options.stdio[0]', ['Buffer', 'TypedArray', 'DataView', 'string'], input);
}

/** `process.binding('spawn_sync')`: coverage tools wrap its method to change every child's environment. */
export const blockingSpawner = { spawn: runToEnd };

export function spawnSync(file: unknown, args?: unknown, options?: unknown): Run {
  return blockingSpawner.spawn(describeCommand(file, args, options));
}

function runToEnd(command: Invocation): Run {
  const killSignal = checkLimits(command);
  const plan = planStdio(command.stdio, true);
  const inputs = inputBytes(command);
  if (inputs.length > 0) plan.sources[0] = PIPE;
  const maxBuffer = 'maxBuffer' in command ? command.maxBuffer || Infinity : DEFAULT_MAX_BUFFER;
  const launch = toLaunch(command, command.envPairs, plan);
  const [errno, pid, code, signal, outputs] = native.run(launch, inputs, command.timeout ?? 0, maxBuffer, killSignal);

  const { encoding } = command;
  const decode = (bytes: Buffer) => (encoding && encoding !== 'buffer' ? bytes.toString(encoding as Encoding) : bytes);
  const output = outputs?.map((bytes, number) => (bytes && number > 0 ? decode(new FastBuffer(bytes)) : null)) ?? null;
  return {
    ...(errno !== 0 && { error: launchError(errno, 'spawnSync', command.file, command.args) }),
    status: output !== null && signal === 0 ? code : null,
    signal: signalName(signal),
    output,
    pid,
    stdout: output?.[1],
    stderr: output?.[2],
  };
}

function runOrThrow(file: unknown, args: unknown[], options: SpawnOptions, shown: string): Output | undefined {
  const run = spawnSync(file, args, options);
  if (!options.stdio && run.stderr?.length) process.stderr.write(run.stderr);
  if (run.error === undefined && run.status === 0) return run.stdout;
  const complaint = run.stderr?.length ? `\n${run.stderr}` : '';
  throw Object.assign(run.error ?? new Error(`Command failed: ${shown}${complaint}`), run);
}

export function execFileSync(file: unknown, second?: unknown, third?: unknown): Output | undefined {
  const { args, options } = sortExecFileArguments(second, third, undefined);
  return runOrThrow(file, args, options, [options.argv0 || file, ...args].join(' '));
}

export function execSync(command: unknown, options?: SpawnOptions): Output | undefined {
  return runOrThrow(command, [], withShell(command, options), command as string);
}
