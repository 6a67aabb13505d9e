// The methods by which dates and numbers become text. V8 answers whatever is unusual, and reports every error.
// The engine makes this module pass for native code: it shows no source and no frames.

import * as native from 'binding:formats';
import defer * as locales from './locales.ts';
import { apply, dateMethods, numberMethods } from './originals.ts';
import { convertsAsUsual, installed } from './usual-dates.ts';

const forDates = {
  toISOString(this: Date): string {
    return native.isoText(this) ?? apply(dateMethods.toISOString, this, []);
  },

  toUTCString(this: Date): string {
    return native.utcText(this) ?? apply(dateMethods.toUTCString, this, []);
  },

  toJSON(this: Date, key: unknown): string {
    const text = native.isoText(this);
    return text !== undefined && convertsAsUsual(this) ? text : apply(dateMethods.toJSON, this, [key]);
  },

  // Without options, V8 keeps a formatter of dates by itself.
  toLocaleString(this: Date, locale: unknown = undefined, options: unknown = undefined): string {
    return localDate(this, 'toLocaleString', locale, options);
  },

  toLocaleDateString(this: Date, locale: unknown = undefined, options: unknown = undefined): string {
    return localDate(this, 'toLocaleDateString', locale, options);
  },

  toLocaleTimeString(this: Date, locale: unknown = undefined, options: unknown = undefined): string {
    return localDate(this, 'toLocaleTimeString', locale, options);
  },
};

function localDate(date: Date, method: locales.DateMethod, locale: unknown, options: unknown): string {
  const text = options === undefined ? undefined : locales.dateText(date, method, locale, options);
  return text ?? apply(dateMethods[method], date, [locale, options]);
}

const forNumbers = {
  toLocaleString(this: unknown, locale: unknown = undefined, options: unknown = undefined): string {
    return locales.numberText(this, locale, options) ?? apply(numberMethods.toLocaleString, this, [locale, options]);
  },
};

Object.assign(installed, forDates);
Object.assign(Date.prototype, forDates, { toGMTString: forDates.toUTCString });
Object.assign(Number.prototype, forNumbers);
