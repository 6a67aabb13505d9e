// The connections of this thread's servers, by the ids of their parsers.
// In a crowd an idle one is parked: three numbers stand for it, and its next event builds it anew.
// So thousands of waiting clients give the garbage collector nothing to copy, and the heap no reason to grow.

import type { ServerConnection } from './server-connection.ts';
import type { HttpServer } from './server-state.ts';

const MOST_AWAKE = 128;
const SLOT_MASK = 2 ** 22 - 1;

/** What `marks` holds for each slot. */
const ID = 0;
const SERIAL = 1;
const REQUEST_COUNT = 2;
const MARKS_PER_SLOT = 3;

/** What a parked connection keeps. Ids come round again, and serial numbers do not. */
export interface Parked {
  id: number;
  serial: number;
  requestCount: number;
}

const awake: (ServerConnection | undefined)[] = [];
const parkedAt: (HttpServer | undefined)[] = [];
let marks: Float64Array | undefined;
let awakeCount = 0;

function put<Item>(list: (Item | undefined)[], slot: number, item: Item): void {
  while (list.length < slot) list.push(undefined);
  list[slot] = item;
}

export function enrol(id: number, connection: ServerConnection): void {
  put(awake, id & SLOT_MASK, connection);
  awakeCount++;
}

export function strikeOff(id: number): void {
  awake[id & SLOT_MASK] = undefined;
  awakeCount--;
}

export function findAwake(id: number): ServerConnection | undefined {
  const connection = awake[id & SLOT_MASK];
  return connection?.parser.id === id ? connection : undefined;
}

export function isCrowded(): boolean {
  return awakeCount > MOST_AWAKE;
}

export function park(server: HttpServer, { id, serial, requestCount }: Parked): void {
  const at = (id & SLOT_MASK) * MARKS_PER_SLOT;
  if (marks === undefined || at >= marks.length) {
    const grown = new Float64Array((at + MARKS_PER_SLOT) * 2);
    grown.set(marks ?? []);
    marks = grown;
  }
  marks[at + ID] = id;
  marks[at + SERIAL] = serial;
  marks[at + REQUEST_COUNT] = requestCount;
  put(parkedAt, id & SLOT_MASK, server);
  strikeOff(id);
}

/** Forgets a parked connection, which the caller must build again. */
export function unpark(id: number): (Parked & { server: HttpServer }) | undefined {
  const server = parkedAt[id & SLOT_MASK];
  const at = (id & SLOT_MASK) * MARKS_PER_SLOT;
  if (server === undefined || marks![at + ID] !== id) return undefined;
  parkedAt[id & SLOT_MASK] = undefined;
  return { server, id, serial: marks![at + SERIAL], requestCount: marks![at + REQUEST_COUNT] };
}

/** Of one server's connections, or of all. */
export function idsOf(server?: object): number[] {
  const ids: number[] = [];
  awake.forEach((connection, slot) => {
    const owner = connection?.server ?? parkedAt[slot];
    if (owner === undefined || owner !== (server ?? owner)) return;
    ids.push(connection?.parser.id ?? marks![slot * MARKS_PER_SLOT + ID] | 0);
  });
  return ids;
}
