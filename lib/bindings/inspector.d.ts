/** Lets other threads reach this one. Its inspector starts when one of them does. */
export function openInbox(name: string, isMain: boolean): void;
/** `prepare` sees the commands that need the runtime's help. What it returns is called after the command. */
export function start(
  onMessage: (session: number, message: string) => void,
  prepare: (command: string) => (() => void) | undefined,
): void;
/** Returns whether a debugger wants the worker to wait for it. */
export function announceWorker(threadId: number, title: string, url: string): boolean;
export function addContext(global: object, name: string): void;

export function connect(toMainThread: boolean): number;
/** A session of this thread has its answer before this returns, unless the command waits for something. */
export function send(session: number, message: string): void;
export function disconnect(session: number): void;

/** Returns the port. */
export function listen(host: string, port: number, id: string, title: string, url: string, isListed: boolean): number;
export function close(): void;
export function waitForDebugger(): void;
export function pauseOnNextCall(): void;

/** Calls `finish` after this thread's last `exit` listener, or once it has been stopped from outside. */
export function atThreadEnd(finish: () => void): void;
export function tee(first: Function, second: Function): Function;
