// The REPL's own `eval`.

import vm from '../../node/vm.ts';
import { defineError } from '../errors/coded.ts';
import { importModule } from '../modules/esm/graph.ts';
import { workingFolder } from '../modules/main.ts';
import { pathToFileURL } from '../url/file.ts';
import { builtinCallbacks } from '../vm/imports.ts';
import type { REPLServer } from './server.ts';
import { asExpression, isUnfinished, syntaxErrorOf, withoutAwait } from './syntax.ts';

export const REPL_MODE_SLOPPY = Symbol('repl-sloppy');
export const REPL_MODE_STRICT = Symbol('repl-strict');

export type Evaluated = (error: unknown, result?: unknown) => void;

/** Says that the input needs another line. */
export class Recoverable extends SyntaxError {
  readonly err: unknown;

  constructor(err?: unknown) {
    super();
    this.err = err;
  }
}

const interrupted = defineError(
  Error,
  'ERR_SCRIPT_EXECUTION_INTERRUPTED',
  'Script execution was interrupted by `SIGINT`',
);

function importHere(specifier: string, _script: unknown, attributes: Record<string, string>): unknown {
  return importModule(specifier, pathToFileURL(`${workingFolder()}/repl`).href, attributes);
}

builtinCallbacks.add(importHere);

function evaluateWithAwait(server: REPLServer, code: string, done: Evaluated): void {
  let isOver = false;
  const finish = (isThrown: boolean, value: unknown) => {
    if (isOver) return;
    isOver = true;
    server.release(() => (isThrown ? server._handleError(value) : done(null, value)));
  };
  server.hold(() => finish(true, interrupted()));
  void server.probe.evaluateWithAwait(code).then(({ isThrown, value }) => finish(isThrown, value));
}

export function evaluate(server: REPLServer, input: string, context: object, filename: string, done: Evaluated): void {
  if (input === '\n') return done(null);
  const prologue = server.replMode === REPL_MODE_STRICT ? "'use strict'; void 0;\n" : '';
  const code = prologue + asExpression(input);
  let script;
  try {
    script = new vm.Script(code, { filename, lineOffset: prologue ? -1 : 0, importModuleDynamically: importHere });
  } catch (error) {
    if (isUnfinished(input)) return done(new Recoverable(error));
    if (syntaxErrorOf(withoutAwait(code)) !== undefined) return done(error);
  }
  if (script === undefined || /^\s*await\s*[([`]/.test(input))
    return evaluateWithAwait(server, `${code}//# sourceURL=${filename}`, done);
  // Ctrl+C is a signal only while the terminal is not raw.
  const wasRaw = server.breakEvalOnSigint && server._setRawMode(false);
  let result;
  try {
    const options = { displayErrors: false, breakOnSigint: server.breakEvalOnSigint };
    result = server.useGlobal ? script.runInThisContext(options) : script.runInContext(context, options);
  } catch (error) {
    return server._handleError(error);
  } finally {
    if (wasRaw) server._setRawMode(true);
  }
  done(null, result);
}
