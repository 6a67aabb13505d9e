// A reader of DER, for the fields of certificates and keys that OpenSSL has no plain getter for.

import * as native from 'binding:crypto';
import type { Buffer } from '../buffer/buffer.ts';
import { operationFailed } from './errors.ts';

export interface Element {
  tag: number;
  /** With the tag and the length. */
  whole: Buffer;
  body: Buffer;
}

/** The tag of `[0]` in ASN.1, when it holds other elements. */
export const CONTEXT = 0xa0;

/** The elements that follow one another in `bytes`. */
function readElements(bytes: Buffer): Element[] {
  const elements: Element[] = [];
  for (let at = 0; at < bytes.length;) {
    const first = bytes[at + 1];
    const start = at + 2 + (first >= 0x80 ? first - 0x80 : 0);
    const length =
      first < 0x80
        ? first
        : first > 0x80 && first <= 0x84 && start <= bytes.length
          ? bytes.readUIntBE(at + 2, first - 0x80)
          : NaN;
    if (!(start + length <= bytes.length)) throw operationFailed('Malformed DER');
    elements.push({
      tag: bytes[at],
      whole: bytes.subarray(at, start + length),
      body: bytes.subarray(start, start + length),
    });
    at = start + length;
  }
  return elements;
}

export const childrenOf = (element: Element) => readElements(element.body);

/** The members of the one sequence that `bytes` holds. */
export function readSequence(bytes: Buffer): Element[] {
  const [sequence] = readElements(bytes);
  if (sequence === undefined) throw operationFailed('Malformed DER');
  return childrenOf(sequence);
}

/** Each name is the dotted numbers if OpenSSL knows no other. */
export function identifierOf(element: Element): { dotted: string; short: string; long: string } {
  const [dotted, short = dotted, long = dotted] = native.describeIdentifier(element.whole);
  return { dotted, short, long };
}

export const toBigInt = (bytes: Buffer) => BigInt(`0x0${bytes.toString('hex')}`);
