// A test or a suite: its place among the others, and its run from the queue to its result.

import { AsyncLocalStorage } from '../async/local-storage.ts';
import defer * as thrown from '../assert/thrown.ts';
import { counted } from '../inspect/primitives.ts';
import { now } from '../performance/clock.ts';
import defer * as aborting from '../../whatwg/abort.ts';
import { SuiteContext, TestContext } from './context.ts';
import type { Details, Place } from './events.ts';
import { causeOf, isTestFailure, testFailure, type TestFailure } from './failure.ts';
import { invoke, watchLimits } from './invoke.ts';
import type { MockTracker } from './mock/tracker.ts';
import {
  callerPlace,
  type Declaration,
  type ExpectedFailure,
  type Limits,
  toExpectedFailure,
  validateLimits,
} from './options.ts';
import { Plan } from './plan.ts';
import { isSelected } from './selection.ts';
import type { Session } from './session.ts';

export type HookKind = 'before' | 'after' | 'beforeEach' | 'afterEach';

interface Hook extends Limits {
  body: Function;
  place: Place;
  /** A `before` or `after` hook runs once, however many wait for it. */
  run?: Promise<void>;
}

/** The test or hook whose code is running, also after any number of callbacks. */
export const running = new AsyncLocalStorage() as {
  getStore(): Activity | undefined;
  run<T>(activity: Activity | undefined, body: () => T): T;
};

export interface Activity {
  node: TestNode;
  hook?: { kind: HookKind; place: Place };
  /** Ends it with an error. Returns false if it had already ended. */
  stop(failure: TestFailure): boolean;
}

const asMark = (given: unknown) =>
  typeof given === 'string' && given !== '' ? given : given !== undefined && given !== false;

export class TestNode implements Activity {
  readonly node = this;
  readonly session: Session;
  readonly parent: TestNode | undefined;
  readonly declaration: Declaration;
  readonly name: string;
  readonly isSuite: boolean;
  readonly id: number;
  readonly nesting: number;
  readonly tags: string[];
  readonly context: TestContext | SuiteContext;
  readonly expectedFailure: ExpectedFailure | undefined;
  readonly diagnostics: string[] = [];
  /** Children that have not started, and those that have but are not yet in the report. */
  readonly waiting: TestNode[] = [];
  readonly unreported: TestNode[] = [];
  readonly #hooks: Record<HookKind, Hook[]> = { before: [], after: [], beforeEach: [], afterEach: [] };
  readonly #ended = Promise.withResolvers<void>();
  readonly #stopped = Promise.withResolvers<void>();
  readonly #timeout: number;
  concurrency: number;
  skip: boolean | string;
  todo: boolean | string;
  plan: Plan | undefined;
  mocks: MockTracker | undefined;
  failure: TestFailure | undefined;
  state: 'waiting' | 'running' | 'closing' | 'ended' = 'waiting';
  hasOnlyBelow = false;
  isAlwaysSelected = false;
  isAnnounced = false;
  /** A test file that reported tests of its own is not itself in the report. */
  isSilent = false;
  number = 0;
  childCount = 0;
  duration = 0;
  #activeCount = 0;
  #failedCount = 0;
  #isStopped = false;
  #startTime: number | undefined;
  #built: unknown;
  #drained: PromiseWithResolvers<void> | undefined;
  #signal: aborting.AbortSignal | undefined;
  /** Children start as soon as they are declared, unless this is a suite or the run has not begun. */
  #admitsChildren = false;

  constructor(session: Session, parent: TestNode | undefined, declaration: Declaration, isSuite: boolean) {
    const { concurrency } = declaration;
    this.session = session;
    this.parent = parent;
    this.declaration = declaration;
    this.name = declaration.name;
    this.isSuite = isSuite;
    this.id = session.nextId++;
    this.nesting = parent === undefined ? -1 : parent.nesting + 1;
    this.tags = [...new Set([...(parent?.tags ?? []), ...(declaration.tags ?? []).map((tag) => tag.toLowerCase())])];
    this.concurrency =
      concurrency === true ? Infinity : concurrency == null ? (parent?.concurrency ?? 1) : concurrency || 1;
    this.#timeout = declaration.timeout ?? (parent === undefined ? session.settings.timeout : parent.#timeout);
    this.skip = asMark(declaration.skip);
    this.todo = asMark(declaration.todo) || Boolean(parent?.todo);
    this.expectedFailure = toExpectedFailure(declaration.expectFailure) ?? parent?.expectedFailure;
    this.plan = declaration.plan === undefined ? undefined : new Plan(declaration.plan);
    this.context = isSuite ? new SuiteContext(this) : new TestContext(this);
  }

  /** The names from the outermost suite to this test. */
  path(): string[] {
    return this.parent === undefined ? [] : [...this.parent.path(), this.name];
  }

  get isIdle(): boolean {
    return this.#activeCount === 0 && this.waiting.length === 0;
  }

  get signal(): aborting.AbortSignal {
    this.#signal ??= aborting.createAbortSignal();
    if (this.state === 'ended' || this.#isStopped) aborting.abortSignal(this.#signal);
    return this.#signal;
  }

  details(): Details {
    return {
      duration_ms: this.duration,
      type: this.isSuite ? 'suite' : 'test',
      ...(this.failure && { error: this.failure }),
    };
  }

  add(declaration: Declaration, isSuite: boolean, prepare?: (child: TestNode) => void): Promise<void> {
    const isLate = this.parent !== undefined && (this.state === 'closing' || this.state === 'ended');
    const parent = isLate ? this.session.root : this;
    const child = new TestNode(this.session, parent, declaration, isSuite);
    prepare?.(child);
    if (isLate)
      child.fail(testFailure('test could not be started because its parent finished', 'parentAlreadyFinished'));
    if (declaration.only) child.requireOnly(parent);
    parent.waiting.push(child);
    parent.#drained ??= Promise.withResolvers();
    if (isSuite) child.#build();
    if (!parent.isSuite || parent.#admitsChildren) this.session.announce('test:enqueue', child);
    parent.#startChildren();
    // A suite's children cannot run until its function returns, so it must not wait for them.
    return parent.isSuite ? Promise.resolve() : child.#ended.promise;
  }

  /** Makes `scope`, and the suites around it, run only the children that are marked `only`. */
  requireOnly(scope: TestNode): void {
    if (!this.session.settings.honoursOnly) {
      this.diagnostics.push("'only' and 'runOnly' require the --test-only command-line option.");
    }
    for (let node: TestNode | undefined = scope; node !== undefined; node = node.isSuite ? node.parent : undefined) {
      node.hasOnlyBelow = true;
    }
  }

  #build(): void {
    const { body } = this.declaration;
    if (body === undefined || this.skip) return;
    const onError = (error: unknown) => this.fail(testFailure(error, 'testCodeFailure'));
    try {
      const result = running.run(this, () => body.call(this.context, this.context));
      if (result !== undefined) this.#built = Promise.resolve(result).catch(onError);
    } catch (error) {
      onError(error);
    }
  }

  addHook(kind: HookKind, body: unknown, limits?: Limits): void {
    validateLimits(limits ?? {});
    const hook: Hook = {
      body: typeof body === 'function' ? body : () => {},
      place: callerPlace(),
      signal: limits?.signal,
      timeout: limits?.timeout,
    };
    this.#hooks[kind].push(hook);
    // The test is under way, so the hook's time is now.
    if (kind === 'before' && !this.isSuite)
      (hook.run = this.#runHook(hook, kind)).catch((failure) => this.fail(failure));
  }

  async runHooks(kind: HookKind, subject: TestNode = this): Promise<void> {
    for (const hook of this.#hooks[kind]) {
      await (subject === this ? (hook.run ??= subject.#runHook(hook, kind)) : subject.#runHook(hook, kind));
    }
  }

  #runHook(hook: Hook, kind: HookKind): Promise<void> {
    const { promise, resolve, reject } = Promise.withResolvers<void>();
    let isOver = false;
    const stop = (error: unknown) => {
      reject(Object.assign(testFailure(causeOf(error), 'hookFailed'), { message: `failed running ${kind} hook` }));
      return !isOver;
    };
    const release = watchLimits(hook, stop);
    if (!hook.signal?.aborted)
      Promise.try(() =>
        running.run({ node: this, hook: { kind, place: hook.place }, stop }, () => invoke(hook.body, this.context)),
      ).then(() => resolve(), stop);
    return promise.finally(() => {
      isOver = true;
      release();
    });
  }

  /** The ancestors that have hooks of a kind, the nearest first. */
  #hookOwners(kind: HookKind): TestNode[] {
    const owners = this.parent === undefined ? [] : this.parent.#hookOwners(kind);
    return this.parent !== undefined && this.parent.#hooks[kind].length > 0 ? [this.parent, ...owners] : owners;
  }

  admitChildren(): void {
    this.#admitsChildren = true;
    if (this.isSuite) for (const child of this.waiting) this.session.announce('test:enqueue', child);
    this.#startChildren();
  }

  #startChildren(): void {
    while (this.#admitsChildren && this.#activeCount < this.concurrency && this.waiting.length > 0) {
      const { random } = this.session;
      const child = random ? this.waiting.splice(random() * this.waiting.length, 1)[0] : this.waiting.shift()!;
      this.#activeCount++;
      void child.#run();
    }
    if (!this.isIdle) return;
    this.#drained?.resolve();
    if (this.parent === undefined && this.#admitsChildren) this.session.onIdle();
  }

  #enlist(): void {
    this.number = ++this.parent!.childCount;
    this.parent!.unreported.push(this);
  }

  async #run(): Promise<void> {
    const parent = this.parent!;
    if (this.#built !== undefined) await Promise.race([this.#built, this.#stopped.promise]);
    if (isSelected(this)) {
      this.#enlist();
      this.state = 'running';
      this.session.announce('test:dequeue', this);
      this.#startTime = now();
      const hasPassedBefore = !this.isSuite && this.session.passedOnAttempt?.(this) !== undefined;
      await (this.skip || this.failure || hasPassedBefore ? undefined : this.#runWithHooks());
      this.#end();
    } else {
      // Without a pause, a long list of tests that are left out would overflow the stack.
      await undefined;
      this.#ended.resolve();
    }
    parent.#activeCount--;
    parent.#startChildren();
  }

  async #runWithHooks(): Promise<void> {
    const { parent, declaration, isSuite } = this;
    const onError = (error: unknown) => this.fail(isTestFailure(error) ? error : testFailure(error, 'testCodeFailure'));
    const stopped = this.#stopped.promise;
    let release: (() => void) | undefined;
    try {
      if (parent!.#hooks.before.length > 0) await Promise.race([parent!.runHooks('before'), stopped]);
      for (const owner of isSuite ? [] : this.#hookOwners('beforeEach').reverse()) {
        await Promise.race([owner.runHooks('beforeEach', this), stopped]);
      }
      const timeout = isSuite ? declaration.timeout : this.#timeout;
      release = watchLimits({ signal: declaration.signal, timeout }, (failure) => this.stop(failure));
      if (this.failure === undefined) await Promise.race([isSuite ? this.#runSuite() : this.#runBody(), stopped]);
    } catch (error) {
      onError(error);
    }
    release?.();
    this.state = 'closing';
    if (!isSuite) this.#applyExpectedFailure();
    for (const owner of isSuite ? [] : this.#hookOwners('afterEach'))
      await owner.runHooks('afterEach', this).catch(onError);
    if (this.#hooks.after.length > 0) await this.runHooks('after').catch(onError);
  }

  async #runSuite(): Promise<void> {
    await this.runHooks('before');
    this.admitChildren();
    await this.#drained?.promise;
  }

  async #runBody(): Promise<void> {
    const { body } = this.declaration;
    this.#admitsChildren = true;
    if (body !== undefined) await running.run(this, () => invoke(body, this.context));
    await this.#drained?.promise;
    await this.plan?.check();
  }

  #applyExpectedFailure(): void {
    const { expectedFailure, failure } = this;
    if (expectedFailure === undefined || this.skip) return;
    this.failure =
      failure === undefined ? testFailure('test was expected to fail but passed', 'expectedFailure') : undefined;
    if (failure === undefined || expectedFailure.match === undefined) return;
    try {
      const error = failure.failureType === 'testCodeFailure' ? failure.cause : failure;
      thrown.expectThrown({ operator: 'throws', stackStartFn: this.#applyExpectedFailure }, { error }, [
        expectedFailure.match,
      ]);
    } catch (mismatch) {
      const message = 'The test failed, but the error did not match the expected validation';
      this.failure = Object.assign(testFailure(message, 'testCodeFailure'), { cause: mismatch });
    }
  }

  /** The first failure stands. */
  fail(failure: TestFailure): void {
    this.failure ??= failure;
  }

  stop(failure: TestFailure): boolean {
    if (this.state === 'ended') return false;
    this.fail(failure);
    if (this.#signal !== undefined) aborting.abortSignal(this.#signal);
    this.#isStopped = true;
    this.#stopped.resolve();
    return true;
  }

  /** Ends every child that has not ended, without waiting for it. */
  cancelChildren(reason = 'test did not finish before its parent and was cancelled'): void {
    const started = [...this.unreported];
    const unstarted = this.waiting.splice(0).filter(isSelected);
    for (const child of unstarted) child.#enlist();
    for (const child of [...started, ...unstarted]) {
      if (child.stop(testFailure(reason, 'cancelledByParent'))) child.#end();
    }
  }

  #end(): void {
    if (this.state === 'ended') return;
    if (!this.skip) this.cancelChildren();
    if (this.#failedCount > 0)
      this.fail(testFailure(`${counted(this.#failedCount, 'subtest')} failed`, 'subtestsFailed'));
    this.state = 'ended';
    this.duration = this.#startTime === undefined ? 0 : Number((now() - this.#startTime).toFixed(6));
    if (this.#signal !== undefined) aborting.abortSignal(this.#signal);
    this.mocks?.reset();
    if (this.failure !== undefined && !this.todo && !this.skip) this.parent!.#failedCount++;
    this.session.onEnded(this);
    this.#ended.resolve();
  }
}
