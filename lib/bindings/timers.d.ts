/** If `run` throws, it is called again. */
export function connectTimers(run: () => void): void;
/** If `run` throws, it is called again. It learns whether anything else keeps the loop alive. */
export function connectImmediates(run: (isLoopAlive: boolean) => void): void;

/** Whole milliseconds since the process started. */
export function now(): number;
/** Moves the one native timer. */
export function wakeAt(time: number): void;
export function setReferenced(isReferenced: boolean): void;
/** Runs immediates in the next check phase. */
export function requestCheck(): void;
