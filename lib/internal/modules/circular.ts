// Warns when a cycle of `require` calls reads an export that is not there yet.

import { emitWarning } from '../process/warnings.ts';
import { isProxy } from '../util/types.ts';
import type { Module } from './commonjs.ts';
import { requireCycle } from './errors.ts';
import { stateOf } from './state.ts';

function warn(name: string | symbol): void {
  // Transpiled code probes for this one.
  if (name === '__esModule') return;
  emitWarning(`Accessing non-existent property '${String(name)}' of module exports inside circular dependency`);
}

const lookout = new Proxy(
  {},
  {
    get(base, name, receiver) {
      if (!(name in base)) warn(name);
      return Reflect.get(base, name, receiver);
    },
    getOwnPropertyDescriptor(_, name) {
      warn(name);
      return undefined;
    },
  },
);

function inherits(exports: unknown, prototype: object): exports is { __esModule?: unknown } {
  return (
    typeof exports === 'object' && exports !== null && !isProxy(exports) && Object.getPrototypeOf(exports) === prototype
  );
}

export function watch(module: Module): void {
  const state = stateOf(module);
  if (state.isStandIn) throw requireCycle(`require() ES Module ${module.filename}`, state.parent?.filename);
  if (!inherits(module.exports, Object.prototype) || module.exports.__esModule) return;
  state.isWatched = true;
  Reflect.setPrototypeOf(module.exports, lookout);
}

export function unwatch({ exports }: Module): void {
  if (inherits(exports, lookout)) Reflect.setPrototypeOf(exports, Object.prototype);
}
