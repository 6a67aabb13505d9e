// The listeners of one type of event. A signal that many operations share has thousands, which come and go.

import { ignore } from '../../internal/values.ts';

export type EventListener = ((event: never) => unknown) | { handleEvent(event: never): unknown };

export interface Registration {
  listener: EventListener;
  once: boolean;
  capture: boolean;
  passive: boolean;
  isUnstoppable: boolean;
  wantsValue: boolean;
  isRemoved: boolean;
  leaveSignal: (() => void) | undefined;
}

/** Up to this many, a search is faster than an index. */
const FEW = 24;

export class Listeners {
  /** It grows in place and is otherwise replaced, so a dispatch takes no copy. It may hold removed ones. */
  list: Registration[] = [];
  count = 0;
  /** Those that do not capture, and those that do. */
  #indexes: Map<EventListener, Registration>[] | undefined;

  find(listener: EventListener, capture: boolean): Registration | undefined {
    if (this.#indexes) return this.#indexes[Number(capture)].get(listener);
    const { list } = this;
    for (let index = 0; index < list.length; index++) {
      const each = list[index];
      if (each.listener === listener && each.capture === capture && !each.isRemoved) return each;
    }
    return undefined;
  }

  add(registration: Registration): void {
    this.list.push(registration);
    this.count++;
    if (this.#indexes) return this.#index(registration);
    if (this.count <= FEW) return;
    this.#indexes = [new Map(), new Map()];
    for (const each of this.present()) this.#index(each);
  }

  remove(registration: Registration): void {
    registration.isRemoved = true;
    this.#indexes?.[Number(registration.capture)].delete(registration.listener);
    // The list may keep the registration for a while, but must not keep what its listener refers to.
    registration.listener = ignore;
    if (--this.count * 2 + FEW < this.list.length) this.list = this.present();
  }

  present(): Registration[] {
    return this.list.filter((each) => !each.isRemoved);
  }

  #index(registration: Registration): void {
    this.#indexes![Number(registration.capture)].set(registration.listener, registration);
  }
}
