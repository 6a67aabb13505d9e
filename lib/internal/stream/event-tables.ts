// Tables of listeners that start with a slot for each usual event, so that they keep one shape.

import { type EventEmitter, FixedTable } from '../events/emitter.ts';

type Table = EventEmitter['_events'];

function asTable(construct: (this: Table) => void): new () => Table {
  construct.prototype = FixedTable.prototype;
  return construct as unknown as new () => Table;
}

export const ReadableEvents = asTable(function () {
  this.close = undefined;
  this.error = undefined;
  this.data = undefined;
  this.end = undefined;
  this.readable = undefined;
});

export const WritableEvents = asTable(function () {
  this.close = undefined;
  this.error = undefined;
  this.prefinish = undefined;
  this.finish = undefined;
  this.drain = undefined;
});

export const DuplexEvents = asTable(function () {
  this.close = undefined;
  this.error = undefined;
  this.prefinish = undefined;
  this.finish = undefined;
  this.drain = undefined;
  this.data = undefined;
  this.end = undefined;
  this.readable = undefined;
});
