// Hashes and ciphers are streams, but few are used as such, so the stream is set up when first touched.

import { Transform } from '../stream/transform.ts';
import type { TransformOptions } from '../stream/types.ts';

export class LazyTransform extends Transform {
  declare _options: TransformOptions | undefined;
}

const settle = (stream: object, name: string, value: unknown) =>
  Object.defineProperty(stream, name, { value, writable: true, enumerable: true, configurable: true });

for (const name of ['_readableState', '_writableState'] as const) {
  Object.defineProperty(LazyTransform.prototype, name, {
    configurable: true,
    enumerable: true,
    get(this: LazyTransform) {
      Transform.call(this, { ...this._options, decodeStrings: false });
      return this[name];
    },
    set(this: LazyTransform, value: unknown) {
      settle(this, name, value);
    },
  });
}
