// A clock that moves only when told to, and its timers.

import { place, remove } from '../../loop/due-heap.ts';

export class MockTimer {
  readonly id: number;
  readonly fire: () => void;
  readonly delay: number;
  readonly repeats: boolean;
  readonly #clock: Clock;
  readonly turn: number;
  due = 0;
  position = 0;

  constructor(clock: Clock, id: number, fire: () => void, delay: number, repeats: boolean) {
    this.#clock = clock;
    this.id = this.turn = id;
    this.fire = fire;
    this.delay = delay;
    this.repeats = repeats;
  }

  hasRef(): boolean {
    return true;
  }

  ref(): this {
    return this;
  }

  unref(): this {
    return this;
  }

  refresh(): this {
    this.#clock.schedule(this, this.#clock.now + this.delay);
    return this;
  }

  close(): this {
    this.#clock.cancel(this);
    return this;
  }

  [Symbol.dispose](): void {
    this.close();
  }
}

export class Clock {
  now: number;
  readonly #heap: MockTimer[] = [];
  #lastId = 0;

  constructor(now: number) {
    this.now = now;
  }

  get lastDue(): number {
    return this.#heap.reduce((last, { due }) => Math.max(last, due), this.now);
  }

  add(callback: Function, delay: number, values: unknown[], repeats = false): MockTimer {
    return new MockTimer(this, ++this.#lastId, () => callback(...values), delay, repeats).refresh();
  }

  cancel(timer: MockTimer): void {
    if (this.#heap[timer.position] === timer) remove(this.#heap, timer);
  }

  schedule(timer: MockTimer, due: number): void {
    this.cancel(timer);
    timer.due = due;
    place(this.#heap, timer, this.#heap.push(timer) - 1);
  }

  advance(time: number): void {
    this.now += time;
    for (let timer = this.#heap[0]; timer !== undefined && timer.due <= this.now; timer = this.#heap[0]) {
      if (timer.repeats) this.schedule(timer, timer.due + Math.max(timer.delay, 1));
      else this.cancel(timer);
      timer.fire();
    }
  }
}
