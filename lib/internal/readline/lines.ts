// Lines from pieces of text, and the iterator over them.

import { Fifo } from '../fifo.ts';
import { now } from '../performance/clock.ts';
import { asyncIteratorPrototype } from '../values.ts';
import type { Interface } from './interface.ts';

const RARE_BREAKS = ['\r', '\u2028', '\u2029'];
const BREAKS = /\r\n|[\n\r\u2028\u2029]/;
/** With more lines than this waiting to be taken, the input is paused. */
const MOST_WAITING = 1024;

/** Whether a line feed now only completes the CRLF whose return has already ended a line. */
export function followsReturn(reader: Interface): boolean {
  const returnedAt = reader._sawReturnAt;
  reader._sawReturnAt = 0;
  return returnedAt !== 0 && now() - returnedAt <= reader.crlfDelay;
}

export function splitLines(reader: Interface, piece: string): void {
  if (piece === '') return;
  const text = followsReturn(reader) && piece[0] === '\n' ? piece.slice(1) : piece;
  const lines = RARE_BREAKS.some((rare) => text.includes(rare)) ? text.split(BREAKS) : text.split('\n');
  lines[0] = reader._line_buffer + lines[0];
  reader._line_buffer = lines.pop()!;
  for (let index = 0; index < lines.length; index++) reader._onLine(lines[index]);
  // The wait for a line feed starts only now: slow listeners must not make one line break two.
  if (text.endsWith('\r')) reader._sawReturnAt = now();
}

type Step = IteratorResult<string, undefined>;

export function iterateLines(reader: Interface): AsyncIterableIterator<string> {
  let lines: string[] = [];
  let taken = 0;
  let [isOver, isHolding] = [Boolean(reader.closed), false];
  let failure: { error: unknown } | undefined;
  const takers = new Fifo<PromiseWithResolvers<Step>>();

  function onLine(line: string): void {
    if (takers.size > 0) return takers.shift().resolve({ value: line, done: false });
    if (lines.push(line) <= MOST_WAITING || isHolding || reader.closed) return;
    isHolding = true;
    reader.pause();
  }
  function finish(): Promise<Step> {
    isOver = true;
    reader.removeListener('line', onLine).removeListener('error', onError).removeListener('close', finish);
    for (const taker of takers.takeAll()) taker.resolve({ value: undefined, done: true });
    return Promise.resolve({ value: undefined, done: true });
  }
  function onError(error: unknown): void {
    if (takers.size > 0) takers.shift().reject(error);
    else failure = { error };
    void finish();
  }
  function next(): Promise<Step> {
    if (taken < lines.length) return Promise.resolve({ value: lines[taken++], done: false });
    [lines, taken] = [[], 0];
    if (failure !== undefined) {
      const { error } = failure;
      failure = undefined;
      return Promise.reject(error);
    }
    if (isOver) return finish();
    const taker = Promise.withResolvers<Step>();
    takers.push(taker);
    if (isHolding) reader.resume();
    isHolding = false;
    return taker.promise;
  }

  reader.on('line', onLine).on('error', onError).on('close', finish);
  const iterator: AsyncIterableIterator<string> = { next, return: finish, [Symbol.asyncIterator]: () => iterator };
  return Object.setPrototypeOf(iterator, asyncIteratorPrototype);
}
