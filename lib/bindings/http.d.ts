// A connection is known by the id of its parser, whose low 22 bits no other open one has.
// See crates/bindings/src/http.

/** The code and the reason of a parse error. */
export type Refusal = [code: string, reason: string];

export function connect(
  onHead: (id: number, head: string, info: number, subjectLength: number, body: number | ArrayBuffer) => void,
  onNotice: (id: number, notice: number, detail: unknown) => void,
  isDraining: Uint8Array,
): void;
export function methods(): string[];
export function create(
  readsRequests: boolean,
  isServed: boolean,
  maxHeadSize: number,
  leniency: number,
  maxFields: number,
): number;
export function close(id: number): void;

export function step(id: number, bytes: Uint8Array, offset: number, report: Uint32Array): string | Refusal | undefined;
export function skipBody(id: number): void;
export function finish(id: number): boolean | Refusal;

export function acceptFrom(serverId: number, admit: () => number): void;
export function adopt(id: number): number;
export function takeOver(id: number, handleId: number): boolean;
export function giveBack(handleId: number): void;
export function setReading(id: number, reading: boolean): void;
export function takeBody(target: Uint8Array): void;
export function catchResponses(
  handleId: number,
  onResponse: (handleId: number, head: string, info: number, reasonLength: number, bodyLength: number) => boolean,
): void;

/** 0 if sent, 1 if the caller should wait with `whenFlushed`, or a negative errno. */
export function send(id: number, prefix: string, body: string | Uint8Array, suffix: string, hasMore: boolean): number;
export function endOutput(id: number): void;
export function formatDate(seconds: number): string;
export function whenFlushed(id: number, done: (status: number) => void): void;

export function setIdleTimeout(id: number, milliseconds: number): void;
export function isOverdue(id: number, headLimit: number, requestLimit: number): boolean;
export function isBetweenMessages(id: number): boolean;
type Fields = Record<string, string | string[] | undefined>;
/** The first `limit` fields of a head, or those up to an unusual one. */
export function gatherFields(head: string, limit: number): Fields | [Fields, restStart: number, count: number];
export function isFieldValue(text: string): boolean;
