import { kInspect } from '../symbols.ts';
import { validateObject } from '../validators.ts';
import { defaults, type InspectOptions, type Settings } from './options.ts';
import { tables } from './palette.ts';
import { Printer } from './printer.ts';

export type { InspectOptions };

interface Inspect {
  (value: unknown, options?: InspectOptions): string;
  (value: unknown, showHidden?: boolean, depth?: number | null, colors?: boolean): string;
  readonly custom: typeof kInspect;
  colors: typeof tables.colors;
  styles: typeof tables.styles;
  defaultOptions: Settings;
  replDefaults?: InspectOptions;
}

export const inspect = function inspect(value: unknown, given?: InspectOptions | boolean, ...rest: unknown[]): string {
  let options = typeof given === 'boolean' ? { showHidden: given } : (given ?? undefined);
  if (rest.length > 0) {
    const [depth, colors] = rest as [number?, boolean?];
    options = { ...(depth !== undefined && { depth }), ...(colors !== undefined && { colors }), ...options };
  }
  return new Printer(inspect, options).print(value, 0);
} as Inspect;

Object.assign(inspect, { custom: kInspect });

Object.defineProperty(inspect, 'defaultOptions', {
  get: () => defaults,
  set(options: unknown) {
    validateObject(options, 'options');
    Object.assign(defaults, options);
  },
});

for (const table of ['colors', 'styles'] as const) {
  const set = (replacement: unknown) => Reflect.set(tables, table, replacement);
  Object.defineProperty(inspect, table, { get: () => tables[table], set, enumerable: true, configurable: true });
}
