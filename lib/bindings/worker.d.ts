/** `onReady` is called when a port has messages, or its other end has closed. */
export function connectPorts(onReady: (id: number, waiting: number) => void): void;
export function openPair(): [number, number];
/** Opens a port that talks with all others of this name, in any thread. */
export function joinGroup(name: string): number;
export function closePort(id: number): void;
export function setPortReferenced(id: number, isReferenced: boolean): void;
/** Has `onReady` called again if anything waits. */
export function wakePort(id: number): void;
/** Returns false if the port's twin was sent to itself. */
export function post(id: number, value: unknown, objects?: object[], buffers?: ArrayBuffer[]): boolean;
/** Returns whether the group has a member. */
export function postToGroup(name: string, value: unknown, objects?: object[], buffers?: ArrayBuffer[]): boolean;
/** Returns the next message, made in the context of `global` if that is given, or else one of the two markers. */
export function receive(id: number, wantsMessage: boolean, nothing: symbol, end: symbol, global?: object): unknown;

/**
 * `variables` alternates names and values; without it the environment is shared. `limits` holds the
 * MiB of the young and old heap, code and stack, and each NaN in it is replaced by the default.
 */
export function startWorker(
  name: string,
  execArgv: string[] | undefined,
  nodeOptions: string | undefined,
  variables: string[] | undefined,
  limits: Float64Array,
  onExit: (code: number, failure: Error | undefined) => void,
): [threadId: number, controlPort: number];
export function stopWorker(threadId: number): void;
export function setWorkerReferenced(threadId: number, isReferenced: boolean): void;
/** In a worker, its end of the port to its parent. */
export function controlPort(): number;
/** Whether it is among those that are closed when the worker ends. */
export function holdsDescriptor(fd: number): boolean;
/** Adds to or takes from what is closed when the worker ends. Returns whether that changed anything. */
export function trackDescriptor(fd: number, isOpen: boolean): boolean;
/** In milliseconds, while the worker's loop runs. */
export function loopTimes(threadId: number): [idle: number, active: number] | undefined;

/** Returns the request's id, or nothing if `onlyIfFree` and it would have to wait. A lock is granted, or stolen. */
export function requestLock(
  name: string,
  isShared: boolean,
  onlyIfFree: boolean,
  steals: boolean,
  onNews: (id: number, isGranted: boolean) => void,
): number | undefined;
/** Gives up a lock, or the wait for one. */
export function releaseLock(name: string, id: number): void;
export function listLocks(): [name: string, threadId: number, isShared: boolean, isHeld: boolean][];
