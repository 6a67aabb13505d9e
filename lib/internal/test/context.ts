// The `t` that a test, a suite or a hook is given.

import { assertions } from '../assert/assertions.ts';
import { invalidArgType } from '../errors/common.ts';
import { clearTimeout, setTimeout } from '../loop/timers.ts';
import { process } from '../process/process.ts';
import { validateFunction, validateNumber, validateObject, validateString, validateUint32 } from '../validators.ts';
import { testFailure } from './failure.ts';
import defer * as tracking from './mock/tracker.ts';
import { declare, type Limits, type TestOptions } from './options.ts';
import { Plan } from './plan.ts';
import defer * as snapshots from './snapshots.ts';
import type { TestNode } from './tree.ts';

const LONGEST_WAIT = 2 ** 31 - 1;
const { AssertionError: _, ...builtIn } = assertions;

const contextAssertions: Record<string, Function> = {
  ...builtIn,
  snapshot(this: TestContext, value: unknown, options?: object): void {
    snapshots.checkSnapshot(this, value, options);
  },
  fileSnapshot(value: unknown, path: unknown, options?: object): void {
    snapshots.checkFileSnapshot(value, path, options);
  },
};

export function register(name: unknown, fn: unknown): void {
  validateString(name, 'name');
  validateFunction(fn, 'fn');
  contextAssertions[name] = fn;
}

/** `test`, with `test.skip` and its like. */
export function withShorthands(add: (parts: unknown[], overrides?: TestOptions) => Promise<void>) {
  const test = (...parts: unknown[]) => add(parts);
  const marked = (mark: string) => [mark, (...parts: unknown[]) => add(parts, { [mark]: true })];
  return Object.assign(test, Object.fromEntries(['expectFailure', 'skip', 'todo', 'only'].map(marked)) as object);
}

export class SuiteContext {
  readonly #node: TestNode;

  constructor(node: TestNode) {
    this.#node = node;
  }

  get name(): string {
    return this.#node.name;
  }

  get fullName(): string {
    return this.#node.path().join(' > ') || this.name;
  }

  get filePath(): string | undefined {
    return this.#node.session.fileOf(this.#node);
  }

  get signal(): object {
    return this.#node.signal;
  }

  get passed(): boolean {
    return this.#node.failure === undefined && (this.#node.state === 'closing' || this.#node.state === 'ended');
  }

  get attempt(): number {
    return this.#node.session.attempt;
  }

  diagnostic(message: string): void {
    this.#node.diagnostics.push(message);
  }

  log(message: unknown, data?: unknown): void {
    validateString(message, 'message');
    this.#node.session.announce('test:log', this.#node, { message, data });
  }
}

export class TestContext extends SuiteContext {
  readonly #node: TestNode;
  #assert: object | undefined;
  #test: object | undefined;

  constructor(node: TestNode) {
    super(node);
    this.#node = node;
  }

  get error(): unknown {
    return this.#node.failure ?? null;
  }

  get tags(): readonly string[] {
    return Object.freeze([...this.#node.tags]);
  }

  get workerId(): number | undefined {
    return Number(process.env.NODE_TEST_WORKER_ID) || undefined;
  }

  get mock(): tracking.MockTracker {
    return (this.#node.mocks ??= new tracking.MockTracker());
  }

  get assert(): object {
    const counted = ([name, assertion]: [string, Function]) => [
      name,
      (...values: unknown[]) => {
        this.#node.plan?.count();
        return Reflect.apply(assertion, this, values);
      },
    ];
    return (this.#assert ??= Object.setPrototypeOf(
      Object.fromEntries(Object.entries(contextAssertions).map(counted)),
      null,
    ));
  }

  get test(): object {
    return (this.#test ??= withShorthands((parts, overrides) => {
      this.#node.plan?.count();
      return this.#node.add(declare(parts, overrides), false);
    }));
  }

  plan(count: unknown, options: { wait?: unknown } = {}): void {
    if (this.#node.plan !== undefined) throw testFailure('cannot set plan more than once', 'testCodeFailure');
    validateUint32(count, 'count');
    validateObject(options, 'options');
    const { wait = false } = options;
    if (typeof wait === 'number') validateNumber(wait, 'options.wait', 0, LONGEST_WAIT);
    else if (typeof wait !== 'boolean') throw invalidArgType('options.wait', ['boolean', 'number'], wait);
    this.#node.plan = new Plan(count, wait);
  }

  runOnly(isOn: unknown): void {
    if (isOn) this.#node.requireOnly(this.#node);
    else this.#node.hasOnlyBelow = false;
  }

  skip(message?: string): void {
    this.#node.skip = message || true;
  }

  todo(message?: string): void {
    this.#node.todo = message || true;
  }

  before(fn: unknown, options?: Limits): void {
    this.#node.addHook('before', fn, options);
  }

  after(fn: unknown, options?: Limits): void {
    this.#node.addHook('after', fn, options);
  }

  beforeEach(fn: unknown, options?: Limits): void {
    this.#node.addHook('beforeEach', fn, options);
  }

  afterEach(fn: unknown, options?: Limits): void {
    this.#node.addHook('afterEach', fn, options);
  }

  waitFor(condition: unknown, options: { interval?: number; timeout?: number } = {}): Promise<unknown> {
    validateFunction(condition, 'condition');
    validateObject(options, 'options');
    const { interval = 50, timeout = 1000 } = options;
    validateNumber(interval, 'options.interval', 0, LONGEST_WAIT);
    validateNumber(timeout, 'options.timeout', 0, LONGEST_WAIT);
    const { promise, resolve, reject } = Promise.withResolvers();
    let lastFailure: ErrorOptions | undefined;
    let isOver = false;
    let pause: ReturnType<typeof setTimeout> | undefined;
    const limit = setTimeout(() => reject(new Error('waitFor() timed out', lastFailure)), timeout);
    const poll = () =>
      Promise.try(condition as () => unknown).then(resolve, (cause) => {
        lastFailure = { cause };
        if (!isOver) pause = setTimeout(poll, interval);
      });
    void poll();
    return promise.finally(() => {
      isOver = true;
      clearTimeout(limit);
      clearTimeout(pause);
    });
  }
}
