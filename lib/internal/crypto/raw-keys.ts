// Keys as their bare bytes: the formats `raw-public`, `raw-private` and `raw-seed`.

import * as native from 'binding:crypto';
import type { Buffer } from '../buffer/buffer.ts';
import { FastBuffer } from '../buffer/memory.ts';
import { invalidArgValue } from '../errors/common.ts';
import { validateString } from '../validators.ts';
import type { Bytes } from './bytes.ts';
import { constants } from './constants.ts';
import { incompatibleKeyOptions, invalidCurve, operationFailed, wrongValue } from './errors.ts';
import {
  curveOf,
  findCurve,
  isOctetPair,
  isPostQuantum,
  isSeeded,
  numberOf,
  pairMaterial,
  type PairMaterial,
} from './key-details.ts';

const PARTS = { 'raw-public': 'pub', 'raw-private': 'priv', 'raw-seed': 'seed' };

export type RawFormat = keyof typeof PARTS;

export const isRawFormat = (format: unknown): format is RawFormat =>
  typeof format === 'string' && Object.hasOwn(PARTS, format);
export const privateRawFormat = (kind: string): RawFormat => (isSeeded(kind) ? 'raw-seed' : 'raw-private');

function checkFormat(kind: string, format: RawFormat): void {
  const hasRawForm = kind === 'ec' || isOctetPair(kind) || isPostQuantum(kind);
  if (hasRawForm && (format === 'raw-public' || format === privateRawFormat(kind))) return;
  throw incompatibleKeyOptions(format, `cannot be used for ${kind} keys`);
}

/** A point's first byte names its form. One that is left as it is has not been checked. */
function inForm(curve: string, point: Bytes, form: number): Uint8Array | undefined {
  if (point instanceof Uint8Array && point[0] === form) return point;
  const memory = native.convertPoint(curve, point, form);
  return memory && new Uint8Array(memory);
}

export function exportRaw(key: PairMaterial, format: RawFormat, isCompressed = false): Buffer {
  checkFormat(key.kind, format);
  const curve = key.kind === 'ec' ? curveOf(key) : undefined;
  if (curve && format === 'raw-private') return numberOf(key, 'priv', curve.orderSize)!;
  let memory: ArrayBufferLike | undefined = native.keyBytes(key.handle, PARTS[format]);
  const form = isCompressed ? constants.POINT_CONVERSION_COMPRESSED : constants.POINT_CONVERSION_UNCOMPRESSED;
  if (curve && memory) memory = inForm(curve.name, new Uint8Array(memory), form)?.buffer;
  if (memory === undefined)
    throw operationFailed(format === 'raw-seed' ? 'key does not have an available seed' : 'Failed to get raw key');
  return new FastBuffer(memory);
}

export function importRaw(bytes: Bytes, format: RawFormat, kind: string, namedCurve?: unknown): PairMaterial {
  if (!native.isKeyKindKnown(kind)) throw invalidArgValue('key.asymmetricKeyType', kind);
  checkFormat(kind, format);
  const isPrivate = format !== 'raw-public';
  let parts: native.Params | undefined = { [PARTS[format]]: bytes };
  if (kind === 'ec') {
    validateString(namedCurve, 'key.namedCurve');
    const curve = findCurve(namedCurve);
    if (curve === undefined) throw invalidCurve();
    const pub = isPrivate
      ? bytes.byteLength === curve.orderSize && native.publicPoint(curve.name, bytes)
      : inForm(curve.name, bytes, constants.POINT_CONVERSION_UNCOMPRESSED);
    parts = pub ? { group: curve.name, pub, priv: isPrivate ? [bytes] : undefined } : undefined;
  }
  try {
    if (parts && bytes.byteLength > 0)
      return pairMaterial(isPrivate ? 'private' : 'public', native.keyFromParts(kind, parts, isPrivate));
  } catch {
    // OpenSSL's reasons add nothing to the message below.
  }
  throw wrongValue('Invalid key data');
}
