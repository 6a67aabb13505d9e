/** `errno` is 0 or negative. */
export type Found = (error: null, outcome: [errno: number, found: string[]]) => void;

export function lookup(
  host: string,
  version: number,
  configuredOnly: boolean,
  v4Mapped: boolean,
  all: boolean,
  done: Found,
): void;
/** Finds the name of the host and that of the service. */
export function lookupService(address: string, port: number, done: Found): void;
