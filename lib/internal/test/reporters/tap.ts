// The Test Anything Protocol, version 13.

import { inspect } from '../../inspect/inspect.ts';
import { isDate, isError } from '../../util/types.ts';
import defer * as coverage from '../coverage/table.ts';
import type { EventData, Formatter } from '../events.ts';
import { causeOf } from '../failure.ts';

type Bag = Record<string, unknown>;

const ESCAPES: Record<string, string> = {
  '\b': 'b',
  '\f': 'f',
  '\t': 't',
  '\n': 'n',
  '\r': 'r',
  '\v': 'v',
  '\\': '\\',
  '#': '#',
};
/** Failures whose cause is the error that the user's code threw. */
const THROWN = ['testCodeFailure', 'hookFailed', 'testAborted', 'uncaughtException', 'unhandledRejection'];

const PLACED_FIELDS = ['code', 'failureType', 'message', 'stack', 'expected', 'actual', 'operator', 'cause'];

const escape = (text: unknown) => `${text}`.replace(/[\b\f\t\n\r\v\\#]/g, (sign) => `\\${ESCAPES[sign]}`);
const margin = (nesting: number) => '    '.repeat(nesting);

function errorFields(error: Error & Bag): Bag {
  const { code, failureType } = error;
  const rest = Object.fromEntries(Object.entries(error).filter(([key]) => !PLACED_FIELDS.includes(key)));
  const cause = causeOf(error);
  const inner = (THROWN.includes(failureType as string) && isError(cause) ? cause : error) as Error & Bag;
  const frames = typeof inner.stack === 'string' ? inner.stack.split('\n').filter((line) => /^\s+at /.test(line)) : [];
  const isAssertion = 'expected' in inner && 'actual' in inner;
  return {
    failureType,
    ...rest,
    error: typeof cause === 'string' ? cause : inner.message,
    code: inner.code ?? code,
    name: inner.name === 'Error' ? undefined : inner.name,
    ...(isAssertion && { expected: inner.expected, actual: inner.actual, operator: inner.operator }),
    stack: frames.length > 0 ? `${frames.map((line) => line.replace(/^\s+at /, '')).join('\n')}\0` : undefined,
  };
}

function yaml(indent: string, name: string, value: unknown, seen: unknown[]): string {
  if (value === undefined) return '';
  const key = `${indent}${name}:`;
  if (value === null) return `${key} ~\n`;
  if (typeof value === 'string' && /\n|\0$/.test(value)) {
    return `${key} |-\n${value
      .replace(/\0$/, '')
      .split(/\r?\n/)
      .map((line) => `${indent}  ${line}\n`)
      .join('')}`;
  }
  if (typeof value !== 'object') return `${key} ${inspect(value, { colors: false, breakLength: Infinity })}\n`;
  if (seen.includes(value)) return `${key} <Circular>\n`;
  if (isDate(value)) return `${key} ${inspect(value, { colors: false })}\n`;
  const fields = isError(value) ? errorFields(value as Error & Bag) : value;
  return `${key}\n${yamlFields(`${indent}  `, fields, [...seen, value])}`;
}

function yamlFields(indent: string, fields: object, seen: unknown[]): string {
  return Object.entries(fields)
    .map(([name, value]) => yaml(indent, name, value, seen))
    .join('');
}

function result(status: string, data: EventData): string {
  const { nesting, details, file } = data;
  const marks = { SKIP: data.skip, TODO: data.todo, 'EXPECTED FAILURE': data.expectFailure };
  const [word, reason] = Object.entries(marks).find(([, mark]) => mark !== undefined) ?? [];
  const directive =
    word === undefined ? '' : ` # ${word}${typeof reason === 'string' && reason ? ` ${escape(reason)}` : ''}`;
  const { error, duration_ms, type } = details;
  const failure = error && {
    location: file && `${file}:${data.line}:${data.column}`,
    ...errorFields(error as unknown as Error & Bag),
  };
  const indent = `${margin(nesting)}  `;
  const block = `${indent}---\n${yamlFields(indent, { duration_ms, type, ...failure }, [error])}${indent}...\n`;
  const title = data.name ? ` - ${escape(data.name)}` : '';
  return `${margin(nesting)}${status} ${data.testNumber}${title}${directive}\n${block}`;
}

function describe(type: string, data: EventData): string {
  switch (type) {
    case 'test:pass':
    case 'test:fail':
      return result(type === 'test:pass' ? 'ok' : 'not ok', data);
    case 'test:plan':
      return `${margin(data.nesting)}1..${data.count}\n`;
    case 'test:start':
      return `${margin(data.nesting)}# Subtest: ${escape(data.name)}\n`;
    case 'test:stdout':
    case 'test:stderr':
      return data.message
        .split(/\r?\n/)
        .map((line) => line && `# ${escape(line)}\n`)
        .join('');
    case 'test:diagnostic':
    case 'test:log':
      return `${margin(data.nesting)}# ${escape(data.message)}\n`;
    case 'test:coverage':
      return coverage.drawCoverage(data.summary, '# ');
    case 'test:interrupted':
      return data.tests
        .map(
          ({ name, file, line, column }) =>
            `# Interrupted while running: ${escape(name)}${file ? ` at ${file}:${line}:${column}` : ''}\n`,
        )
        .join('');
    default:
      return '';
  }
}

export function createFormatter(): Formatter {
  let header = 'TAP version 13\n';
  return (event) => {
    const text = header + (event === undefined ? '' : describe(event.type, event.data));
    header = '';
    return text;
  };
}
