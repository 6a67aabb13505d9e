// Worker: a thread as its parent sees it.

import * as native from 'binding:worker';
import { tracing } from '../async/tracing.ts';
import { channel } from '../diagnostics/channel.ts';
import { defineError } from '../errors/coded.ts';
import { EventEmitter } from '../events/emitter.ts';
import * as inspection from '../inspector/threads.ts';
import { Immediate } from '../loop/immediates.ts';
import { nextTick } from '../loop/ticks.ts';
import defer * as timing from '../performance/node-timing.ts';
import { process } from '../process/process.ts';
import type { Readable } from '../stream/readable.ts';
import type { Writable } from '../stream/writable.ts';
import defer * as snapshots from '../v8/heap-snapshot.ts';
import type { ProfileKind } from '../v8/profiles.ts';
import { validateNumber, validateObject } from '../validators.ts';
import defer * as errors from './errors.ts';
import { Line } from './line.ts';
import { MessageChannel, type MessagePort, deliverNext, wrapPort } from './ports.ts';
import { type Briefing, type Notice, type Question, type ResourceLimits, self } from './protocol.ts';
import { LIMIT_NAMES, type WorkerOptions, readSettings } from './settings.ts';
import defer * as stdio from './stdio.ts';
import { openMailbox, receiveInMainThread } from './thread-messages.ts';

type Output = 'stdout' | 'stderr';
type CpuUsage = { user: number; system: number };

const notRunning = defineError(Error, 'ERR_WORKER_NOT_RUNNING', 'Worker instance not running');

const started = channel('worker_threads');

/** The thread as async hooks see it. */
class Handle {
  isReferenced: boolean | undefined = true;

  hasRef(): boolean | undefined {
    return this.isReferenced;
  }

  close(): void {
    this.isReferenced = undefined;
    if (tracing.isOn) tracing.close(this);
  }
}

export const kCatchUp = Symbol('kCatchUp');

export class Worker extends EventEmitter {
  #threadId: number;
  #isOnline = false;
  readonly #handle = new Handle();
  readonly #name: string;
  readonly #limits: ResourceLimits;
  readonly #line: Line;
  readonly #port: MessagePort;
  readonly #stdin: Writable | null;
  readonly #outputs: Partial<Record<Output, Readable>> = {};
  readonly #isCaptured: Record<Output, boolean>;
  /** Answers come in the order of the questions. */
  readonly #asked: PromiseWithResolvers<unknown>[] = [];
  readonly performance = {
    eventLoopUtilization: (one?: timing.Utilization, other?: timing.Utilization): timing.Utilization => {
      const times = native.loopTimes(this.#threadId);
      if (times === undefined) return { idle: 0, active: 0, utilization: 0 };
      if (other) return timing.utilizationBetween(one!, other);
      return timing.utilizationBetween({ idle: times[0], active: times[1] }, one);
    },
  };

  constructor(filename: unknown, options: WorkerOptions = {}) {
    super();
    const { argv, entry, execArgv, limits, name, nodeOptions, variables } = readSettings(filename, options);
    inspection.openInbox();
    const onExit = (code: number, failure: Error | undefined) => this.#finish(code, failure);
    const [threadId, controlId] = native.startWorker(
      name || 'WorkerThread',
      execArgv,
      nodeOptions,
      variables,
      limits,
      onExit,
    );
    if (tracing.isOn) tracing.open('WORKER', this.#handle);
    const { port1, port2 } = new MessageChannel();
    this.#threadId = threadId;
    this.#name = name;
    this.#limits = Object.fromEntries(LIMIT_NAMES.map((limit, index) => [limit, limits[index]]));
    this.#line = new Line(wrapPort(controlId), (notice) => this.#hear(notice));
    this.#port = port1;
    this.#stdin = options.stdin ? stdio.openWriter(this.#line, 'stdin') : null;
    this.#isCaptured = { stdout: Boolean(options.stdout), stderr: Boolean(options.stderr) };
    this.#forwardMessages();
    receiveInMainThread();

    const briefing: Briefing = {
      entry,
      argv,
      name,
      workerData: options.workerData,
      environmentData: self.environmentData,
      resourceLimits: this.#limits,
      tracksDescriptors: options.trackUnmanagedFds ?? true,
      hasStdin: this.#stdin !== null,
      parentPort: port2,
      mailbox: openMailbox(threadId),
    };
    try {
      this.#line.port.postMessage(briefing, [port2, briefing.mailbox, ...(options.transferList ?? [])]);
    } catch (error) {
      native.stopWorker(threadId);
      for (const port of [port2, briefing.mailbox]) port.close();
      throw error;
    }
    if (entry.kind === 'library') return;
    nextTick(() => process.emit('worker', this));
    if (started.hasSubscribers) started.publish({ worker: this });
  }

  /** -1 once it has exited. */
  get threadId(): number {
    return this.#threadId;
  }

  get threadName(): string | null {
    return this.#threadId < 0 ? null : this.#name;
  }

  get resourceLimits(): ResourceLimits {
    return this.#threadId < 0 ? {} : { ...this.#limits };
  }

  get stdin(): Writable | null {
    return this.#stdin;
  }

  get stdout(): Readable {
    return this.#output('stdout');
  }

  get stderr(): Readable {
    return this.#output('stderr');
  }

  postMessage(...message: Parameters<MessagePort['postMessage']>): void {
    if (this.#threadId >= 0) this.#port.postMessage(...message);
  }

  terminate(): Promise<number | undefined> {
    if (this.#threadId < 0) return Promise.resolve(undefined);
    this.ref();
    native.stopWorker(this.#threadId);
    return new Promise((resolve) => this.once('exit', resolve));
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.terminate();
  }

  ref(): void {
    if (this.#threadId < 0) return;
    native.setWorkerReferenced(this.#threadId, (this.#handle.isReferenced = true));
    this.#port.ref();
  }

  unref(): void {
    if (this.#threadId < 0) return;
    native.setWorkerReferenced(this.#threadId, (this.#handle.isReferenced = false));
    this.#port.unref();
  }

  cpuUsage(since?: CpuUsage): Promise<CpuUsage> {
    if (since) {
      validateObject(since, 'prev');
      validateNumber(since.user, 'prev.user', 0);
      validateNumber(since.system, 'prev.system', 0);
    }
    const { user = 0, system = 0 } = since || {};
    return this.#ask<CpuUsage>('cpuUsage').then((now) => ({ user: now.user - user, system: now.system - system }));
  }

  getHeapStatistics(): Promise<object> {
    return this.#ask('heapStatistics');
  }

  getHeapSnapshot(options: object = {}): Promise<Readable> {
    validateObject(options, 'options');
    return this.#ask<ArrayBuffer>('heapSnapshot').then(snapshots.streamSnapshot);
  }

  startCpuProfile() {
    return this.#startProfile('cpu');
  }

  startHeapProfile() {
    return this.#startProfile('heap');
  }

  async #startProfile(kind: ProfileKind) {
    const index = await this.#ask<number>('startProfile', kind);
    let profile: Promise<string> | undefined;
    const stop = () => (profile ??= this.#ask<string>('stopProfile', index));
    return { stop, [Symbol.asyncDispose]: async (): Promise<void> => void (await stop()) };
  }

  #ask<Answer>(question: Question, detail?: unknown): Promise<Answer> {
    if (this.#threadId < 0) return Promise.reject(notRunning());
    const answer = Promise.withResolvers<unknown>();
    this.#asked.push(answer);
    this.#line.hold('answer', true);
    this.#line.send(['ask', question, detail]);
    return answer.promise as Promise<Answer>;
  }

  /** Messages wait in the port for as long as nobody listens. */
  #forwardMessages(): void {
    const forward = (message: unknown) => this.emit('message', message);
    const isOnly = (event: unknown) => event === 'message' && this.listenerCount('message') === 0;
    this.on('newListener', (event: unknown) => isOnly(event) && this.#port.on('message', forward));
    this.on('removeListener', (event: unknown) => isOnly(event) && this.#port.off('message', forward));
    this.#port.on('messageerror', (error: unknown) => this.emit('messageerror', error));
  }

  /** Takes in the output that the thread has sent so far, for which an unreferenced worker holds no loop. */
  [kCatchUp](): void {
    while (deliverNext(this.#line.port));
  }

  #output(name: Output): Readable {
    if (this.#outputs[name] !== undefined) return this.#outputs[name];
    const reader = (this.#outputs[name] = stdio.openReader(this.#line, name, this.#isCaptured[name]));
    if (this.#threadId < 0) this.#line.onData[name]?.(null);
    else if (!this.#isCaptured[name]) pipeQuietly(reader, process[name]);
    return reader;
  }

  #hear(notice: Notice): void {
    if (notice[0] === 'data') {
      this.#output(notice[1] as Output);
    } else if (notice[0] === 'online') {
      this.#isOnline = true;
      this.emit('online');
    } else if (notice[0] === 'error') {
      while (deliverNext(this.#port));
      this.emit('error', errors.unpackError(notice[1]));
    } else if (notice[0] === 'answer') {
      if (notice[2] === undefined) this.#asked.shift()?.resolve(notice[1]);
      else this.#asked.shift()?.reject(errors.unpackError(notice[2]));
      this.#line.hold('answer', this.#asked.length > 0);
    }
  }

  #finish(code: number, failure: Error | undefined): void {
    for (const port of [this.#port, this.#line.port]) while (deliverNext(port));
    this.#threadId = -1;
    for (const port of [this.#port, this.#line.port]) port.close();
    for (const answer of this.#asked.splice(0)) answer.reject(notRunning());
    for (const end of Object.values(this.#line.onData)) end?.(null);
    this.#stdin?.destroy();
    if (failure) nextTick(() => this.emit('error', failure));
    // After the ticks in which the last output flows, and in which an error without a listener is thrown.
    new Immediate(() => this.emit('exit', code === 1 && !this.#isOnline && !failure ? 0 : code), undefined);
    new Immediate(() => this.#handle.close(), undefined);
  }
}

/** Any number of workers may share one destination, which is no leak to warn of. */
function pipeQuietly(source: Readable, destination: Writable): void {
  const limit = destination.getMaxListeners();
  destination.setMaxListeners(0);
  source.pipe(destination, { end: false });
  destination.setMaxListeners(limit);
  source.once('end', () => source.unpipe(destination));
}
