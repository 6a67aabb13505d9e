// exec and execFile: a child whose output is collected for a callback.

import { Buffer } from '../buffer/buffer.ts';
import { type Encoding, normalizeEncoding } from '../buffer/encodings.ts';
import { errorName } from '../errors/system.ts';
import { clearTimeout, setTimeout } from '../loop/timers.ts';
import type { Socket } from '../net/socket.ts';
import { kCustomPromisify } from '../util/promisify.ts';
import type { ChildProcess } from './child-process.ts';
import { outputTooLong } from './errors.ts';
import { DEFAULT_MAX_BUFFER, type ExecCallback, sortExecFileArguments, withShell } from './exec-arguments.ts';
import { type SpawnOptions, checkLimits, refuseNullBytes } from './options.ts';
import { spawn } from './spawn.ts';

/** Gathers a stream up to `limit` bytes. The result gives what has come so far. */
function gather(stream: Socket | null, encoding: Encoding | undefined, limit: number, onExcess: () => void) {
  const pieces: (Buffer | string)[] = [];
  let room = limit;
  if (encoding !== undefined) stream?.setEncoding(encoding);
  stream?.on('data', (piece: Buffer | string) => {
    if (room < 0) return;
    const size =
      typeof piece === 'string' ? Buffer.byteLength(piece, stream.readableEncoding as Encoding) : piece.length;
    pieces.push(size > room ? piece.slice(0, room) : piece);
    room -= size;
    if (room < 0) onExcess();
  });
  return () => (encoding || stream?.readableEncoding ? pieces.join('') : Buffer.concat(pieces as Buffer[]));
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
  const timer = timeout ? setTimeout(stop, timeout) : undefined;
  const encoding = 'encoding' in options ? options.encoding && normalizeEncoding(options.encoding) : 'utf8';
  const limit = options.maxBuffer ?? DEFAULT_MAX_BUFFER;
  const stdout = gather(child.stdout, encoding || undefined, limit, () => stop(outputTooLong('stdout')));
  const stderr = gather(child.stderr, encoding || undefined, limit, () => stop(outputTooLong('stderr')));

  const report = (code: number | null, endedBy: string | null) => {
    if (isReported) return;
    isReported = true;
    clearTimeout(timer);
    if (failure === undefined && code === 0) return callback?.(null, stdout(), stderr());
    const cmd = [file, ...args].join(' ');
    failure ??= Object.assign(new Error(`Command failed: ${cmd}\n${stderr()}`), {
      code: code !== null && code < 0 ? errorName(code) : code,
      killed: child.killed || wasStopped,
      signal: endedBy,
    });
    callback?.(Object.assign(failure, { cmd }), stdout(), stderr());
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
