// Primitives and keys as they would be written in source.

const NEEDS_CARE = /[\0-\x1f'\\\x7f-\x9f\ud800-\udfff]/;
const ESCAPED = /[\0-\x1f\\\x7f-\x9f\ud800-\udfff]/gu;
const IDENTIFIER = /^[a-zA-Z_]\w*$/;
const SHORT_ESCAPES = new Map(['\bb', '\tt', '\nn', '\ff', '\rr', '\\\\'].map(([sign, letter]) => [sign, letter]));

function escapeSign(sign: string): string {
  const code = sign.charCodeAt(0);
  const digits = code.toString(16);
  return `\\${SHORT_ESCAPES.get(sign) ?? (code > 0xff ? `u${digits}` : `x${digits.toUpperCase().padStart(2, '0')}`)}`;
}

export function escapeText(text: string): string {
  return NEEDS_CARE.test(text) ? text.replace(ESCAPED, escapeSign).replaceAll("'", "\\'") : text;
}

/** In the first kind of quotes that the text does not hold. */
export function quote(text: string): string {
  if (!NEEDS_CARE.test(text)) return `'${text}'`;
  if (text.includes("'")) {
    const mark = !text.includes('"') ? '"' : text.includes('`') || text.includes('${') ? '' : '`';
    if (mark) return mark + text.replace(ESCAPED, escapeSign) + mark;
  }
  return `'${escapeText(text)}'`;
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
