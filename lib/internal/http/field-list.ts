// The headers set on a message that is not yet sent.

import type { FieldName, FieldValue } from './fields.ts';

/** Past this many, a search by name uses an index. */
const MOST_SEARCHED = 32;

export class FieldList {
  private slots: (FieldName | FieldValue)[] = [];
  /** While there is one, a removed field stays in `slots`, so that no other has to move. */
  private index: Map<string, number> | undefined = undefined;

  /** Names and values by turns, in the order of their first setting. */
  get items(): (FieldName | FieldValue)[] {
    const { index } = this;
    if (index !== undefined && index.size * 2 < this.slots.length) this.dropRemoved(index);
    return this.slots;
  }

  get(lower: string): FieldValue | undefined {
    const at = this.find(lower);
    return at < 0 ? undefined : (this.slots[at + 1] as FieldValue);
  }

  set(name: FieldName, value: FieldValue): void {
    const { slots } = this;
    const at = this.find(name.lower);
    if (at < 0) {
      this.index?.set(name.lower, slots.length);
      slots.push(name, value);
    } else {
      slots[at] = name;
      slots[at + 1] = value;
    }
  }

  /** The name keeps its first spelling. */
  append(name: FieldName, value: FieldValue): void {
    const at = this.find(name.lower);
    if (at < 0) return this.set(name, value);
    const earlier = this.slots[at + 1];
    const values = (this.slots[at + 1] = Array.isArray(earlier) ? earlier : [earlier]);
    // A copy, since `value` may be `values` itself.
    for (const added of Array.isArray(value) ? value.slice() : [value]) values.push(added);
  }

  delete(lower: string): void {
    const at = this.find(lower);
    if (at < 0) return;
    const { index, slots } = this;
    if (index === undefined) return void slots.splice(at, 2);
    index.delete(lower);
    if (index.size * 4 < slots.length) this.dropRemoved(index);
  }

  names(spelling: 'raw' | 'lower'): string[] {
    return this.items.filter((_, at) => at % 2 === 0).map((name) => (name as FieldName)[spelling]);
  }

  copyTo(target: Record<string, FieldValue>, spelling: 'raw' | 'lower'): void {
    const { items } = this;
    for (let at = 0; at < items.length; at += 2)
      target[(items[at] as FieldName)[spelling]] = items[at + 1] as FieldValue;
  }

  private dropRemoved(index: Map<string, number>): void {
    const { slots } = this;
    this.slots = [];
    for (const at of index.values()) this.slots.push(slots[at], slots[at + 1]);
    this.index = undefined;
  }

  private find(lower: string): number {
    const { slots } = this;
    if (slots.length > MOST_SEARCHED * 2) {
      this.index ??= new Map(this.names('lower').map((name, place) => [name, place * 2]));
      return this.index.get(lower) ?? -1;
    }
    for (let at = 0; at < slots.length; at += 2) if ((slots[at] as FieldName).lower === lower) return at;
    return -1;
  }
}
