// An agent's `sockets`, `freeSockets` and `requests`: under the name of each origin, an array that is not empty.
//
// Past 16,000 items an array's `shift` moves all the others. So a long array keeps gaps where its first items were,
// behind an accessor that closes them if anyone else comes to look.

export type Lists<Item> = Record<string, Item[] | undefined>;

interface Gapped {
  list: unknown[];
  gaps: number;
}

const LONG = 16_000;

/** By the getter that stands for the array. */
let gappedLists: WeakMap<object, Gapped> | undefined;

function gappedIn(lists: object, name: string): Gapped | undefined {
  return gappedLists?.get(Object.getOwnPropertyDescriptor(lists, name)?.get as object);
}

function allowGaps(lists: object, name: string, list: unknown[]): Gapped {
  const gapped = { list, gaps: 0 };
  const set = (value: unknown): void => void Object.defineProperty(lists, name, { value, writable: true });
  const get = (): unknown[] => {
    list.splice(0, gapped.gaps);
    set(list);
    return list;
  };
  (gappedLists ??= new WeakMap()).set(get, gapped);
  Object.defineProperty(lists, name, { get, set });
  return gapped;
}

export function firstOf<Item>(lists: Lists<Item>, name: string): Item | undefined {
  const gapped = gappedIn(lists, name);
  return gapped ? (gapped.list[gapped.gaps] as Item) : lists[name]?.[0];
}

export function append<Item>(lists: Lists<Item>, name: string, item: Item): void {
  (gappedIn(lists, name)?.list ?? (lists[name] ??= [])).push(item);
}

export function takeFirst<Item>(lists: Lists<Item>, name: string): void {
  const gapped = gappedIn(lists, name);
  if (gapped && gapped.gaps * 2 < gapped.list.length) return void (gapped.list[gapped.gaps++] = undefined);
  const list = lists[name]!;
  if (list.length === 1) delete lists[name];
  else if (list.length < LONG) list.shift();
  else (list as unknown[])[allowGaps(lists, name, list).gaps++] = undefined;
}

export function takeOut<Item>(lists: Lists<Item>, name: string, item: Item): void {
  if (firstOf(lists, name) === item) return takeFirst(lists, name);
  const at = lists[name]?.indexOf(item) ?? -1;
  if (at > 0) lists[name]!.splice(at, 1);
}
