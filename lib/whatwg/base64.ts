import * as native from 'binding:buffer';
import { missingArgs } from '../internal/errors/common.ts';
import defer * as exceptions from './dom-exception.ts';

const BAD_LENGTH = -2;

function refuse(message = 'Invalid character'): never {
  throw new exceptions.DOMException(message, 'InvalidCharacterError');
}

export function atob(input: unknown): string {
  if (arguments.length === 0) throw missingArgs('input');
  const decoded = native.atob(`${input}`);
  if (typeof decoded === 'string') return decoded;
  return refuse(decoded === BAD_LENGTH ? 'The string to be decoded is not correctly encoded.' : undefined);
}

export function btoa(input: unknown): string {
  if (arguments.length === 0) throw missingArgs('input');
  return native.btoa(`${input}`) ?? refuse();
}
