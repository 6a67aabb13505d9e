/** Returns 0 or an error's number. */
export function start(name: string, signal: number, listener: (name: string, signal: number) => void): number;
export function stop(name: string): void;
