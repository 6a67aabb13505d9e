// Moving the cursor and erasing, with ECMA-48's control sequences.

import { defineError } from '../errors/coded.ts';
import { invalidArgType, invalidArgValue } from '../errors/common.ts';
import { nextTick } from '../loop/ticks.ts';
import { validateBoolean, validateFunction, validateInteger } from '../validators.ts';

export interface Screen {
  write(text: string, done?: (error?: Error | null) => void): boolean;
}

type Target = Screen | null | undefined;

const CSI = '\x1b[';
const ERASE_BELOW = `${CSI}0J`;

const rowWithoutColumn = defineError(
  TypeError,
  'ERR_INVALID_CURSOR_POS',
  'Cannot set cursor row without setting its column',
);

const toPlace = (x: number, y?: unknown) => (typeof y === 'number' ? `${CSI}${y + 1};${x + 1}H` : `${CSI}${x + 1}G`);
const step = (count: number, back: string, forth: string) =>
  count < 0 ? `${CSI}${-count}${back}` : count > 0 ? `${CSI}${count}${forth}` : '';
const byOffset = (dx: number, dy: number) => step(dx, 'D', 'C') + step(dy, 'A', 'B');
const erasure = (direction: number) => `${CSI}${direction < 0 ? 1 : direction > 0 ? 0 : 2}K`;

function send(stream: Target, sequence: string, callback: unknown): boolean {
  if (callback !== undefined) validateFunction(callback, 'callback');
  const done = callback as ((error?: Error | null) => void) | undefined;
  if (stream != null && sequence !== '') return stream.write(sequence, done);
  if (done !== undefined) nextTick(done, null);
  return true;
}

export function cursorTo(stream: Target, x: unknown, y?: unknown, callback?: unknown): boolean {
  if (typeof y === 'function') return cursorTo(stream, x, undefined, y);
  for (const [name, value] of Object.entries({ x, y })) if (Number.isNaN(value)) throw invalidArgValue(name, value);
  if (stream != null && typeof x !== 'number' && typeof y === 'number') throw rowWithoutColumn();
  return send(stream, typeof x === 'number' ? toPlace(x, y) : '', callback);
}

export function moveCursor(stream: Target, dx: number, dy: number, callback?: unknown): boolean {
  return send(stream, byOffset(dx, dy), callback);
}

export function clearLine(stream: Target, dir: number, callback?: unknown): boolean {
  return send(stream, erasure(dir), callback);
}

export function clearScreenDown(stream: Target, callback?: unknown): boolean {
  return send(stream, ERASE_BELOW, callback);
}

/** The same actions, gathered until they are committed. */
export class Readline {
  readonly #stream: Screen;
  readonly #commitsAtOnce: boolean;
  #pending = '';

  constructor(stream: Screen & { writable?: boolean }, options?: { autoCommit?: unknown }) {
    if (typeof stream?.write !== 'function' || stream.writable === false)
      throw invalidArgType('stream', 'Writable', stream);
    const autoCommit = options?.autoCommit ?? false;
    validateBoolean(autoCommit, 'options.autoCommit');
    this.#stream = stream;
    this.#commitsAtOnce = autoCommit;
  }

  #add(sequence: string): this {
    if (!this.#commitsAtOnce) this.#pending += sequence;
    else if (sequence !== '') nextTick(() => this.#stream.write(sequence));
    return this;
  }

  cursorTo(x: unknown, y: unknown = undefined): this {
    validateInteger(x, 'x');
    if (y != null) validateInteger(y, 'y');
    return this.#add(toPlace(x, y));
  }

  moveCursor(dx: unknown, dy: unknown): this {
    if (!dx && !dy) return this;
    validateInteger(dx, 'dx');
    validateInteger(dy, 'dy');
    return this.#add(byOffset(dx, dy));
  }

  clearLine(dir: unknown): this {
    validateInteger(dir, 'dir', -1, 1);
    return this.#add(erasure(dir));
  }

  clearScreenDown(): this {
    return this.#add(ERASE_BELOW);
  }

  commit(): Promise<unknown> {
    const sequence = this.#pending;
    this.#pending = '';
    return new Promise((resolve) => this.#stream.write(sequence, resolve));
  }

  rollback(): this {
    this.#pending = '';
    return this;
  }
}
