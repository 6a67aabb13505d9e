// The global object in which the REPL's input runs.

import vm from '../../node/vm.ts';
import { Console } from '../console/console.ts';
import { moduleAt, requireOf } from '../modules/commonjs.ts';
import { exposeBuiltins } from '../modules/eval.ts';
import { workingFolder } from '../modules/main.ts';
import type { REPLServer } from './server.ts';

const hidden = (value: unknown) => ({ value, writable: true, configurable: true });

function createSandbox(server: REPLServer): object {
  const context = vm.createContext();
  const ofLanguage = new Set(vm.runInContext('Object.getOwnPropertyNames(this)', context) as string[]);
  for (const name of Object.getOwnPropertyNames(globalThis)) {
    if (!ofLanguage.has(name)) Object.defineProperty(context, name, Object.getOwnPropertyDescriptor(globalThis, name)!);
  }
  return Object.defineProperties(context, {
    global: hidden(context),
    console: hidden(Reflect.construct(Console, [server.output])),
  });
}

export function createContext(server: REPLServer): object {
  const context = server.useGlobal ? globalThis : createSandbox(server);
  // Without a file, relative paths follow the working directory.
  const module = Object.assign(moduleAt(`${workingFolder()}/repl`, '<repl>'), { filename: null });
  Object.defineProperties(context, { module: hidden(module), require: hidden(requireOf(module)) });
  exposeBuiltins(context);
  return context;
}

/** `_` and `_error` follow the latest result and error, until the user assigns to them. */
export function exposeLatest(server: REPLServer): void {
  const variables = [
    ['_', 'last', 'underscoreAssigned'],
    ['_error', 'lastError', 'underscoreErrAssigned'],
  ] as const;
  for (const [name, field, isAssigned] of variables) {
    server[isAssigned] = false;
    const set = (value: unknown) => {
      server[field] = value;
      if (!server[isAssigned]) server.output.write(`Expression assignment to ${name} now disabled.\n`);
      server[isAssigned] = true;
    };
    Object.defineProperty(server.context, name, { get: () => server[field], set, configurable: true });
  }
}
