/** Where V8 says that an exception was thrown. */
export type ThrowSite = [
  file: unknown,
  line: number | undefined,
  source: string | undefined,
  start: number,
  end: number,
];

/** Hands the door what it needs from the library. */
export function connect(
  hasTicks: Uint8Array,
  runTicks: () => void,
  onUncaught: (error: unknown, site?: ThrowSite) => void,
  onRejection: (isHandled: boolean, promise: Promise<unknown>, reason: unknown) => void,
  makeSystemError: (errno: number, syscall: string, path?: string, dest?: string) => Error,
): void;

export function runMicrotasks(): void;

/** The task keeps the async context; if it throws, that is an uncaught exception. */
export function enqueueMicrotask(task: Function): void;

/** Where an error was made. */
export function throwSite(error: unknown): ThrowSite;
