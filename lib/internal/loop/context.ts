// The async context: a value that V8 carries across promises, and the library across callbacks.

import { engineExtras } from '../bootstrap/loader.ts';

/** Maps each AsyncLocalStorage to its store; `undefined` until one is used. Never changed once set. */
export type AsyncContext = ReadonlyMap<object, unknown> | undefined;

/** Keep the result with a timer or a handle when it is made... */
export const getContext = engineExtras.getContinuationPreservedEmbedderData as () => AsyncContext;

/** ...and set it before calling back. The door clears it when JavaScript returns to the loop. */
export const setContext = engineExtras.setContinuationPreservedEmbedderData as (context: AsyncContext) => void;
