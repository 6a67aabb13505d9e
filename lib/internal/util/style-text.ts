import { invalidArgType, invalidArgValue } from '../errors/common.ts';
import { tables } from '../inspect/palette.ts';
import { process } from '../process/process.ts';
import { validateBoolean, validateObject, validateOneOf, validateString } from '../validators.ts';
import { wantsColor } from './colors.ts';

const HEX_COLOR = /^#(?:[\da-f]{3}){1,2}$/i;
const BOLD_OR_DIM_OFF = 22;

function codesOf(format: unknown): [on: number | string, off: number] {
  if (typeof format === 'string' && format[0] === '#') {
    if (!HEX_COLOR.test(format)) throw invalidArgValue('format', format, 'must be a valid hex color (#RGB or #RRGGBB)');
    const digits = format.length === 4 ? format.slice(1).replace(/./g, '$&$&') : format.slice(1);
    return [`38;2;${Uint8Array.fromHex(digits).join(';')}`, 39];
  }
  const codes = typeof format === 'string' ? tables.colors[format] : undefined;
  if (codes === undefined) validateOneOf(format, 'format', Object.getOwnPropertyNames(tables.colors));
  return codes!;
}

function isStream(value: unknown): boolean {
  return (
    typeof value === 'object' &&
    value !== null &&
    ['write', 'pipe', 'getReader', 'getWriter'].some((name) => name in value)
  );
}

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
  const styles = [format]
    .flat()
    .filter((name) => name !== 'none')
    .map(codesOf);
  if (validateStream && !wantsColor(stream)) return text;

  let [start, body, end] = ['', text, ''];
  for (const [on, off] of styles) {
    const [opening, closing] = [`\x1b[${on}m`, `\x1b[${off}m`];
    // A style that ends inside the text returns to this one. Bold and dim add up, so they need their end too.
    const resume = off === BOLD_OR_DIM_OFF ? closing + opening : opening;
    const { length } = body;
    body = body.replaceAll(closing, (_, at: number) => (at + closing.length < length ? resume : closing));
    start += opening;
    end = closing + end;
  }
  return start + body + end;
}
