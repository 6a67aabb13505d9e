// In the primary.

/** Takes a `PortRequest` and returns a `PortGrant`, both as JSON. The caller owns `fd`, unless it is -1. */
export function join(worker: number, request: string, isDealt: boolean): [grant: string, fd: number];

/** Takes a worker off one port, or off all. A port closes with its last worker. */
export function leave(worker: number, key?: string): void;

// In a worker.

/** Takes `lane` over, and feeds what comes down it to a server of `binding:net`. */
export function openIntake(server: number, lane: number, isTcp: boolean): void;
export function closeIntake(server: number): void;

/** Returns a copy of a connection to the primary, for another worker. */
export function handBack(server: number, fd: number): void;

// In a worker of `rondo serve`.

export function requestsServed(): number;

/** From now on each HTTP response closes its connection. */
export function drainHttp(): void;
export function closeIdleHttp(): void;

/** Logs the stack when `beat` is `threshold` ms overdue. */
export function watchForBlocking(threshold: number, beatInterval: number): void;
export function beat(): void;
