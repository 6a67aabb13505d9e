// `JSON.stringify`. Rust writes plain data; V8 does the rest, and reports every error. The engine makes this module
// pass for native code: it shows no source and no frames.

import * as native from 'binding:json';
import { usualDatePrototype } from '../formats/usual-dates.ts';
import { apply, stringifyByV8 } from './originals.ts';

const methods = {
  stringify(value: unknown, replacer: unknown, space: unknown): string {
    const isUnfiltered = replacer === undefined || replacer === null;
    const text = isUnfiltered ? native.stringify(value, space, usualDatePrototype()) : undefined;
    return text ?? apply(stringifyByV8, this, [value, replacer, space]);
  },
};

JSON.stringify = methods.stringify as typeof JSON.stringify;
