// Nearly every cipher ends before the next begins, so the binding keeps the newest without a handle.

import * as native from 'binding:crypto';
import type { Bytes } from './bytes.ts';

export interface CipherOwner {
  state: native.CipherState;
}

let newest: CipherOwner | undefined;

/** Without an owner, the cipher must end before any script runs. */
export function startCipher(
  owner: CipherOwner | undefined,
  name: string,
  encrypts: boolean,
  key: Bytes,
  iv: Bytes,
  tagLength: number,
): void {
  if (newest !== undefined) newest.state = native.setCipherAside();
  newest = undefined;
  native.startCipher(name, encrypts, key, iv, tagLength);
  newest = owner;
}

export function noteCipherEnd(owner: CipherOwner): void {
  if (newest === owner) newest = undefined;
}
