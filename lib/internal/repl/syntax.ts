// Whether input is whole, unfinished or wrong.

import vm from '../../node/vm.ts';

/** V8 says these only at the end of the text... */
const AT_THE_END = /^(?:Unexpected end of input|Unterminated template)/;
/** ...and these also for mistakes. */
const MAYBE_UNFINISHED =
  /^(?:missing \) after argument list|Missing \} in template expression|Invalid or unexpected token)/;
const TEXTS = /(["'`])(?:\\[^]|(?!\1)[^\\])*\1|\/\*[^]*?\*\/|\/\/.*/g;

export function syntaxErrorOf(code: string): Error | undefined {
  try {
    void new vm.Script(code);
  } catch (error) {
    return error as Error;
  }
}

/** Code with `await` at its top level is valid if this is. */
export function withoutAwait(code: string): string {
  return code.replace(/\bfor(\s+)await\b/g, 'for$1     ').replace(/\bawait\b/g, 'void ');
}

export function isValidSyntax(code: string): boolean {
  return [code, `(${code}\n)`].some((text) => syntaxErrorOf(withoutAwait(text)) === undefined);
}

export function isUnfinished(code: string): boolean {
  if (/^\s*\{/.test(code) && isUnfinished(`(${code}`) && syntaxErrorOf(withoutAwait(`(${code})`)) !== undefined)
    return true;
  const message = syntaxErrorOf(withoutAwait(code))?.message ?? '';
  if (AT_THE_END.test(message)) return true;
  if (!MAYBE_UNFINISHED.test(message)) return false;
  const bare = code.replace(TEXTS, '0');
  if (message.startsWith('Invalid')) return bare.includes('/*') || (/["']/.test(bare) && /\\\r?\n$/.test(code));
  return bare.includes('`') || bare.split('(').length > bare.split(')').length;
}

/** `{ a: 1 }` is meant as an object, not as a block. */
export function asExpression(code: string): string {
  const wrapped = `(${code.trim()})\n`;
  return /^\s*\{/.test(code) && !/;\s*$/.test(code) && syntaxErrorOf(withoutAwait(wrapped)) === undefined
    ? wrapped
    : code;
}

/** The dynamic form of an import statement. */
export function asDynamicImport(code: string): string | undefined {
  const [, clause, source] = /\bimport\s*(?:([^"']+?)\s*from\s*)?(["'].*?["'])/.exec(code) ?? [];
  if (source === undefined) return undefined;
  const call = `await import(${JSON.stringify(source.slice(1, -1))});`;
  if (clause === undefined) return call;
  const namespace = /\*\s*as\s+(\S+)/.exec(clause)?.[1];
  const names = clause
    .replace(/^([\w$]+)/, 'default: $1')
    .replace(/[{}]/g, '')
    .replace(/\s+as\s+/g, ': ')
    .replace(/\s+/g, ' ')
    .trim();
  return `const ${namespace ?? `{ ${names} }`} = ${call}`;
}
