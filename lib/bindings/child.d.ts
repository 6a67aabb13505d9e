/** In `stdio`, -1 ignores a descriptor, -2 asks for a pipe, and any other number is inherited. */
export type Launch = [
  program: string,
  args: string[],
  environment: string[],
  folder: string | undefined,
  stdio: number[],
  uid: number | undefined,
  gid: number | undefined,
  detached: boolean,
];

/** The caller owns the returned pipes; -1 stands where there is none. `signal` is 0 after a normal exit. */
export function spawn(
  launch: Launch,
  onExit: (code: number, signal: number) => void,
): [pidOrErrno: number, pipes: number[]];

/** Returns 0 or an errno. */
export function kill(pid: number, signal: number): number;

export function setReferenced(pid: number, referenced: boolean): void;

/** Blocks until the child has ended. A timeout of 0 is none. Without `outputs`, it never started. */
export function run(
  launch: Launch,
  inputs: ArrayBufferView[],
  timeout: number,
  maxOutput: number,
  killSignal: number,
): [errno: number, pid: number, code: number, signal: number, outputs?: (ArrayBuffer | undefined)[]];
