// A clock that moves only when told to, and its timers.

export class MockTimer {
  readonly id: number;
  readonly fire: () => void;
  readonly delay: number;
  readonly repeats: boolean;
  readonly #clock: Clock;
  due = 0;

  constructor(clock: Clock, id: number, fire: () => void, delay: number, repeats: boolean) {
    this.#clock = clock;
    this.id = id;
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
  /** The next to fire is last. */
  readonly #queue: MockTimer[] = [];
  #lastId = 0;

  constructor(now: number) {
    this.now = now;
  }

  get lastDue(): number {
    return this.#queue[0]?.due ?? this.now;
  }

  add(callback: Function, delay: number, values: unknown[], repeats = false): MockTimer {
    return new MockTimer(this, ++this.#lastId, () => callback(...values), delay, repeats).refresh();
  }

  /** Where a timer is, or belongs, in the queue. */
  #placeOf({ due, id }: MockTimer): number {
    let [low, high] = [0, this.#queue.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      const other = this.#queue[middle];
      if ((other.due - due || other.id - id) > 0) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  cancel(timer: MockTimer): void {
    const place = this.#placeOf(timer);
    if (this.#queue[place] === timer) this.#queue.splice(place, 1);
  }

  schedule(timer: MockTimer, due: number): void {
    this.cancel(timer);
    timer.due = due;
    this.#queue.splice(this.#placeOf(timer), 0, timer);
  }

  advance(time: number): void {
    this.now += time;
    for (let timer = this.#queue.at(-1); timer !== undefined && timer.due <= this.now; timer = this.#queue.at(-1)) {
      if (timer.repeats) this.schedule(timer, timer.due + Math.max(timer.delay, 1));
      else this.#queue.pop();
      timer.fire();
    }
  }
}
