// Timers of one duration come due in the order in which they start, so each duration has a lane: a
// queue. Only the lanes need sorting, in a binary heap. A lane is an array rather than a linked list,
// which the garbage collector could only follow one link at a time.

import { place, remove } from './due-heap.ts';

export const kSlot = Symbol('slot');
export const kLane = Symbol('lane');

export interface Waiter {
  [kLane]: Lane | undefined;
  [kSlot]: number;
}

/** Up to this many lanes stay when they empty, since programs set and clear the same timeouts over and over. */
const LANES_KEPT = 64;
const TOLERATED_GAPS = 32;

export class Lane {
  readonly duration: number;
  /** A timer that leaves early leaves a gap. Those from `start` to `end` are in use. */
  readonly slots: (Waiter | undefined)[] = [undefined];
  start = 0;
  end = 0;
  size = 0;
  /** No timer of the lane is due before this. */
  due = 0;
  /** Of two lanes that are due together, the one that was timed first goes first. */
  turn = 0;
  position = 0;

  constructor(duration: number) {
    this.duration = duration;
  }

  first(): Waiter | undefined {
    if (this.size === 0) return undefined;
    while (this.slots[this.start] === undefined) this.start++;
    return this.slots[this.start];
  }

  closeGaps(): void {
    const { slots } = this;
    let kept = 0;
    for (let slot = this.start; slot < this.end; slot++) {
      const timer = slots[slot];
      if (timer !== undefined) slots[(timer[kSlot] = kept++)] = timer;
    }
    this.start = 0;
    slots.length = this.end = kept;
  }
}

const byDuration = new Map<number, Lane>();
const heap: Lane[] = [];
let turns = 0;

export function soonestLane(): Lane | undefined {
  return heap.length === 0 ? undefined : heap[0];
}

function open(duration: number): Lane {
  const lane = new Lane(duration);
  lane.position = heap.push(lane) - 1;
  byDuration.set(duration, lane);
  return lane;
}

/** Adds a timer that is due at `due` to the end of its lane. */
export function join(timer: Waiter, duration: number, due: number): void {
  const lane = byDuration.get(duration) ?? open(duration);
  if (lane.size === 0) {
    if (lane.due !== due) retime(lane, due);
  } else if (lane.end > 2 * lane.size + TOLERATED_GAPS) {
    lane.closeGaps();
  }
  lane.size++;
  timer[kLane] = lane;
  lane.slots[(timer[kSlot] = lane.end++)] = timer;
}

/** Does nothing for a timer that is in no lane. */
export function leave(timer: Waiter): void {
  const { [kLane]: lane, [kSlot]: slot } = timer;
  if (lane === undefined) return;
  timer[kLane] = lane.slots[slot] = undefined;
  if (--lane.size > 0) {
    if (slot === lane.end - 1) lane.end = slot;
    return;
  }
  lane.start = lane.end = 0;
  if (heap.length > LANES_KEPT || lane.slots.length > TOLERATED_GAPS) close(lane);
}

export function retime(lane: Lane, due: number): void {
  lane.due = due;
  lane.turn = turns++;
  place(heap, lane, lane.position);
}

/** Forgets an empty lane. */
export function close(lane: Lane): void {
  byDuration.delete(lane.duration);
  remove(heap, lane);
}
