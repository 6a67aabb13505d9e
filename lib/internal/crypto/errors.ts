import { defineError } from '../errors/coded.ts';

const said = (message: string) => message;

export const hashFinalized = defineError(Error, 'ERR_CRYPTO_HASH_FINALIZED', 'Digest already called');
export const invalidDigest = defineError(TypeError, 'ERR_CRYPTO_INVALID_DIGEST', (name?: string) => {
  return name === undefined ? 'Invalid digest' : `Invalid digest: ${name}`;
});
export const unequalLengths = defineError(
  RangeError,
  'ERR_CRYPTO_TIMING_SAFE_EQUAL_LENGTH',
  'Input buffers must have the same byte length',
);
export const wrongType = defineError(TypeError, 'ERR_INVALID_ARG_TYPE', said);
export const wrongValue = defineError(TypeError, 'ERR_INVALID_ARG_VALUE', said);
export const wrongRange = defineError(RangeError, 'ERR_OUT_OF_RANGE', said);
export const operationFailed = defineError(Error, 'ERR_CRYPTO_OPERATION_FAILED', said);
export const unsupportedOperation = defineError(
  Error,
  'ERR_CRYPTO_UNSUPPORTED_OPERATION',
  (message: string = 'Unsupported crypto operation') => message,
);
export const invalidCryptoState = defineError(Error, 'ERR_CRYPTO_INVALID_STATE', said);

export const invalidKeyObjectType = defineError(
  TypeError,
  'ERR_CRYPTO_INVALID_KEY_OBJECT_TYPE',
  (found: string, expected: string) => {
    return `Invalid key object type ${found}, expected ${expected}.`;
  },
);
export const incompatibleKeyOptions = defineError(
  Error,
  'ERR_CRYPTO_INCOMPATIBLE_KEY_OPTIONS',
  (encoding: string, why: string) => {
    return `The selected key encoding ${encoding} ${why}.`;
  },
);
export const incompatibleKey = defineError(Error, 'ERR_CRYPTO_INCOMPATIBLE_KEY', (purpose: string, why: string) => {
  return `Incompatible ${purpose}: ${why}`;
});
export const invalidJwk = defineError(
  TypeError,
  'ERR_CRYPTO_INVALID_JWK',
  (message: string = 'Invalid JWK data') => message,
);
export const jwkUnsupportedType = defineError(
  Error,
  'ERR_CRYPTO_JWK_UNSUPPORTED_KEY_TYPE',
  'Unsupported JWK Key Type.',
);
export const jwkUnsupportedCurve = defineError(Error, 'ERR_CRYPTO_JWK_UNSUPPORTED_CURVE', (curve: string) => {
  return `Unsupported JWK EC curve: ${curve}.`;
});
export const invalidCurve = defineError(TypeError, 'ERR_CRYPTO_INVALID_CURVE', 'Invalid EC curve name');
export const unknownCipher = defineError(Error, 'ERR_CRYPTO_UNKNOWN_CIPHER', 'Unknown cipher');
export const unknownDhGroup = defineError(Error, 'ERR_CRYPTO_UNKNOWN_DH_GROUP', 'Unknown DH group');
