// Keeps the REPL's history in a file, the latest entry first. The file is the one that Node uses.

import fs from '../../node/fs.ts';
import os from '../../node/os.ts';
import { nextTick } from '../loop/ticks.ts';
import { join } from '../path/posix.ts';
import type { REPLServer } from './server.ts';

export interface HistoryOptions {
  filePath?: string;
  size?: number;
  removeHistoryDuplicates?: boolean;
  onHistoryFileLoaded?: (error: null, server: REPLServer) => void;
}

const OWNER_ONLY = 0o600;
const NOT_KEPT = 'REPL session history will not be persisted.\n';
const HOW_TO_KEEP =
  '\nPersistent history support disabled. Set the NODE_REPL_HISTORY environment\n' +
  'variable to a valid, user-writable path to enable.\n';

/** In the file, an entry of several lines has them in reverse, with CR between them. */
const toStored = (entry: string) => entry.split('\n').reverse().join('\r');
const fromStored = (line: string) => line.split('\r').reverse().join('\n');

function say(server: REPLServer, text: string): void {
  server._writeToOutput(text);
  server._refreshLine();
}

function explainOnFirstUse(server: REPLServer): void {
  const recall = server._historyPrev;
  server._historyPrev = () => {
    if (server.history.length === 0) say(server, HOW_TO_KEEP);
    server._historyPrev = recall;
    server._historyPrev();
  };
}

function defaultPath(server: REPLServer): string | undefined {
  try {
    return join(os.homedir(), '.node_repl_history');
  } catch {
    say(server, `\nError: Could not get the home directory.\n${NOT_KEPT}`);
  }
}

function keepIn(server: REPLServer, path: string): boolean {
  try {
    fs.appendFileSync(path, '', { mode: OWNER_ONLY });
    const lines = (fs.readFileSync(path, 'utf8') as string).replace(/^\ufeff/, '').split(/\r?\n/);
    server.history = lines.filter(Boolean).slice(0, server.historySize).map(fromStored);
  } catch {
    say(server, `\nError: Could not open history file.\n${NOT_KEPT}`);
    return false;
  }
  server.on('history', function save(entries: string[]) {
    try {
      fs.writeFileSync(path, entries.map(toStored).join('\n'));
      server.emit('flushHistory');
    } catch {
      server.removeListener('history', save);
      server._writeToOutput(`\nError: Could not write history file.\n${NOT_KEPT}`);
    }
  });
  return true;
}

export function setUpHistory(server: REPLServer, options: HistoryOptions): void {
  server.historySize = options.size ?? server.historySize;
  server.removeHistoryDuplicates = options.removeHistoryDuplicates ?? server.removeHistoryDuplicates;
  const path = options.filePath?.trim() ?? defaultPath(server);
  if (!path || !keepIn(server, path)) explainOnFirstUse(server);
  nextTick(() => options.onHistoryFileLoaded?.(null, server));
}
