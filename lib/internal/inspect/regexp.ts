// Colours a regular expression by the nesting of its parts.

type Paint = (text: string, level: number) => string;

const BRACED_ESCAPE = /(\\[pPu]\{)([^}]{0,256})(\})/y;
const NAMED_REFERENCE = /(\\k<)([^>]{0,256})(>)/y;
const ESCAPE = /\\(?:x[\da-f]{2}|p\{|[^])/iy;
const GROUP_START = /\((?:(\?(?:[:=!]|<[=!]))|(\?<)([^>]*)(>))?/y;
const REPEAT = /(\{)(\d*)(,?)(\d*)(\})/y;
const SIGN_LEVELS: Record<string, number | undefined> = {
  '|': 3,
  '^': 3,
  $: 3,
  '*': 3,
  '+': 3,
  '?': 3,
  ',': 3,
  '.': 2,
};

/** `literal` is `/source/flags`. */
export function highlightRegExp(literal: string, paint: Paint): string {
  const end = literal.lastIndexOf('/');
  let shown = paint('/', 0);
  let level = 1;
  let at = 1;
  /** Where the open character class has its first member, or -1. */
  let classStart = -1;

  function emit(text: string | undefined, offset: number): void {
    if (!text) return;
    shown += paint(text, Math.max(0, level + offset));
    at += text.length;
  }
  /** Emits each group of a match, or the whole of one that has no groups, at its own level. */
  function take(pattern: RegExp, ...offsets: number[]): boolean {
    pattern.lastIndex = at;
    const parts = pattern.exec(literal);
    if (parts === null) return false;
    if (pattern === GROUP_START) emit('(', 0);
    for (const [index, offset] of offsets.entries()) emit(parts[parts.length > 1 ? index + 1 : 0], offset);
    return true;
  }

  while (at < end) {
    const sign = literal[at];
    if (
      take(BRACED_ESCAPE, ...(classStart < 0 ? [0, 1, 0] : [1, 2, 1])) ||
      (classStart < 0 && take(NAMED_REFERENCE, -1, 0, -1)) ||
      take(ESCAPE, 1)
    )
      continue;
    if (classStart >= 0) {
      const isRange = sign === '-' && at > classStart && literal[at + 1] !== ']';
      if (sign === ']') classStart = -1;
      emit(sign, sign === ']' ? 0 : isRange ? 2 : 1);
    } else if (sign === '[') {
      emit(sign, 0);
      classStart = at;
    } else if (take(GROUP_START, 0, 0, 1, 0)) {
      level++;
    } else if (sign === ')') {
      level = Math.max(0, level - 1);
      emit(sign, 0);
    } else if (!take(REPEAT, 0, 2, 1, 2, 0)) {
      emit(sign, SIGN_LEVELS[sign] ?? 1);
    }
  }
  const flags = literal.slice(end + 1);
  return shown + paint('/', 0) + (flags && paint(flags, 1));
}
