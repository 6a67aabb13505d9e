// `module.register`: asynchronous hooks, run on a thread of their own so that `require` can wait for them.

import { defineError } from '../../errors/coded.ts';
import { reportUncaught } from '../../loop/uncaught.ts';
import { getOption } from '../../options.ts';
import { process } from '../../process/process.ts';
import { warnOnce } from '../../process/warnings.ts';
import { isURL } from '../../url/file.ts';
import { MessageChannel, type MessagePort, receiveNow } from '../../worker/ports.ts';
import { LibraryEntry } from '../../worker/settings.ts';
import { Worker, kCatchUp } from '../../worker/worker.ts';
import { workingFolderUrl } from '../dynamic-import.ts';
import { registered } from '../esm/pipeline.ts';
import type { Link, Method, Reply, Request } from './protocol.ts';

const neverSettled = defineError(Error, 'ERR_ASYNC_LOADER_REQUEST_NEVER_SETTLED', 'Async loader request never settled');

let link: Link | undefined;
let worker: Worker;
let lastId = 0;
const waiting = new Map<number, (reply: Reply) => void>();

function thrownBy(reply: Reply): unknown {
  const [, , error, properties] = reply;
  return error instanceof Error ? Object.assign(error, properties) : error;
}

function receive(reply: Reply): void {
  worker[kCatchUp]();
  if (reply[0] === 'exit') process.exit(reply[1]);
  if (reply[0] === 'crash') return reportUncaught(thrownBy(reply));
  waiting.get(reply[1])?.(reply);
  waiting.delete(reply[1]);
  if (waiting.size === 0) link!.port.unref();
}

function connect(): Link {
  const { port1: port, port2 } = Reflect.construct(MessageChannel, []) as Record<string, MessagePort>;
  const replies = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  const workerData: Link = { port: port2, replies };
  worker = new Worker(new LibraryEntry('internal/modules/register/server'), {
    workerData,
    transferList: [port2],
    argv: process.argv.slice(2),
  });
  worker.unref();
  port.on('message', receive);
  port.unref();
  return { port, replies };
}

function ask<T>(method: Method, values: unknown[], canWait: boolean, transferList?: unknown[]): T | Promise<T> {
  const { port, replies } = (link ??= connect());
  const id = ++lastId;
  port.postMessage([id, method, values] satisfies Request, transferList);
  if (canWait) {
    port.ref();
    return new Promise((resolve, reject) => {
      waiting.set(id, (reply) => {
        if (reply[0] === 'value') resolve(reply[2] as T);
        else if (reply[0] === 'error') reject(thrownBy(reply));
      });
    });
  }
  let answer: Reply | undefined;
  waiting.set(id, (reply) => (answer = reply));
  while (answer === undefined) {
    const count = Atomics.load(replies, 0);
    const received = receiveNow(port);
    if (received) receive(received.message as Reply);
    else Atomics.wait(replies, 0, count);
  }
  if (answer[0] === 'stalled') throw neverSettled();
  if (answer[0] === 'error') throw thrownBy(answer);
  return answer[2] as T;
}

function addHooks(specifier: string, parentURL: string, data?: unknown, transferList?: unknown[]): void {
  registered.hooks ??= {
    resolve: (specifier, context, canWait) => ask('resolve', [specifier, context], canWait),
    load: (url, context, canWait) => ask('load', [url, context], canWait),
    register: (...values) => void ask('register', values.slice(0, 3), false, values[3]),
  };
  registered.hooks.register(specifier, parentURL, data, transferList);
}

export function register(specifier: unknown, parentURL?: unknown, options?: unknown): void {
  warnOnce('`module.register()` is deprecated. Use `module.registerHooks()` instead.', 'DeprecationWarning', 'DEP0205');
  const hasOnlyOptions = typeof parentURL === 'object' && parentURL !== null && !isURL(parentURL);
  const given = ((hasOnlyOptions ? parentURL : options) ?? {}) as {
    parentURL?: unknown;
    data?: unknown;
    transferList?: unknown[];
  };
  addHooks(
    `${specifier}`,
    `${(hasOnlyOptions ? given.parentURL : parentURL) ?? 'data:'}`,
    given.data,
    given.transferList,
  );
}

export function registerFromCommandLine(): void {
  const loaders = getOption('--experimental-loader');
  const calls = loaders.map(
    (loader) => `register(${JSON.stringify(encodeURI(loader).replaceAll("'", '%27'))}, pathToFileURL("./"))`,
  );
  warnOnce(
    "`--experimental-loader` may be removed in the future; instead use `register()`:\n--import 'data:text/javascript," +
      `import { register } from "node:module"; import { pathToFileURL } from "node:url"; ${calls.join('; ')};'`,
    'ExperimentalWarning',
  );
  for (const loader of loaders) addHooks(loader, workingFolderUrl());
}
