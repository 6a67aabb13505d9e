// One run: the root of its tests, the order of its report and its totals.

import { setImmediate } from '../loop/immediates.ts';
import { now } from '../performance/clock.ts';
import type { Counts, EventData, TestEvent } from './events.ts';
import { isCancellation, type TestFailure } from './failure.ts';
import { isSelected } from './selection.ts';
import { seededRandom, type Settings } from './settings.ts';
import { TestNode } from './tree.ts';

/** Is called with nothing when the run is over. */
export type Listener = (event?: TestEvent) => void;

const NO_COUNTS: Counts = { tests: 0, failed: 0, passed: 0, cancelled: 0, skipped: 0, todo: 0, topLevel: 0, suites: 0 };

export class Session {
  readonly settings: Settings;
  readonly random: (() => number) | undefined;
  readonly root: TestNode;
  readonly listeners: Listener[] = [];
  /** Steps after the last test, and then reports that follow the totals. */
  readonly closers: (() => unknown)[] = [];
  readonly lastReports: (() => void)[] = [];
  readonly #files = new WeakMap<TestNode, string | undefined>();
  readonly #held = new Map<TestNode, (() => void)[]>();
  #counts = { ...NO_COUNTS };
  #startTime = now();
  /** A runner's child leaves the totals to the runner. */
  hasTotals = true;
  /** Set when earlier attempts are remembered. */
  passedOnAttempt: ((node: TestNode) => number | undefined) | undefined;
  nextId = 0;
  attempt = 0;
  isSuccess = true;
  isOver = false;
  isFullyDeclared = false;
  /** Whether to wait for what tests have left running, which may yet fail. */
  endsWithProcess = false;
  /** The file whose top-level tests are being declared. */
  currentFile: string | undefined;
  /** Called whenever no test is left to run; more may yet be declared. */
  whenDrained: (() => void) | undefined;
  #closing: Promise<void> | undefined;

  constructor(settings: Settings) {
    this.settings = settings;
    this.random = settings.randomSeed === undefined ? undefined : seededRandom(settings.randomSeed);
    this.root = new TestNode(this, undefined, { name: '<root>', body: undefined, place: {} }, false);
  }

  emit(type: string, data?: Partial<EventData>): void {
    const event = { type, data: data && Object.setPrototypeOf(data, null) };
    for (const listener of this.listeners) listener(event);
  }

  note(message: string, level: EventData['level'] = 'info'): void {
    this.emit('test:diagnostic', { nesting: 0, message, level });
  }

  fileOf(node: TestNode): string | undefined {
    return node.nesting > 0 ? this.fileOf(node.parent!) : (this.#files.get(node) ?? this.currentFile);
  }

  announce(type: string, node: TestNode, extra: Partial<EventData> = { type: node.details().type }): void {
    if (type === 'test:enqueue') {
      if (node.nesting === 0) this.#files.set(node, this.currentFile);
      if (!isSelected(node)) return;
    }
    const { nesting, name, id: testId, tags } = node;
    this.emit(type, { nesting, name, ...extra, testId, parentId: node.parent?.id, tags, ...node.declaration.place });
  }

  #result(node: TestNode): Partial<EventData> {
    const { skip, todo, expectedFailure } = node;
    const mark = skip
      ? { skip }
      : todo
        ? { todo }
        : expectedFailure
          ? { expectFailure: expectedFailure.label ?? true }
          : {};
    const history = this.passedOnAttempt && { attempt: this.attempt, passed_on_attempt: this.passedOnAttempt(node) };
    return { testNumber: node.number, details: { ...node.details(), ...history }, ...mark };
  }

  onEnded(node: TestNode): void {
    this.announce('test:complete', node, {
      ...this.#result(node),
      details: { ...node.details(), passed: !node.failure },
    });
    this.#reportEnded(this.root);
  }

  /** Runs `report` once every top-level test before `node` is in the report. */
  inTurn(node: TestNode, report: () => void): void {
    if (this.root.unreported[0] === node) report();
    else if (this.#held.get(node)?.push(report) === undefined) this.#held.set(node, [report]);
  }

  /** Reports in the order of declaration, so a test that ends early waits for those before it. */
  #reportEnded(parent: TestNode): void {
    for (let node = parent.unreported[0]; node !== undefined; node = parent.unreported[0]) {
      for (const report of this.#held.get(node) ?? []) report();
      this.#held.delete(node);
      this.#reportEnded(node);
      if (node.state !== 'ended') return;
      parent.unreported.shift();
      if (node.isSilent) continue;
      this.#reportStart(node);
      if (node.childCount > 0)
        this.emit('test:plan', { nesting: node.nesting + 1, count: node.childCount, ...node.declaration.place });
      const result = { ...this.#result(node), nesting: node.nesting } as EventData;
      this.count(result);
      this.announce(node.failure ? 'test:fail' : 'test:pass', node, result);
      for (const message of node.diagnostics) {
        this.emit('test:diagnostic', { nesting: node.nesting, message, level: 'info', ...node.declaration.place });
      }
    }
  }

  #reportStart(node: TestNode): void {
    if (node.isAnnounced || node.parent === undefined) return;
    node.isAnnounced = true;
    this.#reportStart(node.parent);
    this.announce('test:start', node, {});
  }

  /** Adds a result to the totals. One of the top level gets its number here, as files share that level. */
  count(result: EventData): void {
    const counts = this.#counts;
    const { error, type } = result.details;
    if (result.nesting === 0) result.testNumber = ++counts.topLevel;
    if (error !== undefined && !result.todo && !result.skip) this.isSuccess = false;
    if (type === 'suite') return void counts.suites++;
    counts.tests++;
    counts[
      result.skip ? 'skipped' : result.todo ? 'todo' : isCancellation(error) ? 'cancelled' : error ? 'failed' : 'passed'
    ]++;
  }

  onIdle(): void {
    const finish = async () => {
      if (!this.root.isIdle) return;
      if (this.root.childCount > 0) await this.#runAfterHooks();
      this.whenDrained?.();
    };
    // The program may be about to declare its next test.
    if (this.isFullyDeclared) void finish();
    else setImmediate(finish);
  }

  #runAfterHooks(): Promise<void> {
    return this.root.runHooks('after').catch((failure: TestFailure) => this.root.fail(failure));
  }

  close(): Promise<void> {
    return (this.#closing ??= this.#close());
  }

  async #close(): Promise<void> {
    this.root.cancelChildren('Promise resolution is still pending but the event loop has already resolved');
    await this.#runAfterHooks();
    for (const closer of this.closers.splice(0)) await closer();
    this.#summarize();
  }

  #summarize(): void {
    const { root } = this;
    root.cancelChildren();
    if (root.failure !== undefined && this.isSuccess) {
      const result = { name: this.currentFile ?? root.name, nesting: 0, details: root.details() } as EventData;
      this.emit('test:start', { nesting: 0, name: result.name });
      this.count(result);
      this.emit('test:fail', result);
    }
    this.isOver = true;
    for (const message of root.diagnostics) this.note(message);
    this.reportTotals();
    for (const listener of this.listeners) listener();
  }

  reportTotals(): void {
    const counts = { ...this.#counts };
    const duration = Number((now() - this.#startTime).toFixed(6));
    const { tests, suites, passed: pass, failed: fail, cancelled, skipped, todo } = counts;
    this.emit('test:plan', { nesting: 0, count: counts.topLevel });
    if (this.hasTotals) {
      if (this.random) this.note(`Randomized test order seed: ${this.settings.randomSeed}`);
      const totals = { tests, suites, pass, fail, cancelled, skipped, todo, duration_ms: duration };
      for (const [name, total] of Object.entries(totals)) this.note(`${name} ${total}`);
    }
    for (const report of this.lastReports) report();
    this.emit('test:summary', { success: this.isSuccess, counts, duration_ms: duration, file: this.currentFile });
  }

  /** Each round of watch mode has totals of its own. */
  resetTotals(): void {
    this.#counts = { ...NO_COUNTS };
    this.#startTime = now();
    this.isSuccess = true;
  }
}
