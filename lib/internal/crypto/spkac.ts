// `crypto.Certificate`: the signed public key and challenge of the old `<keygen>` element.

import * as native from 'binding:crypto';
import { Buffer } from '../buffer/buffer.ts';
import { callable } from '../callable.ts';
import { privateCopy, toBytes, viewOf } from './bytes.ts';
import { childrenOf, identifierOf, readSequence } from './der.ts';
import { requireDigest } from './digests.ts';
import { wrongRange } from './errors.ts';

function dissect(text: Buffer) {
  const [signed, algorithm, signature] = readSequence(Buffer.from(text.latin1Slice(), 'base64'));
  const [key, challenge] = childrenOf(signed);
  return { signed, algorithm, signature, challenge, key: native.decodeKey(key.whole, 'spki', false) };
}

/** A malformed request gives `otherwise`, not an error. */
function reader<Result, Fallback>(otherwise: Fallback, read: (parts: ReturnType<typeof dissect>) => Result) {
  return (spkac: unknown, encoding?: string): Result | Fallback => {
    const text = viewOf(toBytes(spkac, 'spkac', encoding));
    if (text.length >= 2 ** 31) throw wrongRange('spkac is too large');
    try {
      return read(dissect(text));
    } catch {
      return otherwise;
    }
  };
}

const methods = {
  verifySpkac: reader(false, ({ signed, algorithm, signature, key }) => {
    const name = identifierOf(childrenOf(algorithm)[0]).long;
    const digest = name.startsWith('ED') ? undefined : requireDigest(name.replace(/^ecdsa-with-/, '')).name;
    return native.verify(key, digest, {}, signed.whole, signature.body.subarray(1));
  }),
  exportPublicKey: reader('', ({ key }) => viewOf(native.encodeKey(key, false, 'PEM', 'SubjectPublicKeyInfo'))),
  exportChallenge: reader('', ({ challenge }) => privateCopy(challenge.body)),
};

export const Certificate = callable(class {}, function Certificate(this: object) {
  return this instanceof Certificate ? this : Reflect.construct(Certificate, []);
});
Object.assign(Certificate, methods);
Object.assign(Certificate.prototype, methods);
