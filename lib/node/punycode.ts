import { warnDeprecated } from '../internal/util/deprecate.ts';
import { isCalledFromPackage } from '../internal/util/packages.ts';
import { codePointsOf, decode, encode, textOf, toASCII, toUnicode } from '../internal/util/punycode.ts';

if (!isCalledFromPackage()) {
  warnDeprecated('The `punycode` module is deprecated. Please use a userland alternative instead.', 'DEP0040');
}

export default { version: '2.1.0', ucs2: { decode: codePointsOf, encode: textOf }, decode, encode, toASCII, toUnicode };
