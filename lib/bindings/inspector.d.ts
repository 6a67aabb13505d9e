export function start(name: string, isMain: boolean, onMessage: (session: number, message: string) => void): void;
/** Returns whether the worker has waited for a debugger. */
export function announceWorker(threadId: number, url: string): boolean;
export function addContext(global: object, name: string): void;

/** `undefined` if the main thread is wanted and its inspector has not been started. */
export function connect(toMainThread: boolean): number | undefined;
/** A session of this thread has its answer before this returns, unless the command waits for something. */
export function send(session: number, message: string): void;
export function disconnect(session: number): void;

/** Returns the port. */
export function listen(host: string, port: number, id: string, title: string, url: string, isListed: boolean): number;
export function close(): void;
export function waitForDebugger(): void;
export function pauseOnNextCall(): void;

/** Calls `finish` after the last `exit` listener of the main thread. */
export function atExit(finish: () => void): void;
export function tee(first: Function, second: Function): Function;
