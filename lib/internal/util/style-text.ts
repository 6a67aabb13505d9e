import { invalidArgType, invalidArgValue } from '../errors/common.ts';
import { tables } from '../inspect/palette.ts';
import { process } from '../process/process.ts';
import { validateBoolean, validateObject, validateOneOf, validateString } from '../validators.ts';
import { wantsColor } from './colors.ts';

const HEX_COLOR = /^#(?:[\da-f]{3}){1,2}$/i;
const BOLD_OR_DIM_OFF = 22;

type Codes = [on: number | string, off: number];

function codesOf(format: unknown): Codes {
  if (typeof format === 'string' && format[0] === '#') {
    if (!HEX_COLOR.test(format)) throw invalidArgValue('format', format, 'must be a valid hex color (#RGB or #RRGGBB)');
    const digits = format.length === 4 ? format.slice(1).replace(/./g, '$&$&') : format.slice(1);
    return [`38;2;${Uint8Array.fromHex(digits).join(';')}`, 39];
  }
  const codes = typeof format === 'string' ? tables.colors[format] : undefined;
  if (codes === undefined) validateOneOf(format, 'format', Object.getOwnPropertyNames(tables.colors));
  return codes!;
}

const sequences: string[] = [];
const sequenceOf = (code: number | string) =>
  typeof code === 'number' ? (sequences[code] ??= `\x1b[${code}m`) : `\x1b[${code}m`;

/** A style that ends inside the text returns to this one. Bold and dim add up, so they need their end too. */
function resume(text: string, { 0: on, 1: off }: Codes): string {
  const closing = sequenceOf(off);
  if (text.length <= closing.length || !text.includes(closing)) return text;
  const again = off === BOLD_OR_DIM_OFF ? closing + sequenceOf(on) : sequenceOf(on);
  return text.replaceAll(closing, (_, at: number) => (at + closing.length < text.length ? again : closing));
}

function isStream(value: unknown): boolean {
  return (
    typeof value === 'object' &&
    value !== null &&
    ('write' in value || 'pipe' in value || 'getReader' in value || 'getWriter' in value)
  );
}

const isWanted = (stream?: object) => stream === undefined || wantsColor(stream);

export function styleText(
  format: unknown,
  text: unknown,
  options?: { validateStream?: boolean; stream?: object },
): string {
  validateString(text, 'text');
  if (options !== undefined) validateObject(options, 'options');
  const validateStream = options?.validateStream ?? true;
  validateBoolean(validateStream, 'options.validateStream');
  const stream = validateStream ? (options?.stream ?? process.stdout) : undefined;
  if (validateStream && !isStream(stream))
    throw invalidArgType('stream', ['ReadableStream', 'WritableStream', 'Stream'], stream);
  if (!Array.isArray(format)) {
    const codes = format === 'none' ? undefined : codesOf(format);
    return codes && isWanted(stream) ? sequenceOf(codes[0]) + resume(text, codes) + sequenceOf(codes[1]) : text;
  }
  const styles = format.filter((name) => name !== 'none').map(codesOf);
  if (!isWanted(stream)) return text;
  let start = '';
  let body = text;
  let end = '';
  for (const codes of styles) {
    body = resume(body, codes);
    start += sequenceOf(codes[0]);
    end = sequenceOf(codes[1]) + end;
  }
  return start + body + end;
}
