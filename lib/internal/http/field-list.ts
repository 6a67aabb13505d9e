// The headers set on a message that is not yet sent.

import type { FieldName, FieldValue } from './fields.ts';

/** Past this many, a search by name uses an index. */
const MOST_SEARCHED = 32;

export class FieldList {
  /** Names and values by turns, in the order of their first setting. */
  readonly items: (FieldName | FieldValue)[] = [];
  private index: Map<string, number> | undefined = undefined;

  get(lower: string): FieldValue | undefined {
    const at = this.find(lower);
    return at < 0 ? undefined : (this.items[at + 1] as FieldValue);
  }

  set(name: FieldName, value: FieldValue): void {
    const { items } = this;
    const at = this.find(name.lower);
    if (at < 0) {
      this.index?.set(name.lower, items.length);
      items.push(name, value);
    } else {
      items[at] = name;
      items[at + 1] = value;
    }
  }

  /** The name keeps its first spelling. */
  append(name: FieldName, value: FieldValue): void {
    const at = this.find(name.lower);
    if (at < 0) return this.set(name, value);
    const earlier = this.items[at + 1];
    const values = (this.items[at + 1] = Array.isArray(earlier) ? earlier : [earlier]);
    if (Array.isArray(value)) values.push(...value);
    else values.push(value);
  }

  delete(lower: string): void {
    const at = this.find(lower);
    if (at < 0) return;
    this.items.splice(at, 2);
    this.index = undefined;
  }

  names(spelling: 'raw' | 'lower'): string[] {
    return this.items.filter((_, at) => at % 2 === 0).map((name) => (name as FieldName)[spelling]);
  }

  copyTo(target: Record<string, FieldValue>, spelling: 'raw' | 'lower'): void {
    const { items } = this;
    for (let at = 0; at < items.length; at += 2)
      target[(items[at] as FieldName)[spelling]] = items[at + 1] as FieldValue;
  }

  private find(lower: string): number {
    const { items } = this;
    if (items.length > MOST_SEARCHED * 2) {
      this.index ??= new Map(this.names('lower').map((name, place) => [name, place * 2]));
      return this.index.get(lower) ?? -1;
    }
    for (let at = 0; at < items.length; at += 2) if ((items[at] as FieldName).lower === lower) return at;
    return -1;
  }
}
