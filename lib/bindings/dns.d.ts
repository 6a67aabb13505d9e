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

/** A record's fields, each kind in the order of the wire. */
export type RawRecord = [kind: number, ttl: number, texts: string[], numbers: number[], bytes: ArrayBuffer];

/** Gives an id by which to cancel it. Times are in milliseconds. */
export function query(
  name: string,
  kind: number,
  servers: string[],
  ports: number[],
  localAddresses: string[],
  timeout: number,
  longestTimeout: number,
  rounds: number,
  done: (code: string | null, records: RawRecord[]) => void,
): number;
export function cancelQuery(id: number): void;
export function systemServers(): string[];
export function hostsFileNames(address: string): string[];
/** The name under which an address has its PTR records. */
export function reverseName(address: string): string | undefined;
