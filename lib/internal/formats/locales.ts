// Formatters for the locales and options that recur. V8 builds one for each call of `toLocaleString` and its kin,
// which takes 30 to 100 times as long as using it.

import * as native from 'binding:formats';
import { isDate } from '../util/types.ts';
import { DateTimeFormat, NumberFormat, apply, dateMethods, numberMethods, objectPrototype } from './originals.ts';

export type DateMethod = 'toLocaleString' | 'toLocaleDateString' | 'toLocaleTimeString';
type Format = (value: number) => string;
type Formatter = new (locale?: string, options?: object) => { format: Format };

const MOST_KEPT = 128;
const LONGEST_LOCALE = 100;
/** Options that come less often than this are not worth a formatter. */
const SIGHTINGS = 3;

/** By key: a formatter, how often the key has come, or `null` if a formatter would write something else. */
const known = new Map<string, Format | number | null>();

/** `undefined` leaves it to V8's `method`. */
function format(
  Made: Formatter,
  method: Function,
  name: string,
  receiver: unknown,
  value: number,
  locale: unknown,
  options: unknown,
): string | undefined {
  const isPlainLocale = locale === undefined || (typeof locale === 'string' && locale.length <= LONGEST_LOCALE);
  const optionsKey = options === undefined ? '' : native.optionsKey(options, objectPrototype);
  if (!isPlainLocale || optionsKey === undefined) return undefined;
  const key = `${name} ${locale?.length} ${locale} ${optionsKey}`;
  const found = known.get(key);
  if (typeof found === 'function') return found(value);
  if (found === null) return undefined;
  if (known.size >= MOST_KEPT) known.clear();
  known.set(key, (found ?? 0) + 1);
  if (found !== SIGHTINGS - 1) return undefined;
  try {
    const text: string = apply(method, receiver, [locale, options]);
    const made = new Made(locale, options as object).format;
    // A method may add fields to options that name none of its own.
    known.set(key, made(value) === text ? made : null);
    return text;
  } catch {
    known.set(key, null);
    return undefined;
  }
}

export function dateText(date: unknown, name: DateMethod, locale: unknown, options: unknown): string | undefined {
  const time: number = isDate(date) ? apply(dateMethods.getTime, date, []) : NaN;
  return Number.isNaN(time) ? undefined : format(DateTimeFormat, dateMethods[name], name, date, time, locale, options);
}

export function numberText(value: unknown, locale: unknown, options: unknown): string | undefined {
  if (typeof value !== 'number') return undefined;
  return format(NumberFormat, numberMethods.toLocaleString, 'number', value, value, locale, options);
}
