import { asGiven, type CodedError, defineError } from '../errors/coded.ts';

/** Like `defineError`, for those that Node makes in C++: their names do not show the code. */
export function defineBareError<Values extends unknown[] = []>(
  Class: ErrorConstructor,
  code: string,
  message: string | ((...values: Values) => string),
) {
  return function make(...values: Values): CodedError {
    const error = Object.assign(new Class(typeof message === 'string' ? message : message(...values)), { code });
    Error.captureStackTrace(error, make);
    return error;
  };
}

export const hashFinalized = defineError(Error, 'ERR_CRYPTO_HASH_FINALIZED', 'Digest already called');
export const invalidDigest = defineBareError(TypeError, 'ERR_CRYPTO_INVALID_DIGEST', (name?: string) => {
  return name === undefined ? 'Invalid digest' : `Invalid digest: ${name}`;
});
export const unequalLengths = defineBareError(
  RangeError,
  'ERR_CRYPTO_TIMING_SAFE_EQUAL_LENGTH',
  'Input buffers must have the same byte length',
);
export const wrongType = defineBareError(TypeError, 'ERR_INVALID_ARG_TYPE', asGiven);
export const wrongValue = defineBareError(TypeError, 'ERR_INVALID_ARG_VALUE', asGiven);
export const wrongRange = defineBareError(RangeError, 'ERR_OUT_OF_RANGE', asGiven);
export const operationFailed = defineBareError(Error, 'ERR_CRYPTO_OPERATION_FAILED', asGiven);
export const unsupportedOperation = defineBareError(
  Error,
  'ERR_CRYPTO_UNSUPPORTED_OPERATION',
  (message: string = 'Unsupported crypto operation') => message,
);
export const invalidCryptoState = defineBareError(Error, 'ERR_CRYPTO_INVALID_STATE', asGiven);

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
export const invalidJwk = defineBareError(
  TypeError,
  'ERR_CRYPTO_INVALID_JWK',
  (message: string = 'Invalid JWK data') => message,
);
export const jwkUnsupportedType = defineBareError(
  Error,
  'ERR_CRYPTO_JWK_UNSUPPORTED_KEY_TYPE',
  'Unsupported JWK Key Type.',
);
export const jwkUnsupportedCurve = defineBareError(Error, 'ERR_CRYPTO_JWK_UNSUPPORTED_CURVE', (curve: string) => {
  return `Unsupported JWK EC curve: ${curve}.`;
});
export const invalidCurve = defineBareError(TypeError, 'ERR_CRYPTO_INVALID_CURVE', 'Invalid EC curve name');
export const unknownCipher = defineBareError(Error, 'ERR_CRYPTO_UNKNOWN_CIPHER', 'Unknown cipher');
export const unknownDhGroup = defineBareError(Error, 'ERR_CRYPTO_UNKNOWN_DH_GROUP', 'Unknown DH group');
