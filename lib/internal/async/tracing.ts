// Where the loop's resources meet async hooks. Until a hook is enabled, all that they do is test `isOn`.

import defer * as hooks from './resources.ts';

/** 1 stands for the first script. */
let lastAsyncId = 1;

export function nextAsyncId(): number {
  return ++lastAsyncId;
}

export const tracing = {
  isOn: false,
  isInFirstScript: true,
  /** Announces a resource. */
  open: (type: string, resource: object): void => hooks.open(type, resource),
  /** Calls back on behalf of a resource. */
  run: (resource: object, callback: Function, receiver: unknown, values: unknown[]): unknown =>
    hooks.run(resource, callback, receiver, values),
  /** The same, and then closes the resource. */
  runLast: (resource: object, callback: Function, receiver: unknown, values: unknown[]): unknown =>
    hooks.runLast(resource, callback, receiver, values),
  close: (resource: object): void => hooks.close(resource),
  /** Tells hooks of the resources that were closed. */
  flush: (): void => hooks.tellEnds(),
  /** Announces an operation, and returns its callback wrapped. */
  once: <Callback extends Function>(type: string, callback: Callback): Callback => hooks.once(type, callback),
  /** Makes a resource the current one while `body` runs, without telling any hook. */
  within: (resource: object, body: () => void): void => hooks.within(resource, body),
  /** Leaves the resources that an uncaught exception has passed through. */
  unwind: (): void => hooks.unwind(),
};
