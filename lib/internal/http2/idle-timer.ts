// `setTimeout` of sessions and streams.

import type { EventEmitter } from '../events/emitter.ts';
import { Timeout, clearTimeout } from '../loop/timers.ts';
import { checkedTimeout } from '../net/idle-timer.ts';
import { validateFunction } from '../validators.ts';

export class IdleTimer {
  private readonly timeout: Timeout;
  private progress: number | undefined;

  /** `measureProgress` gives a count that grows while a long write is still moving. */
  constructor(owner: EventEmitter, milliseconds: number, measureProgress: () => number | undefined) {
    const check = () => {
      const earlier = this.progress;
      this.progress = measureProgress();
      if (this.progress !== undefined && this.progress !== earlier) this.touch();
      else owner.emit('timeout');
    };
    this.timeout = new Timeout(check, milliseconds, undefined, false, false);
  }

  touch(): void {
    this.timeout.refresh();
  }

  cancel(): void {
    clearTimeout(this.timeout);
  }
}

export interface Timed {
  timer: IdleTimer | undefined;
  writeProgress(): number | undefined;
}

export function setIdleTimeout(
  owner: EventEmitter & { timeout?: number },
  state: Timed,
  given: number,
  callback?: () => void,
): void {
  const milliseconds = checkedTimeout(given, 'msecs');
  if (callback !== undefined) validateFunction(callback, 'callback');
  owner.timeout = given;
  state.timer?.cancel();
  state.timer = milliseconds === 0 ? undefined : new IdleTimer(owner, milliseconds, () => state.writeProgress());
  if (callback === undefined) return;
  if (milliseconds === 0) owner.removeListener('timeout', callback);
  else owner.once('timeout', callback);
}
