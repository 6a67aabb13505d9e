export {
  ReadableByteStreamController,
  ReadableStreamBYOBRequest,
  ReadableStreamDefaultController,
} from './streams/controllers.ts';
export { ReadableStream } from './streams/readable.ts';
export { ReadableStreamBYOBReader, ReadableStreamDefaultReader } from './streams/readers.ts';
export { ByteLengthQueuingStrategy, CountQueuingStrategy } from './streams/strategies.ts';
export { TransformStream, TransformStreamDefaultController } from './streams/transform.ts';
export { WritableStream, WritableStreamDefaultController, WritableStreamDefaultWriter } from './streams/writable.ts';
