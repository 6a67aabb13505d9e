// The first argument of most of these is a connection's id.

/** An integer that a double cannot hold is a bigint, even where none was asked for. */
export type Cell = null | number | bigint | string | Uint8Array;
export type Row = Record<string, Cell> | Cell[];
export type Storable = Cell | undefined | ArrayBufferView | ArrayBufferLike;

/** A call, or an aggregate's step, inverse, value or end. */
export type Phase = 0 | 1 | 2 | 3 | 4;
/** `onCall` gives a symbol for a failure. */
export function connect(onCall: (slot: number, phase: Phase, group: number, values: unknown[]) => unknown): void;
export function defineFunction(
  id: number,
  name: string,
  kind: 'scalar' | 'aggregate' | 'window',
  slot: number,
  arity: number,
  isDeterministic: boolean,
  isDirectOnly: boolean,
  takesBigints: boolean,
): void;
export function setAuthorizer(id: number, slot: number | undefined): void;

export type Switch = 'foreignKeys' | 'quotedStringsInQueries' | 'quotedStringsInSchema' | 'extensions' | 'defensive';
export function open(path: Uint8Array, isReadOnly: boolean, timeout: number): number;
export function close(id: number): void;
export function configure(id: number, name: Switch, isOn: boolean): void;
export function limit(id: number, which: number, value: number): number;
export function execute(id: number, sql: string): void;
export function isInTransaction(id: number): boolean;
export function location(id: number, schema: string): string | undefined;
export function loadExtension(id: number, path: string, entry: string | undefined): void;
export function serialize(id: number, schema: string): Uint8Array;
export function deserialize(id: number, schema: string, bytes: Uint8Array): void;
export function errorFor(code: number, message?: string): Error;

export function prepare(
  id: number,
  sql: string,
  mayReuse: boolean,
): [statement: number, parameters: (string | undefined)[]] | undefined;
export function finalize(id: number, statement: number): void;
export function reset(id: number, statement: number): void;
/** Gives the last inserted row's id. */
export function run(id: number, statement: number, values: Storable[], asBigint: boolean): number | bigint;
/** How many rows the latest statement changed. */
export function changes(id: number): number;
/** Up to `most` rows; or, unless `asBigint`, the first integer that a number cannot hold. */
export function fetch(
  id: number,
  statement: number,
  values: Storable[] | undefined,
  most: number,
  asBigint: boolean,
  asArrays: boolean,
  isLast: boolean,
): Row[] | bigint;
/** An iterator's result. `null` is the end. */
export function stepOf(row: Row | null): object;
export function columns(
  id: number,
  statement: number,
): [name: string, column?: string, table?: string, schema?: string, type?: string][];
export function text(id: number, statement: number, withValues: boolean): string | undefined;
export function counter(id: number, statement: number, which: number, clears: boolean): number;

export function beginSession(id: number, schema: string, table: string | undefined): number;
export function endSession(id: number, session: number): void;
export function sessionChanges(id: number, session: number, asPatch: boolean): Uint8Array;
export function applyChangeset(id: number, changes: Uint8Array, slot: number): boolean;

export function beginBackup(id: number, schema: string, path: Uint8Array, targetSchema: string): number;
export function continueBackup(
  done: (error: Error | null, progress: [code: number, total: number, left: number]) => void,
  backup: number,
  pages: number,
): void;
export function endBackup(backup: number): void;
