import { AsyncResource } from '../internal/async/async-resource.ts';
import { createHook } from '../internal/async/create-hook.ts';
import { AsyncLocalStorage } from '../internal/async/local-storage.ts';
import { current } from '../internal/async/resources.ts';

export { AsyncLocalStorage, AsyncResource };

export default {
  AsyncLocalStorage,
  createHook,
  executionAsyncId: (): number => current().id,
  triggerAsyncId: (): number => current().trigger,
  executionAsyncResource: (): object => current().resource,
  AsyncResource,
};
