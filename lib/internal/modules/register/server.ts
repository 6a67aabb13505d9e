// The thread that runs the hooks of `module.register`.

import * as native from 'binding:modules';
import defer * as inspection from '../../inspect/inspect.ts';
import { setImmediate } from '../../loop/immediates.ts';
import { nextTick } from '../../loop/ticks.ts';
import { process } from '../../process/process.ts';
import { deliverNext } from '../../worker/ports.ts';
import { self } from '../../worker/protocol.ts';
import { loadByDefault, resolveForHooks } from '../esm/defaults.ts';
import { findUnit, run } from '../esm/graph.ts';
import { registered } from '../esm/pipeline.ts';
import { prepareModules } from '../main.ts';
import { addHooks, load, resolve } from './chains.ts';
import type { Link, Method, Reply, Request } from './protocol.ts';

/** Registrations that hooks have begun by themselves; the one that caused them waits for them. */
const nested: Promise<void>[] = [];

async function register(specifier: string, parentURL: string, data: unknown): Promise<void> {
  native.forgetListings();
  const unit = await findUnit(specifier, parentURL);
  await run(unit);
  const hooks = native.namespaceOf(unit.handle);
  addHooks(hooks, unit.url);
  if (typeof hooks.initialize === 'function') await hooks.initialize.call(undefined, data);
}

const methods = { register, resolve, load } as Record<Method, (...values: unknown[]) => Promise<unknown>>;

export function main(): void {
  const { port, replies } = self.workerData as Link;
  const unanswered = new Set<number>();
  self.workerData = null;

  function send(reply: Reply): void {
    port.postMessage(reply);
    Atomics.add(replies, 0, 1);
    Atomics.notify(replies, 0);
  }

  function sendError(id: number | undefined, error: unknown): void {
    const reply = (thrown: unknown, properties: object): Reply =>
      id === undefined ? ['crash', id, thrown, properties] : ['error', id, thrown, properties];
    try {
      send(reply(error, error instanceof Error ? { ...error } : {}));
    } catch {
      const { code } = Object(error);
      send(
        error instanceof Error ? reply(error, code ? { code: `${code}` } : {}) : reply(inspection.inspect(error), {}),
      );
    }
  }

  // While a hook is at work only that work keeps the thread alive, so running out of it means a stall.
  function track(change: () => void): void {
    change();
    if (unanswered.size === 0) port.ref();
    else port.unref();
  }

  async function serve([id, method, values]: Request): Promise<void> {
    track(() => unanswered.add(id));
    try {
      const value = await methods[method](...values);
      while (nested.length > 0) await nested.shift();
      // A warning is printed in a tick, and the program may end once it has the answer.
      await new Promise(nextTick);
      send(['value', id, value]);
    } catch (error) {
      sendError(id, error);
    }
    track(() => unanswered.delete(id));
  }

  process.on('beforeExit', () => {
    if (deliverNext(port)) return void setImmediate(() => {});
    for (const id of unanswered) send(['stalled', id]);
    track(() => unanswered.clear());
  });
  process.on('exit', (code: number) => send(['exit', code]));
  process.on(
    'uncaughtException',
    (error: unknown) => process.listenerCount('uncaughtException') === 1 && sendError(undefined, error),
  );
  port.on('message', serve);
  registered.hooks = {
    resolve: (specifier, context, canWait) =>
      canWait ? resolve(specifier, context) : resolveForHooks(specifier, context),
    load: (url, context, canWait) => (canWait ? load(url, context) : loadByDefault(url, context)),
    register: (specifier, parentURL, data) => void nested.push(register(specifier, parentURL, data)),
  };
  prepareModules();
}
