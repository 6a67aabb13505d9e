import { builtinModules } from '../internal/modules/builtins.ts';
import { Recoverable, REPL_MODE_SLOPPY, REPL_MODE_STRICT } from '../internal/repl/evaluate.ts';
import { REPLServer, writer } from '../internal/repl/server.ts';
import { isValidSyntax } from '../internal/repl/syntax.ts';

const start = (...options: unknown[]) => new REPLServer(...options);
const repl = { start, writer, REPLServer, REPL_MODE_SLOPPY, REPL_MODE_STRICT, Recoverable, isValidSyntax };

const deprecatedList = {
  value: builtinModules.filter((name) => !/^_|^node:/.test(name)),
  writable: true,
  configurable: true,
};
export default Object.defineProperties(repl, { builtinModules: deprecatedList, _builtinLibs: deprecatedList });
