// The timer behind `socket.setTimeout`.

import { outOfRange } from '../errors/common.ts';
import { clearTimeout, MAX_TIMEOUT, Timeout } from '../loop/timers.ts';
import defer * as warnings from '../process/warnings.ts';
import { validateNumber } from '../validators.ts';
import type { StreamHandle } from './handle.ts';

interface Watched {
  _handle: StreamHandle | null;
  _onTimeout(): void;
}

function expire(idle: IdleTimer): void {
  // Rust may have moved bytes without telling JavaScript: for HTTP, or while draining a large write.
  const quietFor = idle.socket._handle?.idleTime?.() ?? -1;
  if (quietFor >= 0 && quietFor < idle.limit - 1) idle.start(Math.ceil(idle.limit - quietFor));
  else idle.socket._onTimeout();
}

export class IdleTimer {
  readonly socket: Watched;
  readonly limit: number;
  #delay = 0;
  #timer: Timeout | undefined;

  constructor(socket: Watched, limit: number) {
    this.socket = socket;
    this.limit = limit;
    this.start(limit);
  }

  start(delay: number): void {
    this.stop();
    this.socket._handle?.idleTime?.();
    this.#delay = delay;
    this.#timer = new Timeout(expire as () => void, delay, [this], false, false);
  }

  /** Starts the wait afresh, even if it is over. */
  refresh(): void {
    if (this.#delay === this.limit) this.#timer?.refresh();
    else this.start(this.limit);
  }

  stop(): void {
    if (this.#timer !== undefined) clearTimeout(this.#timer);
  }
}

export function checkedTimeout(milliseconds: unknown, name: string): number {
  validateNumber(milliseconds, name);
  if (!(milliseconds >= 0 && milliseconds < Infinity))
    throw outOfRange(name, 'a non-negative finite number', milliseconds);
  if (milliseconds <= MAX_TIMEOUT) return milliseconds;
  const message = `${milliseconds} does not fit into a 32-bit signed integer.\nTimer duration was truncated to ${MAX_TIMEOUT}.`;
  warnings.emitWarning(message, 'TimeoutOverflowWarning');
  return MAX_TIMEOUT;
}
