import { resolve } from '../path/posix.ts';
import { validateFunction } from '../validators.ts';
import defer * as loading from './load.ts';
import type { Session } from './session.ts';

/** Calls a module's `globalSetup` now, and its `globalTeardown` when the session closes. */
export async function runWithGlobalSetup(session: Session, path: string | undefined): Promise<void> {
  if (!path) return;
  const { cwd } = session.settings;
  const exports = await loading.importFrom(resolve(cwd, path), cwd);
  const [setup, teardown] = ['globalSetup', 'globalTeardown'].map((name) => {
    const step = exports[name] ?? (exports.default as typeof exports | undefined)?.[name] ?? (() => {});
    validateFunction(step, `globalSetupModule.${name}`);
    return step as () => unknown;
  });
  await setup();
  session.closers.push(teardown);
}
