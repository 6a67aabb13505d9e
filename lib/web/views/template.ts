// Compiles EJS's syntax.

import defer * as vm from '../../node/vm.ts';
import { escapeHtml } from '../text.ts';

export type Template = (scope: object) => string;

/** Matches `<%%`, `%%>`, or a tag with its kind, its code and the way that it closes. */
const TAG = /<%%|%%>|<%(?<kind>[=\-#_]?)(?<code>.*?)(?:(?<close>[-_]?)%>|(?<unclosed>$))/gs;
/** Nothing may come between such code and the code before it. */
const CONTINUATION = /^\s*(?:[})\].]|(?:else|case|default|catch|finally|while)\b)/;

const kLocated = Symbol('located');

/** Puts the template's name, and the line with its neighbours, before an error's message. */
function locate(error: unknown, file: string, source: string, line: number): unknown {
  if (!(error instanceof Error) || kLocated in error || !Object.isExtensible(error)) return error;
  const lines = source.split('\n').map((text, index) => `${index + 1 === line ? ' >> ' : '    '}${index + 1}| ${text}`);
  const frames = error.stack?.split('\n').filter((text) => text.startsWith('    at ')) ?? [];
  const message = `${file}:${line}\n${lines.slice(Math.max(line - 3, 0), line + 2).join('\n')}\n\n${error.message}`;
  Object.defineProperties(error, {
    message: { value: message, writable: true, configurable: true },
    stack: { value: [`${error.name}: ${message}`, ...frames].join('\n'), writable: true, configurable: true },
    [kLocated]: { value: true },
  });
  return Object.assign(error, { path: file, line });
}

/** JavaScript, and the line of the template that each of its lines comes from. */
function translate(source: string, file: string): [code: string, origins: number[]] {
  const [statements, origins]: [string[], number[]] = [[], []];
  let [line, position, trim] = [1, 0, ''];
  const add = (statement: string) => {
    statements.push(statement);
    for (const offset of statement.split('\n').keys()) origins.push(line + offset);
  };
  const addText = (text: string) => void (text !== '' && add(`;__text += ${JSON.stringify(text)};`));
  const passOver = (end: number) => {
    for (; position < end; position++) if (source[position] === '\n') line++;
  };
  const textUpTo = (end: number) =>
    source.slice(position, end).replace(trim === '_' ? /^[ \t]*\n?/ : trim === '-' ? /^[ \t]*\n/ : '', '');

  for (const { 0: tag, index, groups } of source.matchAll(TAG)) {
    const { kind, code, close = '', unclosed } = groups!;
    addText(kind === '_' ? textUpTo(index).replace(/(?<![ \t])[ \t]+$/, '') : textUpTo(index));
    passOver(index);
    if (unclosed !== undefined)
      throw locate(new SyntaxError(`Could not find the "%>" that closes "<%${kind}"`), file, source, line);
    if (code === undefined) addText(tag.replace('%%', '%'));
    else if (kind === '=' || kind === '-') {
      // The code may end in a comment, so what follows it has a line of its own.
      add(`;__line = ${line}; __text += ${kind === '=' ? '__escape' : '__raw'}(${code.replace(/;\s*$/, '')}`);
      add(');');
    } else if (kind !== '#') add(CONTINUATION.test(code) ? code : `;__line = ${line}; ${code}`);
    passOver(index + tag.length);
    trim = close;
  }
  addText(textUpTo(source.length));
  passOver(source.length);
  add('');
  return [statements.join('\n'), origins];
}

export function compileTemplate(text: string, file: string): Template {
  const source = text.replace(/\r\n?/g, '\n');
  const [code, origins] = translate(source, file);
  const name = `${file} (compiled)`;
  const lineIn = (error: unknown) => {
    const place = String((error as Error | undefined)?.stack).split(`${name}:`)[1];
    return place === undefined ? undefined : (origins[Number.parseInt(place) - 1] ?? origins.at(-1));
  };
  // Declared inside `with`, so that they are found without a look at the data.
  const opening = 'with (__scope) { const { __escape, __raw, __blame } = this; let __text = "", __line = 1; try { ';
  const closing = '} catch (error) { throw __blame(error, __line); } return __text; }';
  const helpers = {
    __escape: escapeHtml,
    __raw: (value: unknown) => value ?? '',
    __blame: (error: unknown, line: number) => locate(error, file, source, lineIn(error) ?? line),
  };
  try {
    return (vm.default.compileFunction(opening + code + closing, ['__scope'], { filename: name }) as Template).bind(
      helpers,
    );
  } catch (error) {
    throw locate(error, file, source, lineIn(error) ?? 1);
  }
}
