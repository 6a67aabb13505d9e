// `SubtleCrypto.supports`: whether an operation could succeed, judged without a key.

import { algorithmOf, dataError, normalize, type Operation } from './algorithm.ts';
import { checked, lengthFor, normalizeWrapping } from './operations.ts';

const SHARED_SECRET_BITS = 256;

/** The rules for an algorithm's keys, which its name alone decides. */
function rulesOf(algorithm: unknown) {
  const name = `${typeof algorithm === 'string' ? algorithm : (algorithm as { name?: unknown }).name}`;
  const found = algorithmOf({ name });
  return found?.isAvailable?.() === false ? undefined : found?.keys;
}

function checkWrapping(algorithm: unknown): void {
  const params = normalizeWrapping(algorithm);
  algorithmOf(params).check?.('encrypt', params);
}

/** Throws, or returns false, if it could not. */
function judge(operation: string, algorithm: unknown, extra: unknown): unknown {
  switch (operation) {
    case 'exportKey':
      return rulesOf(algorithm) !== undefined && !rulesOf(algorithm)!.isInputOnly;
    case 'getPublicKey':
      return rulesOf(algorithm)?.kind !== undefined;
    case 'deriveKey':
      return checked(extra, 'importKey') && checked(algorithm, 'deriveBits', lengthFor(extra));
    case 'wrapKey':
    case 'unwrapKey':
      checkWrapping(algorithm);
      return judge(operation === 'wrapKey' ? 'exportKey' : 'importKey', extra, null);
    case 'encapsulateKey':
    case 'decapsulateKey': {
      const { name, length = SHARED_SECRET_BITS } = checked(extra, 'importKey');
      if (length !== SHARED_SECRET_BITS) throw dataError('Invalid key length');
      return normalize(algorithm, 'encapsulate') && algorithmOf({ name }).keys!.rawFormats.includes('raw-secret');
    }
    default: {
      const shared = {
        decrypt: 'encrypt',
        verify: 'sign',
        encapsulateBits: 'encapsulate',
        decapsulateBits: 'encapsulate',
      }[operation];
      return checked(algorithm, (shared ?? operation) as Operation, extra as number | null);
    }
  }
}

export function supports(operation: string, algorithm: unknown, extra: unknown): boolean {
  try {
    return judge(operation, algorithm, extra) !== false;
  } catch {
    return false;
  }
}
