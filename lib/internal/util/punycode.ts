// Punycode (RFC 3492), and its use in the labels of a domain name.

const BASE = 36;
const FIRST_EXTENDED = 0x80;
const INITIAL_BIAS = 72;
const LARGEST = 2 ** 31 - 1;
const DIGITS = 'abcdefghijklmnopqrstuvwxyz0123456789';

function checked(count: number): number {
  if (count > LARGEST) throw new RangeError('Overflow: input needs wider integers to process');
  return count;
}

/** A digit below this ends a number. */
const threshold = (place: number, bias: number) => Math.min(Math.max(BASE * (place + 1) - bias, 1), 26);

/** Section 6.1. */
function nextBias(step: number, length: number, isFirst: boolean): number {
  let scaled = Math.floor(step / (isFirst ? 700 : 2));
  scaled += Math.floor(scaled / length);
  let places = 0;
  for (; scaled > 455; places++) scaled = Math.floor(scaled / 35);
  return BASE * places + Math.floor((BASE * scaled) / (scaled + 38));
}

export const codePointsOf = (text: string) => Array.from(text, (sign) => sign.codePointAt(0)!);
export const textOf = (points: number[]) => points.map((point) => String.fromCodePoint(point)).join('');

export function encode(text: string): string {
  const points = codePointsOf(text);
  const basic = points.filter((point) => point < FIRST_EXTENDED);
  let output = basic.length > 0 ? `${textOf(basic)}-` : '';
  let [placed, floor, step, bias] = [basic.length, FIRST_EXTENDED, 0, INITIAL_BIAS];
  for (const wanted of [...new Set(points)].filter((point) => point >= FIRST_EXTENDED).sort((a, b) => a - b)) {
    step = checked(step + (wanted - floor) * (placed + 1));
    for (const point of points) {
      if (point < wanted) checked(++step);
      if (point !== wanted) continue;
      let rest = step;
      for (let place = 0, least; rest >= (least = threshold(place, bias)); place++) {
        output += DIGITS[least + ((rest - least) % (BASE - least))];
        rest = Math.floor((rest - least) / (BASE - least));
      }
      output += DIGITS[rest];
      bias = nextBias(step, placed + 1, placed++ === basic.length);
      step = 0;
    }
    step++;
    floor = wanted + 1;
  }
  return output;
}

export function decode(text: string): string {
  const basicLength = Math.max(text.lastIndexOf('-'), 0);
  const points = codePointsOf(text.slice(0, basicLength));
  if (points.some((point) => point >= FIRST_EXTENDED))
    throw new RangeError('Illegal input >= 0x80 (not a basic code point)');
  let [point, slot, bias] = [FIRST_EXTENDED, 0, INITIAL_BIAS];
  for (let at = basicLength > 0 ? basicLength + 1 : 0; at < text.length;) {
    const start = slot;
    for (let place = 0, weight = 1; ; place++) {
      const digit = text.charCodeAt(at) < FIRST_EXTENDED ? DIGITS.indexOf(text[at++].toLowerCase()) : -1;
      if (digit < 0) throw new RangeError('Invalid input');
      slot = checked(slot + digit * weight);
      if (digit < threshold(place, bias)) break;
      weight = checked(weight * (BASE - threshold(place, bias)));
    }
    const slots = points.length + 1;
    bias = nextBias(slot - start, slots, start === 0);
    point = checked(point + Math.floor(slot / slots));
    slot %= slots;
    points.splice(slot++, 0, point);
  }
  return textOf(points);
}

/** Of an e-mail address only the domain is changed. */
function mapLabels(name: string, change: (label: string) => string): string {
  const [first, second] = name.split('@');
  const labels = (second ?? first).split(/[.\u3002\uff0e\uff61]/);
  return (second === undefined ? '' : `${first}@`) + labels.map(change).join('.');
}

export function toASCII(name: string): string {
  return mapLabels(name, (label) => (/[^\0-\x7f]/.test(label) ? `xn--${encode(label)}` : label));
}

export function toUnicode(name: string): string {
  return mapLabels(name, (label) => (label.startsWith('xn--') ? decode(label.slice(4).toLowerCase()) : label));
}
