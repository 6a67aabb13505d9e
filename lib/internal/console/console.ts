import { isInternalLoaded } from '../bootstrap/loader.ts';
import { defineError } from '../errors/coded.ts';
import { incompatibleOptions } from '../errors/common.ts';
import defer * as diagnostics from '../diagnostics/channel.ts';
import defer * as inspection from '../inspect/inspect.ts';
import type { InspectOptions } from '../inspect/options.ts';
import defer * as clock from '../performance/clock.ts';
import defer * as current from '../process/process.ts';
import defer * as warnings from '../process/warnings.ts';
import { validateArray, validateInteger, validateObject, validateOneOf } from '../validators.ts';
import { type Destination, Output, type OutputOptions, type Sink, type Streams } from './output.ts';
import defer * as tables from './table.ts';

const kOutput = Symbol('output');
const MOST_GROUP_INDENTATION = 1000;

const notWritable = defineError(
  TypeError,
  'ERR_CONSOLE_WRITABLE_STREAM',
  (name: string) => `Console expects a writable stream instance for ${name}`,
);

export interface Console extends Streams, Record<'log' | 'warn' | 'error', (...values: unknown[]) => void> {
  [kOutput]: Output;
}

/** `12.345ms`, `1.234s`, `1:02.345 (m:ss.mmm)`. */
function formatDuration(milliseconds: number): string {
  if (milliseconds < 1000) return `${Number(milliseconds.toFixed(3))}ms`;
  const seconds = ((milliseconds % 60_000) / 1000).toFixed(3);
  if (milliseconds < 60_000) return `${seconds}s`;
  const [hours, minutes] = [Math.floor(milliseconds / 3_600_000), Math.floor(milliseconds / 60_000) % 60];
  if (hours === 0) return `${minutes}:${seconds.padStart(6, '0')} (m:ss.mmm)`;
  return `${hours}:${`${minutes}`.padStart(2, '0')}:${seconds.padStart(6, '0')} (h:mm:ss.mmm)`;
}

const channels: Record<string, { hasSubscribers: boolean; publish(message: unknown): void } | undefined> = {};

function print(target: Console, destination: Destination, method: string, values: unknown[]): void {
  if (isInternalLoaded('internal/diagnostics/channel')) {
    const channel = (channels[method] ??= diagnostics.channel(`console.${method}`));
    if (channel.hasSubscribers) channel.publish(values);
  }
  const output = target[kOutput];
  output.writeLine(destination, output.format(destination, values));
}

function printElapsed(target: Console, method: string, label: string, values: unknown[]): void {
  const start = target[kOutput].timers.get(label);
  if (start === undefined) warnings.emitWarning(`No such label '${label}' for console.${method}()`);
  else target.log('%s: %s', label, formatDuration(clock.now() - start), ...values);
}

function openGroup(target: Console, label: unknown[]): void {
  if (label.length > 0) target.log(...label);
  target[kOutput].indentation += target[kOutput].step;
}

const methods = {
  log(this: Console, ...values: unknown[]): void {
    print(this, '_stdout', 'log', values);
  },
  info(this: Console, ...values: unknown[]): void {
    print(this, '_stdout', 'info', values);
  },
  debug(this: Console, ...values: unknown[]): void {
    print(this, '_stdout', 'debug', values);
  },
  warn(this: Console, ...values: unknown[]): void {
    print(this, '_stderr', 'warn', values);
  },
  error(this: Console, ...values: unknown[]): void {
    print(this, '_stderr', 'error', values);
  },
  dir(this: Console, value?: unknown, options?: InspectOptions): void {
    const settings = { customInspect: false, ...this[kOutput].inspectOptions('_stdout'), ...options };
    this[kOutput].writeLine('_stdout', inspection.inspect(value, settings));
  },
  time(this: Console, label: unknown = 'default'): void {
    const name = `${label}`;
    const { timers } = this[kOutput];
    if (timers.has(name)) warnings.emitWarning(`Label '${name}' already exists for console.time()`);
    else timers.set(name, clock.now());
  },
  timeEnd(this: Console, label: unknown = 'default'): void {
    const name = `${label}`;
    printElapsed(this, 'timeEnd', name, []);
    this[kOutput].timers.delete(name);
  },
  timeLog(this: Console, label: unknown = 'default', ...values: unknown[]): void {
    printElapsed(this, 'timeLog', `${label}`, values);
  },
  trace(this: Console, ...values: unknown[]): void {
    const trace = { name: 'Trace', message: this[kOutput].format('_stderr', values), stack: '' };
    Error.captureStackTrace(trace, methods.trace);
    this.error(trace.stack);
  },
  assert(this: Console, condition?: unknown, ...values: unknown[]): void {
    if (condition) return;
    const heading = typeof values[0] === 'string' ? `Assertion failed: ${values.shift()}` : 'Assertion failed';
    this.warn(heading, ...values);
  },
  clear(this: Console): void {
    if (!this._stdout.isTTY || current.process.env.TERM === 'dumb') return;
    // To the top left corner, then erase all below.
    this._stdout.write('\x1b[1;1H');
    this._stdout.write('\x1b[0J');
  },
  count(this: Console, label: unknown = 'default'): void {
    const name = `${label}`;
    const count = (this[kOutput].counts.get(name) ?? 0) + 1;
    this[kOutput].counts.set(name, count);
    this.log(`${name}: ${count}`);
  },
  countReset(this: Console, label: unknown = 'default'): void {
    if (!this[kOutput].counts.delete(`${label}`)) warnings.emitWarning(`Count for '${label}' does not exist`);
  },
  group(this: Console, ...label: unknown[]): void {
    openGroup(this, label);
  },
  groupEnd(this: Console): void {
    this[kOutput].indentation = this[kOutput].indentation.slice(this[kOutput].step.length);
  },
  table(this: Console, data?: unknown, properties?: string[]): void {
    if (properties !== undefined) validateArray(properties, 'properties');
    const isTabular = typeof data === 'object' && data !== null;
    this.log(isTabular ? tables.tabulate(data, properties, this[kOutput].inspectOptions('_stdout')) : data);
  },
  dirxml(this: Console, ...values: unknown[]): void {
    print(this, '_stdout', 'log', values);
  },
  groupCollapsed(this: Console, ...label: unknown[]): void {
    openGroup(this, label);
  },
};

/** Makes `target` a console whose methods also work detached from it. */
export function equip(target: object, output: Output, source: object = methods): Console {
  for (const name of Object.keys(methods)) {
    const bound: Function = Reflect.get(source, name).bind(target);
    Reflect.set(target, name, Object.defineProperty(bound, 'name', { value: name }));
  }
  defineHidden(target, { [kOutput]: output, _times: output.timers });
  return Object.defineProperty(target as Console, Symbol.toStringTag, { value: 'console', configurable: true });
}

export function defineHidden(target: object, values: object): void {
  for (const key of Reflect.ownKeys(values)) {
    Object.defineProperty(target, key, { value: Reflect.get(values, key), writable: true, configurable: true });
  }
}

interface ConsoleOptions extends OutputOptions {
  stdout?: Sink;
  stderr?: Sink;
  ignoreErrors?: unknown;
}

function validateOptions({ colorMode, groupIndentation, inspectOptions }: OutputOptions): void {
  if (colorMode !== undefined) validateOneOf(colorMode, 'colorMode', ['auto', true, false]);
  if (groupIndentation !== undefined) validateInteger(groupIndentation, 'groupIndentation', 0, MOST_GROUP_INDENTATION);
  if (inspectOptions === undefined) return;
  validateObject(inspectOptions, 'options.inspectOptions');
  const all = inspectOptions instanceof Map ? [...inspectOptions.values()] : [inspectOptions];
  if (colorMode !== undefined && all.some(({ colors }) => colors !== undefined)) {
    throw incompatibleOptions('options.inspectOptions.color', 'colorMode');
  }
}

export function Console(this: unknown, first?: ConsoleOptions | Sink, ...rest: unknown[]): Console | void {
  if (!(this instanceof Console)) return Reflect.construct(Console, [first, ...rest]);
  const isPositional = !first || typeof (first as Sink).write === 'function';
  const options = (
    isPositional ? { stdout: first, stderr: rest[0], ignoreErrors: rest[1] } : { ...first }
  ) as ConsoleOptions;
  const { stdout, stderr = stdout, ignoreErrors = true } = options;
  if (typeof stdout?.write !== 'function') throw notWritable('stdout');
  if (typeof stderr?.write !== 'function') throw notWritable('stderr');
  validateOptions(options);
  const target = this as unknown as Streams;
  defineHidden(target, { _stdout: stdout, _stderr: stderr, _ignoreErrors: Boolean(ignoreErrors) });
  equip(target, new Output(target, options), target);
}

Object.assign(Console.prototype, methods);
// The global console counts as an instance, though it has no such prototype.
Object.defineProperty(Console, Symbol.hasInstance, {
  value(this: Function, value: unknown) {
    return Function.prototype[Symbol.hasInstance].call(this, value) || (this === Console && kOutput in Object(value));
  },
});
