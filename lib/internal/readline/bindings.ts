// What each key does.

import { AbortError } from '../errors/common.ts';
import { now } from '../performance/clock.ts';
import { process } from '../process/process.ts';
import { clearScreenDown, cursorTo } from './cursor.ts';
import { kEditing, stepCursor, travel, yank, yankOlder } from './editor.ts';
import type { Interface } from './interface.ts';
import type { Key } from './keys.ts';
import { followsReturn } from './lines.ts';

type Action = (reader: Interface) => unknown;

function giveUp(reader: Interface, key: string): void {
  reader.close();
  reader._questionReject?.(new AbortError(`Aborted with Ctrl+${key}`));
}

function suspend(reader: Interface): void {
  if (reader.emit('SIGTSTP')) return;
  process.once('SIGCONT', () => {
    if (!reader.paused) {
      reader.pause();
      reader.emit('SIGCONT');
    }
    reader._setRawMode(true);
    reader._refreshLine();
  });
  reader._setRawMode(false);
  process.kill(process.pid, 'SIGTSTP');
}

function clearScreen(reader: Interface): void {
  cursorTo(reader.output, 0, 0);
  clearScreenDown(reader.output);
  reader._refreshLine();
}

const ACTIONS: [keys: string, action: Action][] = [
  ['C-c', (reader) => reader.emit('SIGINT') || giveUp(reader, 'C')],
  ['C-d', (reader) => (reader.line === '' ? giveUp(reader, 'D') : reader._deleteRight())],
  ['C-z', suspend],
  ['C-l', clearScreen],
  ['C-a home', (reader) => reader._moveCursor(-Infinity)],
  ['C-e end', (reader) => reader._moveCursor(Infinity)],
  ['C-b left', (reader) => stepCursor(reader, -1)],
  ['C-f right', (reader) => stepCursor(reader, 1)],
  ['C-left M-b', (reader) => reader._wordLeft()],
  ['C-right M-f', (reader) => reader._wordRight()],
  ['C-h backspace', (reader) => reader._deleteLeft()],
  ['delete', (reader) => reader._deleteRight()],
  ['C-w C-backspace M-backspace', (reader) => reader._deleteWordLeft()],
  ['C-delete M-d M-delete', (reader) => reader._deleteWordRight()],
  ['C-u C-S-backspace', (reader) => reader._deleteLineLeft()],
  ['C-k C-S-delete', (reader) => reader._deleteLineRight()],
  ['C-p up', (reader) => reader._historyPrev()],
  ['C-n down', (reader) => reader._historyNext()],
  ['C-y', yank],
  ['M-y', yankOlder],
  ['\x1f', (reader) => travel(reader, 'undos')],
  ['\x1e', (reader) => travel(reader, 'redos')],
  ['escape', () => {}],
];
const BY_KEY = new Map(ACTIONS.flatMap(([keys, action]) => keys.split(' ').map((key) => [key, action])));

function onLineBreak(reader: Interface, name: string): void {
  if (name === 'enter' && followsReturn(reader)) return;
  reader._line();
  if (name === 'return') reader._sawReturnAt = now();
}

export function pressKey(reader: Interface, text: unknown, key: Key): void {
  const { name = '', sequence = '' } = key;
  const chord = `${key.ctrl ? (key.shift ? 'C-S-' : 'C-') : key.meta ? 'M-' : ''}${name}`;
  const wasTab = reader._previousKey?.name === 'tab';
  const state = reader[kEditing];
  reader._previousKey = key;
  if (chord !== 'M-y') state.yanked = undefined;
  if ((chord === 'up' || chord === 'down') && !key.shift) {
    state.search ??= reader.line.slice(0, reader.cursor);
  } else if (state.search !== undefined) {
    state.search = undefined;
    if (reader.historyIndex === reader.history.length) reader.historyIndex = -1;
  }
  if (chord === 'enter' || chord === 'return') return onLineBreak(reader, name);
  reader._sawReturnAt = 0;
  const action = BY_KEY.get(chord) ?? (sequence < ' ' ? BY_KEY.get(sequence) : undefined);
  if (action !== undefined) return void action(reader);
  if (chord === 'tab' && reader.completer !== undefined && reader.isCompletionEnabled)
    return reader._tabComplete(wasTab);
  if (key.ctrl || key.meta || typeof text !== 'string') return;
  for (const [index, part] of text.split(/\r\n|[\n\r]/).entries()) {
    if (index > 0) reader._line();
    if (part !== '') reader._insertString(part);
  }
}

/** A terminal that cannot move its cursor can only take text at the end of the line. */
export function pressKeyOnDumbTerminal(reader: Interface, text: unknown, key: Key): void {
  if (key.name === 'enter' || key.name === 'return') return onLineBreak(reader, key.name);
  reader._sawReturnAt = 0;
  if (key.ctrl && key.name === 'c') return void (reader.emit('SIGINT') || reader.close());
  if (key.ctrl && key.name === 'd') return reader.close();
  if (typeof text !== 'string' || text === '' || key.name === 'escape') return;
  reader.line += text;
  reader.cursor += text.length;
  reader._writeToOutput(text);
}
