import type { Paint } from './palette.ts';

export interface Settings {
  showHidden: boolean;
  depth: number | null;
  colors: boolean;
  customInspect: boolean;
  showProxy: boolean;
  maxArrayLength: number | null;
  maxStringLength: number | null;
  breakLength: number;
  compact: boolean | number;
  sorted: boolean | ((one: string, other: string) => number);
  getters: boolean | 'get' | 'set';
  numericSeparator: boolean;
}

export type InspectOptions = Partial<Settings> & { stylize?: Paint };

/** `inspect.defaultOptions`. It is here so that `format` can read it without loading `inspect`. */
export const defaults: Settings = Object.seal({
  showHidden: false,
  depth: 2,
  colors: false,
  customInspect: true,
  showProxy: false,
  maxArrayLength: 100,
  maxStringLength: 10000,
  breakLength: 80,
  compact: 3,
  sorted: false,
  getters: false,
  numericSeparator: false,
});
