import * as all from '../../internal/util/types.ts';

const { isError: _isError, keyBrands: _keyBrands, typedArrayName: _typedArrayName, ...types } = all;

export default types;
