// Whether a program has changed how dates become JSON. V8 inlines nothing from a module that passes for native code,
// so this stands apart from `methods.ts`.

import { dateMethods } from './originals.ts';

const toPrimitive: typeof Symbol.toPrimitive = Symbol.toPrimitive;
const datePrototype = Date.prototype;

/** The library's own methods, which `methods.ts` puts here. */
export const installed = {} as Pick<Date, 'toISOString' | 'toJSON'>;

export const convertsAsUsual = (date: Date): boolean =>
  date[toPrimitive] === dateMethods.toPrimitive &&
  date.valueOf === dateMethods.valueOf &&
  date.toISOString === installed.toISOString;

/** The prototype of dates, while it is as it was. */
export const usualDatePrototype = (): Date | null =>
  datePrototype.toJSON === installed.toJSON && convertsAsUsual(datePrototype) ? datePrototype : null;
