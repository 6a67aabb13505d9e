// `--watch`: runs the program in a child, and again whenever a file that it loaded changes.

import { signals } from 'binding:constants';
import childProcess from '../../node/child_process.ts';
import fs from '../../node/fs.ts';
import { unknownSignal } from '../errors/common.ts';
import { inspect } from '../inspect/inspect.ts';
import { clearTimeout, setTimeout } from '../loop/timers.ts';
import { getOption } from '../options.ts';
import { resolve } from '../path/posix.ts';
import { process } from '../process/process.ts';
import { styleText } from '../util/style-text.ts';
import { Dependencies } from './dependencies.ts';
import { flagsWithout } from './flags.ts';

const PATIENCE_MS = 500;

const say = (color: string, text: string) => process.stdout.write(`${styleText(color, text)}\n`);
const listOption = (name: string) => [getOption(name) || []].flat() as unknown[] as string[];

export function watchProgram(): void {
  const signal = `${getOption('--watch-kill-signal') || 'SIGTERM'}`.toUpperCase();
  if (!Object.hasOwn(signals, signal)) throw unknownSignal(getOption('--watch-kill-signal'));
  const command = process.argv.slice(1);
  if (command.length === 0) {
    process.stderr.write(`${process.argv0}: --watch requires specifying a file\n`);
    process.exit(9);
  }
  const words = [...flagsWithout(/^--watch(?:-preserve-output)?$/, /^--watch-(?:path|kill-signal)$/), ...command];
  const shown = inspect(command.join(' '));
  const entry = resolve(command[0]);
  const paths = listOption('--watch-path');
  const nodeOptions = process.env.NODE_OPTIONS?.replace(
    /(?<=^|\s)--watch(?:-preserve-output|-[\w-]+[= ]\S+)?(?=\s|$)/g,
    '',
  );
  const settings = { env: { ...process.env, NODE_OPTIONS: nodeOptions }, stdio: ['inherit', 'inherit', 'inherit'] };
  const dependencies = new Dependencies((owners) => owners.size > 0 && restart());
  let child: ReturnType<typeof childProcess.spawn> | undefined;
  /** What to do once the child, which has been told to stop, has ended. */
  let afterStop: (() => void) | undefined;
  let reminder: ReturnType<typeof setTimeout> | undefined;

  function start(): void {
    child =
      paths.length > 0
        ? childProcess.spawn(process.execPath, words, settings)
        : dependencies.spawn(entry, words, settings);
    child.on('exit', (code: number | null) => {
      const next = afterStop;
      child = afterStop = undefined;
      clearTimeout(reminder);
      if (next !== undefined) return next();
      say(
        code === 0 ? 'blue' : 'red',
        `${code === 0 ? 'Completed' : 'Failed'} running ${shown}. Waiting for file changes before restarting...`,
      );
    });
  }

  function stop(by: string, next: () => void): void {
    if (child === undefined) return next();
    afterStop = next;
    child.kill(by);
    clearTimeout(reminder);
    reminder = setTimeout(() => say('blue', 'Waiting for graceful termination...'), PATIENCE_MS);
  }

  function restart(): void {
    if (afterStop !== undefined) return;
    if (!getOption('--watch-preserve-output') && process.stdout.isTTY) process.stdout.write('\x1bc');
    say('green', `Restarting ${shown}`);
    stop(signal, start);
  }

  for (const path of paths) dependencies.add(fs.realpathSync(path) as string, entry, true);
  for (const name of ['SIGINT', 'SIGTERM']) process.on(name, () => stop(name, () => process.exit(0)));
  start();
  for (const path of [...listOption('--env-file'), ...listOption('--env-file-if-exists')])
    dependencies.add(resolve(path), '');
}
