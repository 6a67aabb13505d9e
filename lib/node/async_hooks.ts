import { AsyncResource } from '../internal/async/async-resource.ts';
import defer * as hooks from '../internal/async/create-hook.ts';
import { AsyncLocalStorage } from '../internal/async/local-storage.ts';
import { currentForScript } from '../internal/async/resources.ts';

export { AsyncLocalStorage, AsyncResource };

export default {
  AsyncLocalStorage,
  createHook: (options: Parameters<typeof hooks.createHook>[0]) => hooks.createHook(options),
  executionAsyncId: (): number => currentForScript().id,
  triggerAsyncId: (): number => currentForScript().trigger,
  executionAsyncResource: (): object => currentForScript().resource,
  // Of Node's native resources, only these are announced.
  asyncWrapProviders: Object.freeze({
    __proto__: null,
    NONE: 0,
    CRYPTOREQUEST: 1,
    FSREQCALLBACK: 2,
    GETADDRINFOREQWRAP: 3,
    MESSAGEPORT: 4,
    PROMISE: 5,
    WORKER: 6,
    HTTPCLIENTREQUEST: 7,
    HTTPINCOMINGMESSAGE: 8,
  }),
  AsyncResource,
};
