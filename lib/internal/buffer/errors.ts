import { defineError } from '../errors/coded.ts';

export const outOfBounds = defineError(RangeError, 'ERR_BUFFER_OUT_OF_BOUNDS', (name?: string) => {
  return name ? `"${name}" is outside of buffer bounds` : 'Attempt to access memory outside buffer bounds';
});

export const invalidBufferSize = defineError(RangeError, 'ERR_INVALID_BUFFER_SIZE', (bits: number) => {
  return `Buffer size must be a multiple of ${bits}-bits`;
});

export const indexOutOfRange = defineError(RangeError, 'ERR_OUT_OF_RANGE', 'Index out of range');
export const notText = defineError(TypeError, 'ERR_INVALID_ARG_TYPE', 'argument must be a string');
