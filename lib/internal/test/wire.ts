// How a test file's process reports to the runner: marked lines of JSON among its ordinary output,
// so that the two keep their order.

import { inspect } from '../inspect/inspect.ts';
import { process } from '../process/process.ts';
import { kInspect } from '../symbols.ts';
import { isError } from '../util/types.ts';
import type { TestEvent } from './events.ts';
import type { Attachment } from './reporting.ts';
import type { Session } from './session.ts';

type Packed = string | boolean | null | [kind: string, ...parts: unknown[]];
type Field = [key: string, value: Packed, isEnumerable: boolean];

const MARK = '\0\x1etest-event\x1f';
const DEEPEST = 64;
const ERROR_CLASSES = [TypeError, RangeError, SyntaxError, ReferenceError, EvalError, URIError, AggregateError];

function packFields(value: object, keys: string[], ancestors: object[]): Field[] {
  return keys.flatMap((key): Field[] => {
    try {
      return [
        [
          key,
          pack(Reflect.get(value, key), [...ancestors, value]),
          Object.prototype.propertyIsEnumerable.call(value, key),
        ],
      ];
    } catch {
      return [];
    }
  });
}

function pack(value: unknown, ancestors: object[]): Packed {
  if (typeof value === 'string' || typeof value === 'boolean' || value === null) return value;
  if (value === undefined || typeof value === 'number' || typeof value === 'bigint')
    return [typeof value, Object.is(value, -0) ? '-0' : `${value}`];
  if (ancestors.includes(value as object) || ancestors.length > DEEPEST) return ['shown', '[Circular]'];
  if (isError(value)) {
    const keys = [...new Set(['stack', 'message', ...Object.getOwnPropertyNames(value), 'name'])].filter(
      (key) => key !== 'toString',
    );
    return [
      'error',
      packFields(value, keys, ancestors),
      value.constructor?.name,
      kInspect in value ? inspect(value) : null,
    ];
  }
  if (Array.isArray(value)) return ['array', packFields(value, Object.keys(value), ancestors)];
  const isPlain = typeof value === 'object' && [Object.prototype, null].includes(Object.getPrototypeOf(value));
  return isPlain ? ['object', packFields(value, Object.keys(value), ancestors)] : ['shown', inspect(value)];
}

function showAs<Target extends object>(target: Target, text: string): Target {
  return Object.defineProperty(target, kInspect, { value: () => text });
}

function withFields(target: object, fields: unknown): object {
  for (const [key, value, enumerable] of fields as Field[]) {
    Object.defineProperty(target, key, { value: unpack(value), enumerable, writable: true, configurable: true });
  }
  return target;
}

function unpack(packed: Packed): unknown {
  if (!Array.isArray(packed)) return packed;
  const [kind, content, className, shown] = packed;
  switch (kind) {
    case 'number':
      return Number(content);
    case 'bigint':
      return BigInt(content as string);
    case 'array':
    case 'object':
      return withFields(kind === 'array' ? [] : {}, content);
    case 'error': {
      const { prototype } = ERROR_CLASSES.find(({ name }) => name === className) ?? Error;
      const error = withFields(Object.setPrototypeOf(new Error(), prototype), content);
      return shown === null ? error : showAs(error, shown as string);
    }
    case 'shown':
      return showAs({}, content as string);
  }
}

export function reportToParent(session: Session): Attachment {
  // Tests may mock the stream's method.
  const write = process.stdout.write.bind(process.stdout);
  session.listeners.push((event) => event && write(`${MARK}${JSON.stringify(pack(event, []))}\n`));
  return { ready: Promise.resolve(), written: Promise.resolve() };
}

/** Returns a function that takes a child's output piece by piece, and nothing at its end. */
export function createReader(
  onEvent: (event: TestEvent) => void,
  onText: (text: string) => void,
): (piece?: string) => void {
  let unfinished = '';
  function readLine(line: string): void {
    const at = line.indexOf(MARK);
    if (at < 0) return onText(line);
    if (at > 0) onText(line.slice(0, at));
    let event;
    try {
      event = unpack(JSON.parse(line.slice(at + MARK.length)));
    } catch {
      // The child died in mid-line.
      return;
    }
    onEvent(event as TestEvent);
  }
  return (piece) => {
    if (piece === undefined) return unfinished === '' ? undefined : readLine(unfinished);
    const lines = piece.split('\n');
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop()!;
    for (const line of lines) readLine(`${line}\n`);
  };
}
