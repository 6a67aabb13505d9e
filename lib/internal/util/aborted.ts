import { type AbortSignal, isAbortSignal } from '../../whatwg/abort.ts';
import { invalidArgType, wrongType } from '../errors/common.ts';
import { addAbortListener } from '../events/abort.ts';

const abandoned = new FinalizationRegistry<Disposable>((listening) => listening[Symbol.dispose]());

/** Once `resource` has been collected, the signal is no longer listened to and the promise stays pending. */
export async function aborted(signal: AbortSignal, resource: unknown): Promise<unknown> {
  if (!isAbortSignal(signal)) throw wrongType('signal is not of type AbortSignal.');
  if (Object(resource) !== resource) throw invalidArgType('resource', 'Object', resource);
  if (signal.aborted) return undefined;
  const { promise, resolve } = Promise.withResolvers();
  abandoned.register(resource as object, addAbortListener(signal, resolve));
  return promise;
}
