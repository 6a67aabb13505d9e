/** One of the numbers in lib/internal/util/kinds.ts. */
export function kindOf(value: unknown): number;
export function isKind(value: unknown, kind: number): boolean;

/** The state is 0 while pending, 1 when fulfilled and 2 when rejected. */
export function promiseState(promise: object): [state: number, result: unknown];
export function markAsHandled(promise: Promise<unknown>): void;
export function proxyParts(proxy: object): [target: object | null, handler: object | null];
export function previewEntries(object: object): [entries: unknown[], arePairs: boolean];
/** Own keys, symbols among them, that are not indices. */
export function namedKeys(object: object, withHidden: boolean): (string | symbol)[];
/** These four run no script, and say no when they cannot tell. */
export function likeness(one: object, other: object): number;
export function isBareList(list: object): boolean;
export function isSamePlainData(one: object, other: object): boolean;
export function lacksSymbols(object: object): boolean;
export function constructorName(object: object): string;
export function externalAddress(external: object): string;
export function sameBytes(one: ArrayBufferView, other: ArrayBufferView): boolean;
export function stripEscapes(text: string): string;
export function columnCount(text: string): number;

export type Frame = [
  functionName: string | undefined,
  scriptId: number,
  scriptName: string | undefined,
  line: number,
  column: number,
];
/** The first frame is that of the caller. */
export function callSites(count: number): Frame[];
export function callerSource(depth: number): string | undefined;
