/** Fills both arrays and returns the long strings, or `null` for none. `undefined` leaves the text to V8. */
export function layOut(text: string, tape: Int32Array, numbers: Float64Array): string[] | null | undefined;
/** The keys of a shape that a tape has named. */
export function keysOf(shape: number): string[];
/** Writes dates that have this prototype. `undefined` leaves the value to V8. */
export function stringify(value: unknown, space: unknown, datePrototype: Date | null): string | undefined;
