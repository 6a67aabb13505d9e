/** `undefined` for anything but a date from 1970 to 9999. */
export function isoText(date: unknown): string | undefined;
export function utcText(date: unknown): string | undefined;
/** `undefined` unless the options are plain data. */
export function optionsKey(options: unknown, objectPrototype: object): string | undefined;
