// Where a function can fail, it returns a negative errno.

export type AddressParts = [address: string, version: 4 | 6, port: number];
export type Done = (status: number) => void;

export function ipVersion(text: string): 0 | 4 | 6;
/** The shortest spelling of an address. */
export function canonicalIp(text: string): string | undefined;

export function kindOf(fd: number): 'TCP' | 'PIPE' | 'UDP' | 'TTY' | 'FILE' | 'UNKNOWN';
/** Makes a handle that owns `fd`, and returns its id. */
export function open(fd: number): number;
/** Like `open`, for an end of a socket pair that was just made. */
export function openUnix(fd: number): number;
export function fdOf(id: number): number;
export function setReferenced(id: number, referenced: boolean): void;
/** `done` is called in the close phase, even for an unknown id. */
export function close(id: number, done?: () => void): void;

/** `version` 0 makes a Unix socket. */
export function createSocket(version: number): number;
/** Without a port, `address` is a path. */
export function bind(id: number, address: string, port?: number, ipv6Only?: boolean, reusePort?: boolean): number;
export function connect(id: number, address: string, port: number | undefined, done: Done): number;
export function widenAccess(id: number, bits: number): number;
export function localAddress(id: number): AddressParts | number;
export function peerAddress(id: number): AddressParts | number;
export function setNoDelay(id: number, enable: boolean): number;
export function setKeepAlive(id: number, enable: boolean, idle: number, interval?: number, count?: number): number;
export function setResetOnClose(id: number): number;
export function typeOfService(id: number): number;
export function setTypeOfService(id: number, value: number): number;

/** `status` is a length, EOF or an errno. Bytes that fit in `tray` come there. */
export function setReadHook(hook: (id: number, status: number, bytes?: ArrayBuffer) => void, tray: Uint8Array): void;
export function setReading(id: number, reading: boolean): void;
/**
 * A write returns 0 if all is with the kernel, and 1 if some is queued. If nobody will hear of its completion, it
 * `isUnwatched`, and 0 may also mean that another thread is making it.
 */
export function writeBytes(id: number, bytes: ArrayBufferView, isUnwatched: boolean): number;
export function writeUtf8(id: number, text: string, isUnwatched: boolean): number;
export function writeLatin1(id: number, text: string, isUnwatched: boolean): number;
export function writeMany(id: number, pieces: (ArrayBufferView | string)[], isUnwatched: boolean): number;
export function whenFlushed(id: number, done: Done): number;
export function shutdown(id: number, done: Done): number;
export function queued(id: number): number;
export function totals(id: number, written: boolean): number;
/** Milliseconds since bytes last moved. The first call starts the clock, and gives -1. */
export function idleTime(id: number): number;
export function setBlocking(id: number, blocking: boolean): number;
export function flushBlocking(id: number, patienceMs: number): number;

/** `outcome` is the id of the new connection, or an errno. */
export function setAcceptHook(hook: (serverId: number, outcome: number) => void): void;
export function listen(id: number, backlog: number): number;
export function createReceiver(): number;
/** For the connections that go to Rust. */
export function setConnectionOptions(id: number, noDelay: boolean, keepAlive: boolean, idle: number): void;

export function createDuplex(obey: (command: number, bytes?: ArrayBuffer) => void): number;
export function duplexReceived(id: number, bytes: ArrayBufferView): void;
export function duplexEnded(id: number, status: number): void;
export function duplexFinished(id: number, status: number): void;

declare const brand: unique symbol;
/** The rules of a block list, which all its clones share. */
export type Rules = { [brand]: 'Rules' };
/** A rule is `[kind, first address, last address or prefix length]`. */
export type Rule = [kind: 'Address' | 'Range' | 'Subnet', first: string, second: string];
export function createRules(): Rules;
/** Returns false for a range that ends before it starts. */
export function changeRule(rules: Rules, isAdded: boolean, ...rule: Rule): boolean;
export function clearRules(rules: Rules): void;
export function listRules(rules: Rules): string[];
export function matchesRules(rules: Rules, address: string, isV4: boolean): boolean;
/** Gives a ticket that any thread can redeem. */
export function shareRules(rules: Rules): number;
export function redeemRules(ticket: number): Rules | undefined;
