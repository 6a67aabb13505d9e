const NO_SLOTS: never[] = [];
/** A drained queue gives back a ring larger than this. */
const KEPT_CAPACITY = 1024;

/**
 * For any queue that may grow long: an array's `shift` moves all the other items once there are over 16,000.
 *
 * Most queues hold one item at a time, or two when a source reads ahead, so each end has a field of its own.
 * The items between are in a ring, made on demand.
 */
export class Fifo<Item> {
  size = 0;
  private front: Item | undefined = undefined;
  /** Only with two items or more. */
  private back: Item | undefined = undefined;
  private head = 0;
  private slots: (Item | undefined)[] = NO_SLOTS;

  /** Only for a queue that is not empty, as are `shift` and `replaceFirst`. */
  first(): Item {
    return this.front!;
  }

  last(): Item | undefined {
    return this.size > 1 ? this.back : this.front;
  }

  replaceFirst(item: Item): void {
    this.front = item;
  }

  push(item: Item): void {
    const { size } = this;
    if (size > 1) this.stowBack();
    if (size === 0) this.front = item;
    else this.back = item;
    this.size = size + 1;
  }

  unshift(item: Item): void {
    if (this.size === 1) {
      this.back = this.front;
    } else if (this.size > 1) {
      if (this.size - 2 === this.slots.length) this.grow();
      this.slots[(this.head = this.place(-1))] = this.front;
    }
    this.front = item;
    this.size++;
  }

  shift(): Item {
    const item = this.front!;
    if (--this.size > 1) {
      this.advance();
    } else {
      this.front = this.back;
      this.back = undefined;
    }
    return item;
  }

  clear(): void {
    this.size = this.head = 0;
    this.front = this.back = undefined;
    this.slots = NO_SLOTS;
  }

  toArray(): Item[] {
    const items = this.size === 0 ? [] : [this.front!];
    for (let index = 0; index < this.size - 2; index++) items.push(this.slots[this.place(index)]!);
    if (this.size > 1) items.push(this.back!);
    return items;
  }

  takeAll(): Item[] {
    const items = this.toArray();
    this.clear();
    return items;
  }

  private place(index: number): number {
    return (this.head + index) & (this.slots.length - 1);
  }

  private stowBack(): void {
    const stowed = this.size - 2;
    if (stowed === this.slots.length) this.grow();
    this.slots[this.place(stowed)] = this.back;
  }

  private advance(): void {
    const { slots, head } = this;
    this.front = slots[head];
    slots[head] = undefined;
    this.head = this.place(1);
    if (this.size > 2 || slots.length <= KEPT_CAPACITY) return;
    this.slots = NO_SLOTS;
    this.head = 0;
  }

  /** The ring is full. */
  private grow(): void {
    const { slots, head } = this;
    const larger =
      slots.length === 0
        ? [undefined, undefined, undefined, undefined]
        : slots.slice(head).concat(slots.slice(0, head));
    while (larger.length < slots.length * 2) larger.push(undefined);
    this.slots = larger;
    this.head = 0;
  }
}
