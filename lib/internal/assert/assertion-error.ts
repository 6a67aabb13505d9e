import defer * as inspection from '../inspect/inspect.ts';
import type { InspectOptions } from '../inspect/options.ts';
import { kInspect } from '../symbols.ts';
import { validateObject } from '../validators.ts';
import defer * as messages from './messages.ts';

export interface Failure {
  message?: unknown;
  actual?: unknown;
  expected?: unknown;
  operator?: string;
  stackStartFn?: Function;
  diff?: string;
  /** Several failures that are reported as one. */
  details?: Failure[];
}

/** A copy that prints without its stack, which says nothing about how two errors differ. */
function withoutStack(error: Error): Error {
  const copy = Object.assign(Object.create(Object.getPrototypeOf(error)), error);
  Object.defineProperty(copy, 'message', { value: error.message });
  if (Object.hasOwn(error, 'cause')) {
    const { cause } = error;
    Object.defineProperty(copy, 'cause', { value: hasStack(cause) && cause !== error ? withoutStack(cause) : cause });
  }
  return copy;
}

function hasStack(value: unknown): value is Error {
  return value instanceof Error && 'stack' in value;
}

function abridge(value: unknown): unknown {
  if (typeof value !== 'string') return value;
  const lines = value.split('\n', 11);
  if (lines.length > 10) return `${lines.slice(0, 10).join('\n')}\n...`;
  // Node too keeps the end of a long line, not its start.
  return value.length > 512 ? `${value.slice(512)}...` : value;
}

export class AssertionError extends Error {
  declare generatedMessage: boolean;
  declare code: string;
  declare actual: unknown;
  declare expected: unknown;
  declare operator: string | undefined;
  declare diff: string;

  constructor(options: Failure) {
    validateObject(options, 'options');
    const { message, operator, details, diff = 'simple' } = options;
    let { actual, expected } = options;
    const isFull = diff === 'full';
    let text: string;
    if (message != null) {
      const isCompared = operator?.endsWith('trictEqual') && messages.hasDiff(operator);
      text = isCompared
        ? messages.describeDifference(actual, expected, operator!, isFull, String(message))
        : String(message);
    } else {
      if (hasStack(actual) && hasStack(expected)) [actual, expected] = [withoutStack(actual), withoutStack(expected)];
      text = messages.describeFailure(actual, expected, operator, isFull);
    }
    super(text);
    this.generatedMessage = !message;
    const name = { value: 'AssertionError [ERR_ASSERTION]', writable: true, configurable: true };
    Object.defineProperty(this, 'name', name);
    this.code = 'ERR_ASSERTION';
    if (details === undefined) Object.assign(this, { actual, expected, operator });
    else Object.assign(this, { actual: undefined, expected: undefined, operator: undefined });
    for (const [index, detail] of details?.entries() ?? []) {
      for (const key of ['message', 'actual', 'expected', 'operator'] as const)
        Reflect.set(this, `${key} ${index}`, detail[key]);
      Reflect.set(this, `stack trace ${index}`, (detail as Error).stack);
    }
    // Only the stack's first line shows the code.
    Error.captureStackTrace(this, options.stackStartFn ?? new.target);
    void this.stack;
    this.name = 'AssertionError';
    this.diff = diff;
  }

  override toString(): string {
    return `${this.name} [${this.code}]: ${this.message}`;
  }

  /** The message already shows the values, so they are cut short here. */
  [kInspect](_depth: number, options: InspectOptions): string {
    const { actual, expected } = this;
    Object.assign(this, { actual: abridge(actual), expected: abridge(expected) });
    try {
      return inspection.inspect(this, { ...options, customInspect: false, depth: 0 });
    } finally {
      Object.assign(this, { actual, expected });
    }
  }
}
