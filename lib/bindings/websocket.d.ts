/** In place, from `start` to `end`. The lowest byte of `key` is its first. */
export function mask(bytes: ArrayBufferView, start: number, end: number, key: number): void;
