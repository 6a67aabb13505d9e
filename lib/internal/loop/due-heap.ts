// A binary heap of things that come due.

export interface Due {
  due: number;
  /** Of two that are due together, the one with the lower turn goes first. */
  turn: number;
  position: number;
}

function precedes(one: Due, other: Due): boolean {
  return one.due < other.due || (one.due === other.due && one.turn < other.turn);
}

/** Moves the gap at `gap` up or down the heap until `item` fits in it. */
export function place<Item extends Due>(heap: Item[], item: Item, gap: number): void {
  for (;;) {
    let neighbour = (gap - 1) >> 1;
    if (gap === 0 || !precedes(item, heap[neighbour])) {
      neighbour = 2 * gap + 1;
      if (neighbour + 1 < heap.length && precedes(heap[neighbour + 1], heap[neighbour])) neighbour++;
      if (neighbour >= heap.length || !precedes(heap[neighbour], item)) break;
    }
    (heap[gap] = heap[neighbour]).position = gap;
    gap = neighbour;
  }
  (heap[gap] = item).position = gap;
}

export function remove<Item extends Due>(heap: Item[], item: Item): void {
  const moved = heap.pop()!;
  if (moved !== item) place(heap, moved, item.position);
}
