// Primitives and keys as they would be written in source.

const NEEDS_CARE = /[\0-\x1f'\\\x7f-\x9f\ud800-\udfff]/;
const APOSTROPHE = 0x27;
const IDENTIFIER = /^[a-zA-Z_]\w*$/;
const SHORT_ESCAPES = new Map(
  ['\bb', '\tt', '\nn', '\ff', '\rr', '\\\\', "''"].map(([sign, letter]) => [sign, letter]),
);

/** By code, for the characters before the first printable one beyond ASCII. */
const ESCAPES = Array.from({ length: 0xa0 }, (_, code) => {
  const letter = SHORT_ESCAPES.get(String.fromCharCode(code));
  if (letter !== undefined) return `\\${letter}`;
  return code < 0x20 || code >= 0x7f ? `\\x${code.toString(16).toUpperCase().padStart(2, '0')}` : '';
});

function escapeSigns(text: string, keepsApostrophes: boolean): string {
  let escaped = '';
  let copied = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.codePointAt(at)!;
    let escape = '';
    if (code < ESCAPES.length) escape = keepsApostrophes && code === APOSTROPHE ? '' : ESCAPES[code];
    else if (code > 0xffff) at++;
    else if (code >= 0xd800 && code <= 0xdfff) escape = `\\u${code.toString(16)}`;
    if (escape === '') continue;
    escaped += text.slice(copied, at) + escape;
    copied = at + 1;
  }
  return escaped + text.slice(copied);
}

export function escapeText(text: string): string {
  return NEEDS_CARE.test(text) ? escapeSigns(text, false) : text;
}

/** In the first kind of quotes that the text does not hold. */
export function quote(text: string): string {
  if (!NEEDS_CARE.test(text)) return `'${text}'`;
  if (text.includes("'")) {
    const mark = !text.includes('"') ? '"' : text.includes('`') || text.includes('${') ? '' : '`';
    if (mark) return mark + escapeSigns(text, true) + mark;
  }
  return `'${escapeSigns(text, false)}'`;
}

export function isBareKey(key: string): boolean {
  return IDENTIFIER.test(key);
}

function groupDigits(digits: string): string {
  const start = digits[0] === '-' ? 1 : 0;
  let end = start + ((digits.length - start) % 3 || 3);
  let grouped = digits.slice(0, end);
  for (; end < digits.length; end += 3) grouped += `_${digits.slice(end, end + 3)}`;
  return grouped;
}

export function numberText(value: number, isGrouped: boolean): string {
  const text = value === 0 && 1 / value < 0 ? '-0' : `${value}`;
  if (!isGrouped || !Number.isFinite(value) || text.includes('e')) return text;
  const [whole, fraction] = text.split('.');
  return groupDigits(whole) + (fraction === undefined ? '' : `.${fraction.replace(/\d{3}(?=\d)/g, '$&_')}`);
}

export function bigintText(value: bigint, isGrouped: boolean): string {
  return `${isGrouped ? groupDigits(`${value}`) : value}n`;
}

/** `1 more item`, `2 more items`. */
export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}
