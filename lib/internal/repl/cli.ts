// `rondo` with no script.

import * as native from 'binding:process';
import { inspect } from '../inspect/inspect.ts';
import defer * as entry from '../modules/esm/entry.ts';
import { hasImportsFirst, prepareModules, runEval } from '../modules/main.ts';
import { getOption } from '../options.ts';
import { process } from '../process/process.ts';
import { REPL_MODE_STRICT } from './evaluate.ts';
import { kStandalone, REPLServer, writer } from './server.ts';

const INVALID_ARGUMENT = 9;
const HISTORY_SIZE = 1000;

function serve(): void {
  const { env } = process;
  process.stdout.write(
    `Welcome to Rondo ${process.versions.rondo} (Node.js ${process.version}).\nType ".help" for more information.\n`,
  );
  const server = new REPLServer({
    [kStandalone]: true,
    useGlobal: true,
    breakEvalOnSigint: true,
    terminal: Number(env.NODE_NO_READLINE) ? false : undefined,
    replMode: env.NODE_REPL_MODE?.trim().toLowerCase() === 'strict' ? REPL_MODE_STRICT : undefined,
    historySize: Number(env.NODE_REPL_HISTORY_SIZE) > 0 ? Number(env.NODE_REPL_HISTORY_SIZE) : HISTORY_SIZE,
  });
  Object.defineProperty(inspect, 'replDefaults', {
    get: () => writer.options,
    set(options: object) {
      Object.assign(writer.options, options);
    },
    enumerable: true,
    configurable: true,
  });
  if (server.terminal) server.setupHistory({ filePath: env.NODE_REPL_HISTORY });
  server.on('exit', () => process.exit());
}

export function startRepl(): void {
  if (getOption('--input-type')) {
    native.writeStandard(2, 'Cannot specify --input-type for REPL\n');
    process.exit(INVALID_ARGUMENT);
  }
  prepareModules();
  if (getOption('--eval')) runEval(getOption('--eval'), { print: getOption('--print') });
  if (hasImportsFirst()) entry.afterImports(serve);
  else serve();
}
