// exec and execFile: a child whose output is collected for a callback.

import { Buffer } from '../buffer/buffer.ts';
import { type Encoding, normalizeEncoding } from '../buffer/encodings.ts';
import { errorName } from '../errors/system.ts';
import { clearTimeout, setTimeout } from '../loop/timers.ts';
import type { Socket } from '../net/socket.ts';
import { kCustomPromisify } from '../symbols.ts';
import { type ChildProcess, type OutputSource, outputOf } from './child-process.ts';
import { outputTooLong } from './errors.ts';
import { DEFAULT_MAX_BUFFER, type ExecCallback, sortExecFileArguments, withShell } from './exec-arguments.ts';
import { type SpawnOptions, checkLimits, refuseNullBytes } from './options.ts';
import defer * as piping from './pipes.ts';
import type { ChildPipe, Collector } from './pipes.ts';
import { spawn } from './spawn.ts';

/** Longer output is decoded as it comes. */
const MOST_COLLECTED = 64 * 1024;

/** Gathers one of a child's outputs, up to `limit` bytes. */
class Output implements Collector {
  readonly capacity: number;
  readonly #pipe: ChildPipe | undefined;
  readonly #encoding: Encoding | undefined;
  readonly #onExcess: () => void;
  readonly #pieces: (Buffer | string)[] = [];
  #socket: Socket | undefined = undefined;
  #room: number;

  constructor(source: OutputSource, encoding: Encoding | undefined, limit: number, onExcess: () => void) {
    // The limit counts decoded text, where a bad byte takes three.
    this.capacity = Math.min(limit / 3, MOST_COLLECTED);
    this.#encoding = encoding;
    this.#onExcess = onExcess;
    this.#room = limit;
    if (source instanceof piping.ChildPipe) (this.#pipe = source).collectWith(this);
    else if (source) this.attach(source, Buffer.alloc(0));
  }

  attach(socket: Socket, earlier: Buffer): void {
    this.#socket = socket;
    if (this.#encoding !== undefined) socket.setEncoding(this.#encoding);
    const { decoder } = socket._readableState;
    if (earlier.length > 0) this.#add(decoder?.write(earlier as never) ?? earlier);
    if (socket.destroyed && decoder) this.#add(decoder.end());
    socket.on('data', (piece: Buffer | string) => this.#add(piece));
  }

  /** What has come so far. */
  result(): string | Buffer {
    if (this.#socket?.readableEncoding) return this.#pieces.join('');
    if (this.#socket !== undefined) return Buffer.concat(this.#pieces as Buffer[]);
    const bytes = this.#pipe?.collected() ?? Buffer.alloc(0);
    return this.#encoding === undefined ? bytes : bytes.toString(this.#encoding);
  }

  #add(piece: Buffer | string): void {
    if (this.#room < 0) return;
    const size = Buffer.byteLength(piece, this.#socket!.readableEncoding as Encoding);
    this.#pieces.push(size > this.#room ? piece.slice(0, this.#room) : piece);
    this.#room -= size;
    if (this.#room < 0) this.#onExcess();
  }
}

export function execFile(file: unknown, second?: unknown, third?: unknown, fourth?: unknown): ChildProcess {
  const { args, options, callback } = sortExecFileArguments(second, third, fourth);
  const killSignal = checkLimits(options);
  refuseNullBytes(options.argv0, 'options.argv0');
  const { cwd, env, gid, shell, signal, uid, windowsHide, timeout } = options;
  const child = spawn(file, args, { cwd, env, gid, shell, signal, uid, windowsHide: Boolean(windowsHide) });
  let failure: Error | undefined;
  let wasStopped = false;
  let isReported = false;

  const closePipes = () => [child.stdout, child.stderr].forEach((pipe) => pipe?.destroy());
  const stop = (reason?: Error) => {
    failure ??= reason;
    wasStopped = true;
    closePipes();
    child.kill(killSignal);
  };
  const timeOut = () => {
    child.timedOut = true;
    stop();
  };
  const timer = timeout ? setTimeout(timeOut, timeout) : undefined;
  const encoding = 'encoding' in options ? options.encoding && normalizeEncoding(options.encoding) : 'utf8';
  const limit = options.maxBuffer ?? DEFAULT_MAX_BUFFER;
  const stdout = new Output(outputOf(child, 'stdout'), encoding || undefined, limit, () =>
    stop(outputTooLong('stdout')),
  );
  const stderr = new Output(outputOf(child, 'stderr'), encoding || undefined, limit, () =>
    stop(outputTooLong('stderr')),
  );

  const report = (code: number | null, endedBy: string | null) => {
    if (isReported) return;
    isReported = true;
    clearTimeout(timer);
    if (failure === undefined && code === 0) return callback?.(null, stdout.result(), stderr.result());
    const cmd = [file, ...args].join(' ');
    failure ??= Object.assign(new Error(`Command failed: ${cmd}\n${stderr.result()}`), {
      code: code !== null && code < 0 ? errorName(code) : code,
      killed: child.killed || wasStopped,
      signal: endedBy,
    });
    callback?.(Object.assign(failure, { cmd, timedOut: child.timedOut }), stdout.result(), stderr.result());
  };
  child.on('close', report);
  child.on('error', (error: Error) => {
    failure = error;
    closePipes();
    report(null, null);
  });
  return child;
}

export function exec(command: unknown, options?: SpawnOptions | ExecCallback, callback?: ExecCallback): ChildProcess {
  if (typeof options === 'function') return execFile(command, withShell(command, undefined), options);
  return execFile(command, withShell(command, options), callback);
}

for (const run of [exec, execFile] as ((...args: unknown[]) => ChildProcess)[]) {
  const promised = (...args: unknown[]) => {
    const { promise, resolve, reject } = Promise.withResolvers();
    const child = run(...args, (error: Error | null, stdout: unknown, stderr: unknown) => {
      if (error === null) resolve({ stdout, stderr });
      else reject(Object.assign(error, { stdout, stderr }));
    });
    return Object.assign(promise, { child });
  };
  Object.defineProperty(promised, 'name', { value: run.name });
  Object.defineProperty(run, kCustomPromisify, { value: promised });
}
