// The async context: a value that V8 carries across promises, and the library across callbacks.

import { engineExtras } from '../bootstrap/loader.ts';

/** One AsyncLocalStorage with its store, then the others. Never changed once made. */
export interface Frame {
  readonly owner: object;
  readonly store: unknown;
  readonly outer: AsyncContext;
}

/** `undefined` until an AsyncLocalStorage is used. */
export type AsyncContext = Frame | undefined;

/** Keep the result with a timer or a handle when it is made... */
export const getContext = engineExtras.getContinuationPreservedEmbedderData as () => AsyncContext;

/** ...and set it before calling back. The door clears it when JavaScript returns to the loop. */
export const setContext = engineExtras.setContinuationPreservedEmbedderData as (context: AsyncContext) => void;

/** For a callback that runs in the midst of other JavaScript, whose context must come back. */
export function inContext(context: AsyncContext, action: () => void): void {
  const outer = getContext();
  setContext(context);
  try {
    action();
  } finally {
    setContext(outer);
  }
}
