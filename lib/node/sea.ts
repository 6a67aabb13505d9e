// Rondo builds no single executable applications, so no program is one.

import { defineError } from '../internal/errors/coded.ts';
import { validateString } from '../internal/validators.ts';

const notInOne = defineError(
  Error,
  'ERR_NOT_IN_SINGLE_EXECUTABLE_APPLICATION',
  'Operation cannot be invoked when not in a single-executable application',
);

function getAsset(key: unknown): never {
  validateString(key, 'key');
  throw notInOne();
}

function getAssetKeys(): never {
  throw notInOne();
}

export default { isSea: () => false, getAsset, getRawAsset: getAsset, getAssetAsBlob: getAsset, getAssetKeys };
