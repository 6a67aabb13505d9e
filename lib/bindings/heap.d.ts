export type Space = [name: string, size: number, used: number, available: number, physical: number];
export type Sample = [kind: string, microseconds: number, heap: number[], spaces: Space[]];

/** internal/v8/statistics.ts names the numbers of these three. */
export function statistics(): number[];
export function spaceStatistics(): Space[];
export function codeStatistics(): number[];

/** The snapshot's JSON. */
export function heapSnapshot(): ArrayBuffer;
export function recordCollections(isOn: boolean): void;
/** Two samples for each collection since the last call: at its start and at its end. */
export function takeCollections(): Sample[];

/** internal/watchlist.ts explains these four. */
export function onCollected(listener: (list: number, ids: number[]) => void): void;
export function watchObject(list: number, object: object, id: number): number;
export function unwatchObject(key: number): number | undefined;
export function takeCollected(list: number): number[] | undefined;

export function setFlags(flags: string): void;
export function versionTag(): number;
export function isOneByte(text: string): boolean;
/** For the caller's context. */
export function setPromiseHooks(init?: Function, before?: Function, after?: Function, settled?: Function): void;
