// The public checks of header names and values.

import { validateObject, validateOneOf } from '../validators.ts';
import { checkValue, checkedName, hasInvalidCharacter, isToken } from './fields.ts';

export function validateHeaderName(name: unknown, label?: string): void {
  checkedName(name, label || undefined);
}

export function validateHeaderValue(name: string, value: unknown): void {
  checkValue(name, value, false);
}

export function isValidHeaderName(name: unknown): boolean {
  return typeof name === 'string' && isToken(name);
}

export function isValidHeaderValue(value: unknown, options: { httpValidation?: string } = {}): boolean {
  validateObject(options, 'options');
  const { httpValidation = 'strict' } = options;
  validateOneOf(httpValidation, 'options.httpValidation', ['strict', 'relaxed']);
  return value !== undefined && typeof value !== 'symbol' && !hasInvalidCharacter(value, httpValidation === 'relaxed');
}
