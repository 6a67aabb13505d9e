import defer * as current from '../process/process.ts';
import defer * as warnings from '../process/warnings.ts';
import { validateString } from '../validators.ts';

const warnedCodes = new Set<string>();

/** Emits a deprecation warning, once for each code. */
export function warnDeprecated(message: string, code?: string, above?: Function): void {
  if (code !== undefined) {
    if (warnedCodes.has(code)) return;
    warnedCodes.add(code);
  }
  warnings.emitWarning(message, 'DeprecationWarning', code, above);
}

/** Wraps a function or a class so that its first use warns. */
export function deprecate<Original extends Function>(
  original: Original,
  message: string,
  code?: string,
  { modifyPrototype = true }: { modifyPrototype?: boolean } = {},
): Original {
  if (code !== undefined) validateString(code, 'code');
  let hasWarned = false;
  function deprecated(this: unknown, ...values: unknown[]): unknown {
    if (!hasWarned && !Reflect.get(current.process, 'noDeprecation')) {
      hasWarned = true;
      warnDeprecated(message, code, deprecated);
    }
    return new.target ? Reflect.construct(original, values, new.target) : Reflect.apply(original, this, values);
  }
  if (modifyPrototype) {
    Object.setPrototypeOf(deprecated, original);
    if (original.prototype) deprecated.prototype = original.prototype;
    Object.defineProperty(deprecated, 'length', { value: original.length });
  }
  return deprecated as unknown as Original;
}
