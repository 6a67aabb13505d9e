/** The href, with its components written to `places`; `undefined` if the input is no URL. */
export function parse(input: string, base: string | undefined, places: Int32Array): string | undefined;
export function canParse(input: string, base: string | undefined): boolean;
/** Applies a setter, as `parse` answers; `undefined` if the setter refuses the value. */
export function change(href: string, field: number, value: string, places: Int32Array): string | undefined;
/** IDNA alone, with none of the other rules for hosts. Empty if it fails. */
export function domainToAscii(domain: string): string;
export function domainToUnicode(domain: string): string;

export function percentDecode(input: string | Uint8Array): ArrayBuffer;
/** The fields of a query, decoded and joined. `places` gets their count, and then where each ends. */
export function decodeForm(query: string, mostPairs: number, places: Int32Array): string;
/** The object for `querystring.parse`, or else as `decodeForm`. */
export function decodeQuery(query: string, mostPairs: number, places: Int32Array): Record<string, string> | string;
/** A name or value of `application/x-www-form-urlencoded`. */
export function decodeField(text: string): string;
export function encodeField(text: string, isLegacy: boolean): string;
