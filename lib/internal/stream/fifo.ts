const NO_SLOTS: never[] = [];
/** A drained queue gives back a ring larger than this. */
const KEPT_CAPACITY = 1024;

/** A ring of items that owns no storage until the first one comes. */
export class Fifo<Item> {
  size = 0;
  private head = 0;
  private slots: (Item | undefined)[] = NO_SLOTS;

  /** Only for a queue that is not empty, as are `shift` and `replaceFirst`. */
  first(): Item {
    return this.slots[this.head]!;
  }

  replaceFirst(item: Item): void {
    this.slots[this.head] = item;
  }

  push(item: Item): void {
    if (this.size === this.slots.length) this.grow();
    const { slots } = this;
    slots[(this.head + this.size++) & (slots.length - 1)] = item;
  }

  unshift(item: Item): void {
    if (this.size === this.slots.length) this.grow();
    this.head = (this.head - 1) & (this.slots.length - 1);
    this.slots[this.head] = item;
    this.size++;
  }

  shift(): Item {
    const { slots, head } = this;
    const item = slots[head]!;
    slots[head] = undefined;
    this.head = (head + 1) & (slots.length - 1);
    if (--this.size === 0 && slots.length > KEPT_CAPACITY) this.clear();
    return item;
  }

  clear(): void {
    this.size = this.head = 0;
    this.slots = NO_SLOTS;
  }

  toArray(): Item[] {
    const items: Item[] = [];
    for (let i = 0; i < this.size; i++) items.push(this.slots[(this.head + i) & (this.slots.length - 1)]!);
    return items;
  }

  takeAll(): Item[] {
    const items = this.toArray();
    this.clear();
    return items;
  }

  private grow(): void {
    if (this.size === 0) {
      this.slots = [undefined, undefined, undefined, undefined];
      return;
    }
    const slots: (Item | undefined)[] = this.toArray();
    while (slots.length < this.size * 2) slots.push(undefined);
    this.slots = slots;
    this.head = 0;
  }
}
