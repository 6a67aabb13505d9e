// Web Storage: `sessionStorage` is in memory, and `localStorage` in the file of `--localstorage-file`.

import { codedError } from '../internal/errors/coded.ts';
import { illegalConstructor } from '../internal/errors/common.ts';
import { getOption } from '../internal/options.ts';
import { defineCloning } from '../internal/serialize.ts';
import { kInspect } from '../internal/symbols.ts';
import defer * as exceptions from './dom-exception.ts';
import { type Area, MemoryArea } from './storage/area.ts';
import defer * as files from './storage/file-area.ts';
import { defineInterface, inspectAs, type InspectionOptions } from './webidl.ts';

const areas = new WeakMap<object, Area>();

function areaOf(storage: Storage, method = '', given = 0, needed = 0): Area {
  const area = areas.get(storage);
  if (area === undefined) throw new TypeError('Illegal invocation');
  if (given >= needed) return area;
  const count = needed === 1 ? '1 argument' : `${needed} arguments`;
  throw codedError(TypeError, 'ERR_MISSING_ARGS', `Failed to execute '${method}' on 'Storage': ${count} required`);
}

function store(area: Area, key: string, value: unknown): void {
  if (!area.set(key, `${value}`)) throw new exceptions.QuotaExceededError('Setting the value exceeded the quota');
}

export class Storage {
  constructor() {
    throw illegalConstructor();
  }

  get length(): number {
    return areaOf(this).size();
  }

  clear(): void {
    areaOf(this).clear();
  }

  getItem(key: unknown): string | null {
    return areaOf(this, 'getItem', arguments.length, 1).get(`${key}`) ?? null;
  }

  key(index: number): string | null {
    return areaOf(this, 'key', arguments.length, 1).keys()[index >>> 0] ?? null;
  }

  removeItem(key: unknown): void {
    areaOf(this, 'removeItem', arguments.length, 1).delete(`${key}`);
  }

  setItem(key: unknown, value: unknown): void {
    store(areaOf(this, 'setItem', arguments.length, 2), `${key}`, value);
  }

  [kInspect](depth: number, options: InspectionOptions): unknown {
    return inspectAs(this, { ...this }, depth, options);
  }
}

defineInterface(Storage);
defineCloning(Storage);

/** Items are also properties, but for those whose names the prototype has. */
function present(area: Area): Storage {
  const target: Storage = Object.create(Storage.prototype);
  const itemAt = (key: string | symbol) => (typeof key === 'symbol' || key in target ? undefined : area.get(key));
  const storage = new Proxy(target, {
    get: (_, key, receiver) => itemAt(key) ?? Reflect.get(target, key, receiver),
    has: (_, key) => key in target || itemAt(key) !== undefined,
    ownKeys: () => [...area.keys(), ...Object.getOwnPropertySymbols(target)],
    getOwnPropertyDescriptor(_, key) {
      const value = itemAt(key);
      if (value === undefined) return Reflect.getOwnPropertyDescriptor(target, key);
      return { value, writable: true, enumerable: true, configurable: true };
    },
    set(_, key, value) {
      if (typeof key === 'symbol') return Reflect.set(target, key, value);
      store(area, key, value);
      return true;
    },
    defineProperty(_, key, descriptor) {
      if (typeof key === 'symbol') return Reflect.defineProperty(target, key, descriptor);
      if (!('value' in descriptor) || descriptor.configurable === false) return false;
      store(area, key, descriptor.value);
      return true;
    },
    deleteProperty(_, key) {
      if (typeof key === 'symbol') return Reflect.deleteProperty(target, key);
      area.delete(key);
      return true;
    },
    preventExtensions: () => false,
  });
  areas.set(storage, area);
  return storage;
}

export function openSessionStorage(): Storage {
  return present(new MemoryArea());
}

/** Node warns when there is no file. Nearly every such read is a package's `typeof localStorage`, so Rondo does not. */
export function openLocalStorage(): Storage | undefined {
  const path = getOption('--localstorage-file');
  return path === '' ? undefined : present(new files.FileArea(path));
}
