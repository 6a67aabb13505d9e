import defer * as deprecation from '../util/deprecate.ts';
import { constants } from './constants.ts';
import type { ZlibOptions } from './plan.ts';
import { CodecStream, DeflateStream } from './stream.ts';

export type CodecClass = new (options?: ZlibOptions) => CodecStream;

/** `Gzip` and its kin differ only in name and mode. Each can be called without `new`. */
export function defineCodecClass(name: string, mode: number): CodecClass {
  const Base = mode <= constants.UNZIP ? DeflateStream : CodecStream;
  function Class(this: unknown, options?: ZlibOptions): unknown {
    if (this instanceof Class) return void Base.call(this, options, mode);
    deprecation.warnDeprecated(`Instantiating ${name} without the 'new' keyword has been deprecated.`, 'DEP0184');
    return Reflect.construct(Class, [options]);
  }
  Object.setPrototypeOf(Class, Base);
  Object.setPrototypeOf(Class.prototype, Base.prototype);
  return Object.defineProperty(Class, 'name', { value: name }) as unknown as CodecClass;
}
