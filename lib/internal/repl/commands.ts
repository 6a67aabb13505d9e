// The commands that start with a dot.

import fs from '../../node/fs.ts';
import type { REPLServer } from './server.ts';

export interface Command {
  help?: string;
  action(this: REPLServer, argument: string): void;
}

const NO_FILE = 'The "file" argument must be specified\n';

function save(this: REPLServer, file: string): void {
  try {
    if (file !== '') fs.writeFileSync(file, this.lines.join('\n'));
    this.output.write(file === '' ? NO_FILE : `Session saved to: ${file}\n`);
  } catch {
    this.output.write(`Failed to save: ${file}\n`);
  }
  this.displayPrompt();
}

function listCommands(this: REPLServer): void {
  const names = Object.keys(this.commands).sort();
  const width = Math.max(...names.map(({ length }) => length)) + 3;
  for (const name of names)
    this.output.write(`${`.${name.padEnd(width)}${this.commands[name]!.help ?? ''}`.trimEnd()}\n`);
  this.output.write('\nPress Ctrl+C to abort current expression, Ctrl+D to exit the REPL\n');
  this.displayPrompt();
}

function load(this: REPLServer, file: string): void {
  let source: string | undefined;
  try {
    if (file === '') this.output.write(NO_FILE);
    else if (fs.statSync(file)!.isFile()) source = fs.readFileSync(file, 'utf8') as string;
    else this.output.write(`Failed to load: ${file} is not a valid file\n`);
  } catch {
    this.output.write(`Failed to load: ${file}\n`);
  }
  if (source === undefined) return this.displayPrompt();
  if (this.terminal) this.output.write(source.replace(/\n?$/, '\n'));
  this.submit(source);
}

export function defineCommands(server: REPLServer): void {
  const define = (name: string, help: string, action: Command['action']) =>
    server.defineCommand(name, { help, action });
  const abandonInput = () => {
    server.clearBufferedCommand();
    server.displayPrompt();
  };
  define('break', 'Sometimes you get stuck, this gets you out', abandonInput);
  define('clear', server.useGlobal ? 'Alias for .break' : 'Break, and also clear the local context', () => {
    if (!server.useGlobal) {
      server.output.write('Clearing context...\n');
      server.resetContext();
    }
    abandonInput();
  });
  define('exit', 'Exit the REPL', () => server.close());
  define('help', 'Print this help message', listCommands);
  define('save', 'Save all evaluated commands in this REPL session to a file', save);
  define('load', 'Load JS from a file into the REPL session', load);
  if (!server.terminal) return;
  define('editor', 'Enter editor mode', () => {
    server.editorMode = true;
    server.output.write('// Entering editor mode (Ctrl+D to finish, Ctrl+C to cancel)\n');
    server.displayPrompt();
  });
}
