// What the loaders know of a `Module`, out of its users' sight.

import type { Parent } from './lookup.ts';

class State {
  parent: Parent = undefined;
  /** Whether its own code is on the stack. */
  isRunning = false;
  /** Whether it stands for an ES module. */
  isStandIn = false;
  /** Whether it was required while it loaded, so that reads of its exports are being watched. */
  isWatched = false;
  /** `import` sees the exports as they were when the module had loaded. */
  firstExports: unknown = undefined;
}

const states = new WeakMap<object, State>();

/** Packages also pass objects that they have made themselves. */
export function stateOf(module: object): State {
  let state = states.get(module);
  if (state === undefined) states.set(module, (state = new State()));
  return state;
}
