// Timers of one duration come due in the order in which they start, so each duration has a lane: a
// linked list. Only the lanes need sorting, in a binary heap.

export interface Link {
  _idlePrev: Link | null;
  _idleNext: Link | null;
}

/** The head of a ring of timers. */
export class Lane implements Link {
  _idlePrev: Link | null = this;
  _idleNext: Link | null = this;
  readonly duration: number;
  /** No timer of the lane is due before this. */
  due = 0;
  /** Of two lanes that are due together, the one that was timed first goes first. */
  turn = 0;
  position = 0;

  constructor(duration: number) {
    this.duration = duration;
  }
}

const byDuration = new Map<number, Lane>();
const heap: Lane[] = [];
let turns = 0;
/** One empty lane is kept, since a program often sets and clears the same timeout over and over. */
let spare: Lane | undefined;

export function soonestLane(): Lane | undefined {
  return heap.length === 0 ? undefined : heap[0];
}

/** Adds a timer that is due at `due` to the end of its lane. */
export function join(timer: Link, duration: number, due: number): void {
  let lane = byDuration.get(duration);
  if (lane === undefined) {
    lane = new Lane(duration);
    lane.position = heap.push(lane) - 1;
    byDuration.set(duration, lane);
  }
  const last = lane._idlePrev!;
  if (last === lane) retime(lane, due);
  timer._idlePrev = last;
  timer._idleNext = lane;
  last._idleNext = lane._idlePrev = timer;
}

/** Does nothing for a timer that is in no lane. */
export function leave(timer: Link): void {
  const { _idlePrev: before, _idleNext: after } = timer;
  if (before === null || after === null) return;
  before._idleNext = after;
  after._idlePrev = before;
  timer._idlePrev = timer._idleNext = null;
  if (before === after && before !== spare) {
    if (spare !== undefined && spare._idleNext === spare) close(spare);
    spare = before as Lane;
  }
}

export function retime(lane: Lane, due: number): void {
  lane.due = due;
  lane.turn = turns++;
  place(lane, lane.position);
}

/** Forgets an empty lane. */
export function close(lane: Lane): void {
  if (byDuration.get(lane.duration) !== lane) return;
  byDuration.delete(lane.duration);
  const moved = heap.pop()!;
  if (moved !== lane) place(moved, lane.position);
}

function precedes(one: Lane, other: Lane): boolean {
  return one.due < other.due || (one.due === other.due && one.turn < other.turn);
}

/** Moves the gap at `gap` up or down the heap until `lane` fits in it. */
function place(lane: Lane, gap: number): void {
  for (;;) {
    let neighbour = (gap - 1) >> 1;
    if (gap === 0 || !precedes(lane, heap[neighbour])) {
      neighbour = 2 * gap + 1;
      if (neighbour + 1 < heap.length && precedes(heap[neighbour + 1], heap[neighbour])) neighbour++;
      if (neighbour >= heap.length || !precedes(heap[neighbour], lane)) break;
    }
    (heap[gap] = heap[neighbour]).position = gap;
    gap = neighbour;
  }
  (heap[gap] = lane).position = gap;
}
