// IP addresses and ports, as users give them.

import * as native from 'binding:net';
import { badPort } from './errors.ts';

export interface AddressInfo {
  address: string;
  family: string;
  port: number;
}

export function isIP(input: unknown): 0 | 4 | 6 {
  return native.ipVersion(typeof input === 'string' ? input : `${input}`);
}

export function isIPv4(input: unknown): boolean {
  return isIP(input) === 4;
}

export function isIPv6(input: unknown): boolean {
  return isIP(input) === 6;
}

/** Accepts a number or a numeric string, and returns the number. */
export function validatePort(port: unknown, name = 'Port', lowest: 0 | 1 = 0): number {
  const number = typeof port === 'number' || (typeof port === 'string' && port.trim() !== '') ? Number(port) : NaN;
  if (!Number.isInteger(number) || number < lowest || number > 0xffff) throw badPort(name, port, lowest);
  return number | 0;
}

/** Fills `out` from what a binding returned, and gives 0 or the errno. */
export function fillAddress(out: Partial<AddressInfo>, parts: native.AddressParts | number): number {
  if (typeof parts === 'number') return parts;
  out.address = parts[0];
  out.family = parts[1] === 4 ? 'IPv4' : 'IPv6';
  out.port = parts[2];
  return 0;
}
