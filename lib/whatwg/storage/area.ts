// Where the items of one Storage are kept.

/** In bytes, for all keys and values as UTF-16. */
export const QUOTA = 10 * 1024 * 1024;

export interface Area {
  size(): number;
  /** Kept until they change, since `key(index)` is called in loops. */
  keys(): readonly string[];
  get(key: string): string | undefined;
  /** Returns false, and changes nothing, if the quota would be passed. */
  set(key: string, value: string): boolean;
  delete(key: string): void;
  clear(): void;
}

const bytesOf = (key: string, value: string | undefined) => (value === undefined ? 0 : 2 * (key.length + value.length));

export class MemoryArea implements Area {
  readonly #items = new Map<string, string>();
  #keys: string[] | undefined;
  #bytes = 0;

  size(): number {
    return this.#items.size;
  }

  keys(): readonly string[] {
    return (this.#keys ??= [...this.#items.keys()]);
  }

  get(key: string): string | undefined {
    return this.#items.get(key);
  }

  set(key: string, value: string): boolean {
    const earlier = this.#items.get(key);
    const bytes = this.#bytes - bytesOf(key, earlier) + bytesOf(key, value);
    if (bytes > QUOTA) return false;
    if (earlier === undefined) this.#keys?.push(key);
    this.#items.set(key, value);
    this.#bytes = bytes;
    return true;
  }

  delete(key: string): void {
    this.#bytes -= bytesOf(key, this.#items.get(key));
    if (this.#items.delete(key)) this.#keys = undefined;
  }

  clear(): void {
    this.#items.clear();
    this.#keys = undefined;
    this.#bytes = 0;
  }
}
