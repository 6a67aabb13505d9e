// The `crypto` global. SubtleCrypto's algorithms load when one is first used.

import { randomFillSync, randomUUID } from '../internal/crypto/random.ts';
import { illegalConstructor, invalidThis } from '../internal/errors/common.ts';
import { typedArrayName } from '../internal/util/types.ts';
import { CryptoKey } from './crypto/crypto-key.ts';
import { requireArguments } from './crypto/idl.ts';
import { subtle, SubtleCrypto } from './crypto/subtle.ts';
import { DOMException, QuotaExceededError } from './dom-exception.ts';
import { defineInterface } from './webidl.ts';

export { CryptoKey, SubtleCrypto };

const MOST_RANDOM_BYTES = 65536;

function checkThis(self: Crypto): void {
  if (self !== crypto) throw invalidThis('Crypto');
}

export class Crypto {
  constructor() {
    throw illegalConstructor();
  }

  get subtle(): SubtleCrypto {
    checkThis(this);
    return subtle;
  }

  getRandomValues<View extends ArrayBufferView>(array: View): View {
    checkThis(this);
    requireArguments("Failed to execute 'getRandomValues' on 'Crypto'", arguments.length, 1);
    const kind = typedArrayName(array);
    if (kind === undefined || kind.startsWith('Float')) {
      throw new DOMException('The data argument must be an integer-type TypedArray', 'TypeMismatchError');
    }
    if (array.byteLength > MOST_RANDOM_BYTES) throw new QuotaExceededError('The requested length exceeds 65,536 bytes');
    return randomFillSync(array);
  }

  randomUUID(): string {
    checkThis(this);
    return randomUUID();
  }
}

defineInterface(Crypto);

export const crypto: Crypto = Object.create(Crypto.prototype);
