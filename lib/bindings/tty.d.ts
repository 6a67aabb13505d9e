/** Returns 0 or a negative errno. */
export function setRawMode(fd: number, raw: boolean): number;
export function windowSize(fd: number): [columns: number, rows: number] | number;
/** Writes to descriptor 1 or 2 without waiting for a reader, and returns whatever it could not write. */
export function writeStandard(fd: number, text: string): ArrayBuffer | undefined;
