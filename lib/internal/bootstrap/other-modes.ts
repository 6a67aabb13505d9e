// Every way to start but running a file.

import defer * as fs from '../../node/fs.ts';
import defer * as moduleApi from '../../node/module.ts';
import defer * as tty from '../../node/tty.ts';
import defer * as modules from '../modules/main.ts';
import { getOption } from '../options.ts';
import { resolve } from '../path/posix.ts';
import { process } from '../process/process.ts';
import defer * as repl from '../repl/cli.ts';
import defer * as tests from '../test/cli.ts';

function evaluate(source: string, name: string): void {
  process._eval = source;
  modules.runEval(source, { print: getOption('--print'), name, inputType: getOption('--input-type') });
}

function readInput(use: (source: string) => void): void {
  let source = '';
  process.stdin.setEncoding('utf8');
  process.stdin.on('data', (text: string) => (source += text));
  process.stdin.on('end', () => use(source));
}

function check(script: string | undefined): void {
  if (script === undefined || script === '-') return readInput((source) => modules.checkSyntax(source, undefined));
  const filename = moduleApi.default._resolveFilename(resolve(script));
  modules.checkSyntax(fs.default.readFileSync(filename).toString(), filename);
}

export function runOtherMode(hasEval: boolean): void {
  if (getOption('--test')) void tests.runTestCommand();
  else if (getOption('--check')) check(process.argv[1]);
  else if (getOption('--interactive') || (!hasEval && tty.default.isatty(0))) repl.startRepl();
  else if (hasEval) evaluate(getOption('--eval'), '[eval]');
  else readInput((source) => evaluate(source, '[stdin]'));
}
