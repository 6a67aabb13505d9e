import defer * as os from '../../../node/os.ts';
import { inspect } from '../../inspect/inspect.ts';
import type { EventData, Formatter } from '../events.ts';

/** A result with what lies inside it, or a comment. */
type Entry = { result: EventData; children: Entry[] } | string;

const NOT_XML = /[\0-\x08\v\f\x0e-\x1f]/g;
const escapeContent = (text: string) =>
  text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll(']]>', ']]&gt;').replace(NOT_XML, '');
const escapeAttribute = (text: string) => escapeContent(text).replaceAll('"', '&quot;').replaceAll('\n', '&#10;');

function element(depth: number, tag: string, attributes: object, content = ''): string {
  const indent = '\t'.repeat(depth);
  const pairs = Object.entries(attributes).map(([name, value]) =>
    value === undefined ? '' : ` ${name}="${escapeAttribute(`${value}`)}"`,
  );
  return `${indent}<${tag}${pairs.join('')}${content === '' ? '/>' : `>\n${content}${indent}</${tag}>`}\n`;
}

function render(entry: Entry, depth: number, classname: string): string {
  if (typeof entry === 'string')
    return `${'\t'.repeat(depth)}<!-- ${entry.replace(/-(?=-)/g, '&#45;').replace(NOT_XML, '')} -->\n`;
  const { name, details, skip, todo, file } = entry.result;
  const time = (details.duration_ms / 1000).toFixed(6);
  const results = entry.children.flatMap((child) => (typeof child === 'string' ? [] : child.result));
  if (results.length > 0) {
    const failures = results.filter((result) => result.details.error).length;
    const skipped = results.filter((result) => result.skip || result.todo).length;
    const timestamp = new Date(Date.now() - details.duration_ms).toISOString();
    const attributes = {
      name,
      time,
      disabled: 0,
      errors: 0,
      tests: results.length,
      failures,
      skipped,
      timestamp,
      hostname: os.default.hostname(),
    };
    const inner = depth === 1 ? name : `${classname}.${name}`;
    return element(
      depth,
      'testsuite',
      attributes,
      entry.children.map((child) => render(child, depth + 1, inner)).join(''),
    );
  }
  let content =
    skip || todo ? element(depth + 1, 'skipped', { type: skip ? 'skipped' : 'todo', message: skip || todo }) : '';
  const { error } = details;
  if (error !== undefined) {
    const shown = `${escapeContent(inspect(error, { colors: false, breakLength: Infinity }))}\n`;
    content += element(
      depth + 1,
      'failure',
      { type: error.failureType ?? error.code, message: error.message.trim() },
      shown,
    );
  }
  return element(depth, 'testcase', { name, time, classname, file }, content);
}

export function createFormatter(): Formatter {
  /** What has been reported at each depth and awaits its parent's result. */
  const levels: Entry[][] = [[]];
  return (event) => {
    if (event === undefined) {
      const body = levels[0].map((entry) => render(entry, 1, 'test')).join('');
      return `<?xml version="1.0" encoding="utf-8"?>\n<testsuites>\n${body}</testsuites>\n`;
    }
    const { type, data } = event;
    if (type === 'test:diagnostic') (levels[data.nesting] ??= []).push(`${data.message}`);
    if (type === 'test:pass' || type === 'test:fail') {
      (levels[data.nesting] ??= []).push({ result: data, children: levels[data.nesting + 1]?.splice(0) ?? [] });
    }
    return '';
  };
}
