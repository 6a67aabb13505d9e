export type CredentialName = 'uid' | 'euid' | 'gid' | 'egid';

export function credential(name: CredentialName): number;
export function setCredential(name: CredentialName, id: number): void;
export function groups(): number[];
export function setGroups(groups: Uint32Array): void;
export function initGroups(user: string, extraGroup: number): void;
export function userId(name: string): number | undefined;
export function groupId(name: string): number | undefined;
export function userName(id: number): string | undefined;

/** `onOddValue` is called before anything but a string, number or boolean is stored. */
export function createEnvironment(onOddValue: () => void): Record<string, string | undefined>;
/** `NAME=value` for each variable, if `object` is the true `process.env`. */
export function environmentPairs(object: object): string[] | undefined;
export function parseEnv(bytes: Uint8Array): [name: string, value: string][];

export function describeLaunch(): [
  execPath: string,
  argv0: string,
  execArgv: string[],
  argv: string[],
  pid: number,
  threadId: number,
  givenOptions: string[],
  skippedOptions: string[],
];
export function option(name: string): boolean | number | string | string[] | undefined;
export function allowedFlags(): string[];
export function versions(): [name: string, version: string][];
export function glibcVersion(): string | undefined;

/** `onEnd` is called twice, so that microtasks run between the `exit` event and the exit. */
export function connectLifetime(onIdle: () => void, onEnd: (isLast: boolean) => void): void;
/** Ends the process, or in a worker that worker. */
export function exitThread(code: number): void;
export function abort(): never;
/** Returns 0 or an error's number. */
export function kill(pid: number, signal: number): number;
export function execve(path: string, argv: string[], variables: string[]): never;
/** Writes all of `text` before it returns 0 or an error's number. */
export function writeStandard(fd: 1 | 2, text: string): number;

export function cwd(): string;
export function chdir(path: string): void;
export function umask(mask?: number): number;
export function title(): string;
export function setTitle(title: string): void;
export function parentId(): number;
export function uptime(): number;
/** Writes seconds and nanoseconds as doubles, then the total nanoseconds as a 64-bit integer. */
export function hrtime(out: Float64Array): void;
/** The fields of `getrusage`, in order. */
export function resourceUsage(ofThread: boolean): number[];
export function residentMemory(): number;
export function constrainedMemory(): number;
export function availableMemory(): number;
export function heapUsage(): [total: number, used: number, external: number];
