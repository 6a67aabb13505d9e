import { constants } from '../internal/crypto/constants.ts';
import { Hash, hash, Hmac } from '../internal/crypto/hash.ts';
import * as random from '../internal/crypto/random.ts';

export default {
  ...random,
  constants,
  hash,
  Hash,
  Hmac,
  createHash: (...given: ConstructorParameters<typeof Hash>) => new Hash(...given),
  createHmac: (...given: ConstructorParameters<typeof Hmac>) => new Hmac(...given),
  getFips: () => 0,
};
