/** Milliseconds since the process started. */
export function now(): number;
/** When the process started, in milliseconds of Unix time. */
export function timeOrigin(): number;
export function idleTime(): number;
/** -1 for a milestone that has not been reached. */
export function milestone(index: number): number;
export function watchCollections(
  listener?: (start: number, duration: number, kind: number, flags: number) => void,
): void;
