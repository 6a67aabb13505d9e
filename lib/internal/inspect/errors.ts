// An error prints as its stack, mended where the stack no longer matches it.

import { builtinModules } from 'binding:constants';
import defer * as current from '../process/process.ts';
import { isError } from '../util/types.ts';
import { newLine } from './layout.ts';
import { title } from './naming.ts';
import type { Printer } from './printer.ts';

type Key = string | symbol;

const FRAME = '\n    at';
const FEW_FRAMES = 10;
const LIBRARY_FRAME = /^ {4}at (?:[^/\\(]+ \(|)(?:node|rondo):(.+):\d+:\d+\)?$/;
const PACKAGE_NAME = /(?<=[/\\]node_modules[/\\])(?:@[^/\\]+[/\\])?[^/\\]+(?=[/\\])/g;
/** Stands for a property whose getter throws. */
const UNREADABLE = Symbol('unreadable');

function read(error: object, key: string): unknown {
  try {
    return Reflect.get(error, key);
  } catch {
    return UNREADABLE;
  }
}

function headline(error: object): string {
  try {
    return Error.prototype.toString.call(error);
  } catch {
    return Object.prototype.toString.call(error);
  }
}

function stackOf(printer: Printer, error: Error): string {
  const stack = read(error, 'stack');
  if (!stack || stack === UNREADABLE) return headline(error);
  if (typeof stack === 'string') return stack;
  printer.ancestors.push(error);
  const shown = printer.printIndented(stack, 0, 4);
  printer.ancestors.pop();
  return `${headline(error)}\n    ${shown}`;
}

/** Makes the first line name the error's class, as `Foo [Error]: ...` or `FooError: ...`. */
function withClassName(stack: string, className: string | null, name: unknown, tag: string): string {
  let stated = name ?? className ?? '';
  if (typeof stated !== 'string') {
    const text = typeof stated === 'object' ? headline({ name: stated }) : String(stated);
    return stack.replace(text, `${text} [${title(className, tag, 'Error').trimEnd()}]`);
  }
  let kind = 'Error';
  if (className === null) {
    const found = /^([A-Z][\w ()[\]-]+)(?::|\n {4}at)/.exec(stack) ?? /^([\w-]*Error)$/.exec(stack);
    stated = found?.[1] ?? '';
    kind = (stated as string) || kind;
  } else if (!stated.endsWith('Error') || !stack.startsWith(stated) || !':\n'.includes(stack.charAt(stated.length))) {
    return stack;
  }
  const shown = title(className, tag, kind).trimEnd();
  if (shown === stated) return stack;
  const rest = stack.slice((stated as string).length);
  if (stated === '') return `${shown}: ${rest}`;
  return (shown.includes(stated as string) ? shown : `${shown} [${stated}]`) + rest;
}

/** The first run of more than three frames that two stacks share, as its start and length. */
function sharedRun(frames: string[], others: string[]): [start: number, length: number] | undefined {
  for (let start = 0; start < frames.length - 3; start++) {
    const at = others.indexOf(frames[start]);
    let length = 0;
    while (at >= 0 && start + length < frames.length && frames[start + length] === others[at + length]) length++;
    if (length > 3) return [start, length];
  }
}

/** Folds the frames of a recursion. */
function foldRepeats(printer: Printer, frames: string[]): string[] {
  const folded: string[] = [];
  for (let at = 0; at < frames.length;) {
    const period = frames.indexOf(frames[at], at + 1) - at;
    let matched = 0;
    while (period > 0 && at + period + matched < frames.length) {
      if (frames[at + matched] !== frames[at + period + matched]) break;
      matched++;
    }
    const repeats = period > 0 ? Math.floor(matched / period) : 0;
    if (repeats * period < 3) {
      folded.push(frames[at++]);
      continue;
    }
    const what = repeats > 1 ? `${period} lines ${repeats} times...` : 'lines ...';
    const note = `    ... collapsed ${repeats * period} duplicate lines matching above ${what}`;
    folded.push(...frames.slice(at, at + period), printer.paint(note, 'undefined'));
    at += period * (repeats + 1);
  }
  return folded;
}

function shorten(printer: Printer, frames: string[], cause: unknown): string[] {
  if (isError(cause)) {
    const causeStack = stackOf(printer, cause);
    const first = causeStack.indexOf(FRAME);
    const run = first < 0 ? undefined : sharedRun(frames, causeStack.slice(first + 1).split('\n'));
    if (run !== undefined) {
      const skipped = run[1] - 2;
      frames.splice(
        run[0] + 1,
        skipped,
        printer.paint(`    ... ${skipped} lines matching cause stack trace ...`, 'undefined'),
      );
    }
  }
  return frames.length > FEW_FRAMES ? foldRepeats(printer, frames) : frames;
}

function hasManyLines(stack: string, firstBreak: number): boolean {
  let at = firstBreak;
  for (let lines = 0; lines < FEW_FRAMES && at >= 0; lines++) at = stack.indexOf('\n', at + 1);
  return at >= 0;
}

function workingDirectory(): string | undefined {
  try {
    return current.process.cwd();
  } catch {
    return undefined;
  }
}

/** Dims the library's frames and the working directory, and underlines packages. */
function colorFrame({ paint }: Printer, frame: string, directory: string | undefined): string {
  const id = LIBRARY_FRAME.exec(frame)?.[1];
  if (id !== undefined && (/^(?:internal|whatwg|node)\//.test(id) || builtinModules.includes(id))) {
    return paint(frame, 'undefined');
  }
  const marked = frame.replace(PACKAGE_NAME, (name) => paint(name, 'module'));
  let start = directory === undefined ? -1 : marked.indexOf(directory);
  if (start < 0) return marked;
  const end = start + directory!.length + 1;
  if (marked.endsWith('file://', start)) start -= 'file://'.length;
  const isBracketed = marked[start - 1] === '(';
  const dimmed = marked.slice(0, isBracketed ? --start : start) + paint(marked.slice(start, end), 'undefined');
  return isBracketed && marked.endsWith(')')
    ? dimmed + marked.slice(end, -1) + paint(')', 'undefined')
    : dimmed + marked.slice(end);
}

/** Also takes from `keys` what the stack already says, and adds the hidden properties worth seeing. */
export function describeError(
  printer: Printer,
  error: Error,
  className: string | null,
  tag: string,
  keys: Key[],
): string {
  let stack = stackOf(printer, error);
  const name = read(error, 'name');
  const message = read(error, 'message');
  if (!printer.showHidden && keys.length > 0) {
    for (const key of ['name', 'message', 'stack']) {
      const value = keys.includes(key) ? read(error, key) : UNREADABLE;
      const isSaid = value !== UNREADABLE && (typeof value !== 'string' || stack.includes(value));
      if (isSaid) keys.splice(keys.indexOf(key), 1);
    }
  }
  const reveal = (key: string) => Object.hasOwn(error, key) && !keys.includes(key) && keys.push(key);
  reveal('cause');
  if (error instanceof SuppressedError) ['error', 'suppressed'].forEach(reveal);
  if (Object.hasOwn(error, 'errors') && Array.isArray(read(error, 'errors'))) reveal('errors');

  stack = withClassName(stack, className, name === UNREADABLE ? undefined : name, tag);
  // The message may hold something that looks like a frame.
  const messageAt = typeof message === 'string' && message !== '' ? stack.indexOf(message) : -1;
  const framesAt = stack.indexOf(FRAME, messageAt > 0 ? messageAt + (message as string).length : 0);
  const cause = framesAt < 0 ? undefined : read(error, 'cause');
  if (framesAt < 0) {
    stack = `[${stack}]`;
  } else if (printer.colors || isError(cause) || hasManyLines(stack, framesAt)) {
    let frames = shorten(printer, stack.slice(framesAt + 1).split('\n'), cause);
    if (printer.colors) {
      const directory = workingDirectory();
      frames = frames.map((frame) => colorFrame(printer, frame, directory));
    }
    stack = `${stack.slice(0, framesAt)}\n${frames.join('\n')}`;
  }
  return printer.indent === 0 ? stack : stack.replaceAll('\n', newLine(printer.indent));
}
