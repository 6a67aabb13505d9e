export function connect(
  onUncaught: (error: unknown) => void,
  wrapBuffer: (memory: ArrayBuffer, offset: number, length: number) => Uint8Array,
  major: number,
  minor: number,
  patch: number,
): void;
/** Gives what the addon wants in place of `exports`, if anything. */
export function load(path: string, url: string, flags: number, exports: object): unknown;
