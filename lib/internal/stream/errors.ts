import { defineError } from '../errors/coded.ts';
import { invalidArgType } from '../errors/common.ts';

export const multipleCallback = defineError(Error, 'ERR_MULTIPLE_CALLBACK', 'Callback called multiple times');
export const prematureClose = defineError(Error, 'ERR_STREAM_PREMATURE_CLOSE', 'Premature close');
export const pushAfterEof = defineError(Error, 'ERR_STREAM_PUSH_AFTER_EOF', 'stream.push() after EOF');
export const writeAfterEnd = defineError(Error, 'ERR_STREAM_WRITE_AFTER_END', 'write after end');
export const cannotPipe = defineError(Error, 'ERR_STREAM_CANNOT_PIPE', 'Cannot pipe, not readable');
export const nullValues = defineError(TypeError, 'ERR_STREAM_NULL_VALUES', 'May not write null values to stream');
export const unableToPipe = defineError(
  Error,
  'ERR_STREAM_UNABLE_TO_PIPE',
  'Cannot pipe to a closed or destroyed stream',
);
export const unshiftAfterEnd = defineError(
  Error,
  'ERR_STREAM_UNSHIFT_AFTER_END_EVENT',
  'stream.unshift() after end event',
);
export const streamDestroyed = defineError(Error, 'ERR_STREAM_DESTROYED', (method: string) => {
  return `Cannot call ${method} after a stream was destroyed`;
});
export const alreadyFinished = defineError(Error, 'ERR_STREAM_ALREADY_FINISHED', (method: string) => {
  return `Cannot call ${method} after a stream was finished`;
});

export const invalidChunk = (chunk: unknown) =>
  invalidArgType('chunk', ['string', 'Buffer', 'TypedArray', 'DataView'], chunk);

export const notAStream = (value: unknown) =>
  invalidArgType('stream', ['ReadableStream', 'WritableStream', 'Stream'], value);

/** Keeps both errors when there are two, with the message and code of `main`. */
export function joinErrors(other: unknown, main: unknown): unknown {
  if (!other || !main || other === main) return other || main;
  const { errors, message, code } = main as { errors?: unknown; message?: string; code?: string };
  if (!Array.isArray(errors)) return Object.assign(new AggregateError([main, other], message), { code });
  errors.push(other);
  return main;
}
