// Ctrl+R and Ctrl+S: a search through the history as one types.

import { showLine } from '../readline/editor.ts';
import type { Interface } from '../readline/interface.ts';
import type { Key } from '../readline/keys.ts';

export class HistorySearch {
  readonly #reader: Interface;
  readonly #prompt: string;
  readonly #line: string;
  #wanted = '';
  #direction = 1;
  #index = -1;

  constructor(reader: Interface) {
    this.#reader = reader;
    this.#prompt = reader._prompt;
    this.#line = reader.line;
  }

  /** Returns false when the search is over and the key is to have its usual effect. */
  takeKey(text: unknown, { ctrl, meta, name }: Key): boolean {
    const reader = this.#reader;
    let from = Math.max(this.#index, 0);
    if (ctrl && (name === 'r' || name === 's')) {
      this.#direction = name === 'r' ? 1 : -1;
      from = this.#index + this.#direction;
    } else if (name === 'backspace') {
      [this.#wanted, from] = [this.#wanted.slice(0, -1), 0];
    } else if (typeof text === 'string' && text >= ' ' && !ctrl && !meta) {
      this.#wanted += text;
    } else {
      reader._prompt = this.#prompt;
      showLine(reader, name === 'escape' ? this.#line : reader.line);
      return false;
    }
    const { history } = reader;
    while (history[from]?.includes(this.#wanted) === false) from += this.#direction;
    const isFound = this.#wanted !== '' && history[from] !== undefined;
    if (isFound) this.#index = from;
    const state = `${isFound || this.#wanted === '' ? '' : 'failed-'}${this.#direction > 0 ? 'bck' : 'fwd'}`;
    reader._prompt = `(${state}-i-search)'${this.#wanted}': `;
    showLine(reader, history[this.#index] ?? this.#line);
    return true;
  }
}
