/** A JSON channel delivers `count` lines as `[one\n,two\n]`; an advanced one, a buffer for each message. */
export function connect(
  onMessages: (id: number, batch: string | ArrayBuffer[], count: number) => void,
  onDrained: (id: number, errno: number) => void,
  onEnd: (id: number) => void,
): void;

/** Takes `fd` over. */
export function open(fd: number, isJson: boolean): number;

/** Sends a copy of `fd` along, unless it is -1. Returns an errno, or the bytes that wait for `onDrained`. */
export function sendText(id: number, text: string, fd: number): number;
export function sendBytes(id: number, bytes: Uint8Array, fd: number): number;
/** The same as JSON, or NaN unless it is plain data, whose dates have this prototype. */
export function sendPlain(id: number, message: unknown, datePrototype: Date | null): number;

/** The oldest descriptor received, which the caller then owns, or -1. */
export function takeDescriptor(id: number): number;
export function closeDescriptor(fd: number): void;

/** Whether `onDrained` is still to come. */
export function isWriting(id: number): boolean;
export function setReferenced(id: number, referenced: boolean): void;
export function close(id: number): void;
