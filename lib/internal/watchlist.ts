// What a `FinalizationRegistry` does, for objects that are made in great numbers. That keeps a cell for each through
// two scavenges, and tells nothing while a script's loop runs, so native memory would pile up until it ends.

import * as native from 'binding:heap';

const listeners: ((id: number) => void)[] = [];
let isConnected = false;

function tell(list: number, ids: number[]): void {
  for (const id of ids) listeners[list](id);
}

export class Watchlist {
  readonly #list: number;

  /** The listener hears the id of each collected object: in a later turn, or in `catchUp`. */
  constructor(listener: (id: number) => void) {
    this.#list = listeners.push(listener) - 1;
  }

  /** Returns a key, which is good for one `remove` while the object lives. */
  add(object: object, id: number): number {
    if (!isConnected) native.onCollected(tell);
    isConnected = true;
    return native.watchObject(this.#list, object, id);
  }

  /** Returns the id. */
  remove(key: number): number | undefined {
    return native.unwatchObject(key);
  }

  catchUp(): void {
    const ids = native.takeCollected(this.#list);
    if (ids !== undefined) tell(this.#list, ids);
  }
}
