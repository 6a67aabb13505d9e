// The line that is being typed, and its picture on the terminal. The methods that begin with an
// underscore are those that prompt libraries call and replace.

import { EventEmitter } from '../events/emitter.ts';
import { displayWidth, stripVTControlCharacters } from '../util/terminal-text.ts';
import { validateString } from '../validators.ts';
import { clearScreenDown, cursorTo, moveCursor, type Screen } from './cursor.ts';

export interface Position {
  cols: number;
  rows: number;
}

export type Output = Screen & EventEmitter & { columns?: number; isTTY?: boolean };
type Snapshot = [line: string, cursor: number];

const MOST_UNDOS = 2048;
const MOST_KILLS = 32;
const WORD_AHEAD = /^(?:\s+|[^\w\s]+|\w+)\s*/;
const WORD_TO_DELETE = /^(?:\s+|\W+|\w+)\s*/;
const WORD_BEHIND_REVERSED = /^\s*(?:[^\w\s]+|\w+)?/;

export const kEditing = Symbol('editing');

export class Editing {
  readonly undos: Snapshot[] = [];
  readonly redos: Snapshot[] = [];
  /** Deleted text, the latest first, and which of it was last put back. */
  readonly kills: string[] = [];
  yanked: number | undefined;
  /** The start that history entries must have, while the arrows go through them. */
  search: string | undefined;
}

const lengthBefore = (text: string, at: number) => (at > 1 && text.codePointAt(at - 2)! > 0xffff ? 2 : Math.min(at, 1));
const lengthAt = (text: string, at: number) => (text.codePointAt(at)! > 0xffff ? 2 : Number(at < text.length));

export class Editor extends EventEmitter {
  declare line: string;
  declare cursor: number;
  declare output: Output | null | undefined;
  declare tabSize: number;
  /** False in the middle of a paste. */
  declare isCompletionEnabled: boolean;
  declare history: string[];
  declare historyIndex: number;
  declare historySize: number;
  declare removeHistoryDuplicates: boolean;
  /** How many rows below the prompt's first the cursor is. */
  declare prevRows: number | undefined;
  declare _prompt: string;
  declare [kEditing]: Editing;

  get columns(): number {
    return this.output?.columns || Infinity;
  }

  _writeToOutput(text: string): void {
    validateString(text, 'stringToWrite');
    this.output?.write(text);
  }

  _getDisplayPos(text: string): Position {
    const { columns, tabSize } = this;
    let [rows, offset] = [0, 0];
    for (const sign of stripVTControlCharacters(text)) {
      if (sign === '\n') {
        rows += Math.ceil(offset / columns) || 1;
        offset = 0;
      } else if (sign === '\t') {
        offset += tabSize - (offset % tabSize);
      } else {
        const width = displayWidth(sign, false);
        // A wide character does not start in the last column.
        offset += width + Number(width === 2 && (offset + 1) % columns === 0);
      }
    }
    return { cols: offset % columns, rows: rows + Math.floor(offset / columns) };
  }

  getCursorPos(): Position {
    return this._getDisplayPos(this._prompt + this.line.slice(0, this.cursor));
  }

  _getCursorPos(): Position {
    return this.getCursorPos();
  }

  _refreshLine(): void {
    const { output } = this;
    const text = this._prompt + this.line;
    const [end, cursor] = [this._getDisplayPos(text), this.getCursorPos()];
    moveCursor(output, 0, -(this.prevRows ?? 0));
    cursorTo(output, 0);
    clearScreenDown(output);
    this._writeToOutput(text);
    // A terminal opens the next row only when something is written there.
    if (end.cols === 0) this._writeToOutput(' ');
    cursorTo(output, cursor.cols);
    moveCursor(output, 0, Math.min(cursor.rows - end.rows, 0));
    this.prevRows = cursor.rows;
  }

  _moveCursor(distance: number): void {
    if (distance === 0) return;
    const from = this.getCursorPos();
    this.cursor = Math.min(Math.max(this.cursor + distance, 0), this.line.length);
    const to = this.getCursorPos();
    if (from.rows === to.rows) moveCursor(this.output, to.cols - from.cols, 0);
    else this._refreshLine();
  }

  clearLine(): void {
    this._moveCursor(Infinity);
    this._writeToOutput('\r\n');
    Object.assign(this, { line: '', cursor: 0, prevRows: 0 });
  }

  _insertString(text: string): void {
    const { line, cursor } = this;
    if (cursor < line.length) return replaceRange(this, cursor, cursor, text);
    // Measuring the line for each character of a paste would take quadratic time.
    const mayWrap = this.columns !== Infinity && this.isCompletionEnabled;
    if (mayWrap) this.prevRows = this.getCursorPos().rows;
    rememberForUndo(this);
    this.line += text;
    this.cursor += text.length;
    if (mayWrap && this.getCursorPos().rows > this.prevRows!) this._refreshLine();
    else this._writeToOutput(text);
  }

  _wordLeft(): void {
    this._moveCursor(-wordLengthBefore(this));
  }

  _wordRight(): void {
    this._moveCursor(WORD_AHEAD.exec(this.line.slice(this.cursor))?.[0].length ?? 0);
  }

  _deleteLeft(): void {
    if (this.cursor > 0) replaceRange(this, this.cursor - lengthBefore(this.line, this.cursor), this.cursor);
  }

  _deleteRight(): void {
    if (this.cursor < this.line.length) replaceRange(this, this.cursor, this.cursor + lengthAt(this.line, this.cursor));
  }

  _deleteWordLeft(): void {
    if (this.cursor > 0) replaceRange(this, this.cursor - wordLengthBefore(this), this.cursor);
  }

  _deleteWordRight(): void {
    const word = WORD_TO_DELETE.exec(this.line.slice(this.cursor));
    if (word !== null) replaceRange(this, this.cursor, this.cursor + word[0].length);
  }

  _deleteLineLeft(): void {
    kill(this, 0, this.cursor);
  }

  _deleteLineRight(): void {
    kill(this, this.cursor, this.line.length);
  }

  _addHistory(): string {
    const { line, history } = this;
    if (line.trim() === '' || this.historySize === 0) return line;
    if (history[0] !== line) {
      if (this.removeHistoryDuplicates && history.includes(line)) history.splice(history.indexOf(line), 1);
      history.unshift(line);
      history.splice(this.historySize);
    }
    this.historyIndex = -1;
    this.emit('history', history);
    return line;
  }

  _historyPrev(): void {
    if (this.historyIndex < this.history.length && this.history.length > 0) recall(this, 1);
  }

  _historyNext(): void {
    if (this.historyIndex >= 0) recall(this, -1);
  }
}

function wordLengthBefore({ line, cursor }: Editor): number {
  return WORD_BEHIND_REVERSED.exec([...line.slice(0, cursor)].reverse().join(''))![0].length;
}

function rememberForUndo(editor: Editor): void {
  const { undos } = editor[kEditing];
  if (undos.push([editor.line, editor.cursor]) > MOST_UNDOS) undos.shift();
}

export function showLine(editor: Editor, line: string, cursor = line.length): void {
  Object.assign(editor, { line, cursor });
  editor._refreshLine();
}

export function replaceRange(editor: Editor, start: number, end: number, text = ''): void {
  rememberForUndo(editor);
  showLine(editor, editor.line.slice(0, start) + text + editor.line.slice(end), start + text.length);
}

export function stepCursor(editor: Editor, direction: number): void {
  editor._moveCursor(direction < 0 ? -lengthBefore(editor.line, editor.cursor) : lengthAt(editor.line, editor.cursor));
}

function kill(editor: Editor, start: number, end: number): void {
  const { kills } = editor[kEditing];
  const text = editor.line.slice(start, end);
  if (text !== '' && text !== kills[0] && kills.unshift(text) > MOST_KILLS) kills.pop();
  replaceRange(editor, start, end);
}

export function yank(editor: Editor): void {
  const state = editor[kEditing];
  if (state.kills.length === 0) return;
  state.yanked = 0;
  editor._insertString(state.kills[0]);
}

/** Swaps what was just put back for what was deleted before it. */
export function yankOlder(editor: Editor): void {
  const state = editor[kEditing];
  if (state.yanked === undefined || state.kills.length < 2) return;
  const { length } = state.kills[state.yanked];
  state.yanked = (state.yanked + 1) % state.kills.length;
  replaceRange(editor, editor.cursor - length, editor.cursor, state.kills[state.yanked]);
}

export function travel(editor: Editor, from: 'undos' | 'redos'): void {
  const snapshot = editor[kEditing][from].pop();
  if (snapshot === undefined) return;
  editor[kEditing][from === 'undos' ? 'redos' : 'undos'].push([editor.line, editor.cursor]);
  showLine(editor, ...snapshot);
}

function recall(editor: Editor, direction: number): void {
  const { history, line } = editor;
  const start = editor[kEditing].search ?? '';
  let index = editor.historyIndex + direction;
  while (history[index] !== undefined && (history[index] === line || !history[index].startsWith(start)))
    index += direction;
  editor.historyIndex = index;
  replaceRange(editor, 0, line.length, history[index] ?? start);
}
