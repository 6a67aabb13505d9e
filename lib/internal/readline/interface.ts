import type { AbortSignal } from '../../whatwg/abort.ts';
import { StringDecoder } from '../buffer/string-decoder.ts';
import { callable } from '../callable.ts';
import { defineError } from '../errors/coded.ts';
import { abortedBy, invalidArgValue } from '../errors/common.ts';
import { addAbortListener } from '../events/abort.ts';
import { EventEmitter } from '../events/emitter.ts';
import { nextTick } from '../loop/ticks.ts';
import { process } from '../process/process.ts';
import { kCustomPromisify } from '../symbols.ts';
import { validateAbortSignal, validateArray, validateNumber, validateUint32 } from '../validators.ts';
import defer * as bindings from './bindings.ts';
import defer * as completion from './completion.ts';
import { Editing, Editor, kEditing, type Output } from './editor.ts';
import defer * as keypress from './keypress.ts';
import type { Key } from './keys.ts';
import { iterateLines, splitLines } from './lines.ts';

export type Input = EventEmitter & {
  pause(): unknown;
  resume(): unknown;
  setRawMode?(isRaw: boolean): unknown;
  isRaw?: boolean;
};
type Answered = (answer: string) => void;
type QuestionOptions = { signal?: AbortSignal } | undefined;

export interface InterfaceOptions {
  input: Input;
  output?: Output;
  completer?: Function;
  terminal?: boolean;
  history?: string[];
  historySize?: number;
  removeHistoryDuplicates?: boolean;
  prompt?: string;
  crlfDelay?: number;
  escapeCodeTimeout?: number;
  tabSize?: number;
  signal?: AbortSignal;
}

const LEAST_CRLF_DELAY_MS = 100;
const kLines = Symbol('lines');

const usedAfterClose = defineError(Error, 'ERR_USE_AFTER_CLOSE', 'readline was closed');
const isDumb = () => process.env.TERM === 'dumb';

class InterfaceMembers extends Editor {
  declare input: Input;
  declare terminal: boolean;
  declare completer: Function | undefined;
  declare crlfDelay: number;
  declare escapeCodeTimeout: number;
  declare paused: boolean | undefined;
  declare closed: boolean | undefined;
  declare _decoder: StringDecoder;
  declare _line_buffer: string;
  declare _oldPrompt: string;
  declare _previousKey: Key | undefined;
  declare _questionCallback: Answered | null;
  declare _questionReject: ((error: Error) => void) | undefined;
  declare _sawKeyPress: boolean;
  declare _sawReturnAt: number;
  declare [kLines]: AsyncIterableIterator<string> | undefined;

  setPrompt(prompt: string): void {
    this._prompt = prompt;
  }

  getPrompt(): string {
    return this._prompt;
  }

  prompt(preserveCursor?: boolean): void {
    if (this.paused) this.resume();
    if (!this.terminal || isDumb()) return this._writeToOutput(this._prompt);
    if (!preserveCursor) this.cursor = 0;
    this._refreshLine();
  }

  question(query: string, options?: QuestionOptions | Answered, callback?: Answered): unknown {
    const onAnswer = typeof options === 'function' ? options : callback;
    if (typeof onAnswer === 'function') ask(this, query, typeof options === 'object' ? options : undefined, onAnswer);
    return undefined;
  }

  pause(): this | undefined {
    if (this.closed) throw usedAfterClose();
    if (this.paused) return undefined;
    this.input.pause();
    this.paused = true;
    this.emit('pause');
    return this;
  }

  resume(): this | undefined {
    if (this.closed) throw usedAfterClose();
    if (!this.paused) return undefined;
    this.input.resume();
    this.paused = false;
    this.emit('resume');
    return this;
  }

  close(): void {
    if (this.closed) return;
    this.pause();
    if (this.terminal) this._setRawMode(false);
    this.closed = true;
    this.emit('close');
  }

  write(data: string | Uint8Array | null | undefined, key?: Key): void {
    if (this.closed) throw usedAfterClose();
    if (this.paused) this.resume();
    if (this.terminal) this._ttyWrite(data, key);
    else this._normalWrite(data ?? undefined);
  }

  [Symbol.dispose](): void {
    this.close();
  }

  [Symbol.asyncIterator](): AsyncIterableIterator<string> {
    return (this[kLines] ??= iterateLines(this));
  }

  _setRawMode(isRaw: boolean): boolean | undefined {
    const wasRaw = this.input.isRaw;
    this.input.setRawMode?.(isRaw);
    return wasRaw;
  }

  _normalWrite(data: string | Uint8Array | undefined): void {
    if (data !== undefined) splitLines(this, this._decoder.write(data));
  }

  _ttyWrite(text: unknown, key?: Key): void {
    (isDumb() ? bindings.pressKeyOnDumbTerminal : bindings.pressKey)(this, text, key || {});
  }

  _line(): void {
    const line = this._addHistory();
    this[kEditing].undos.length = this[kEditing].redos.length = 0;
    this.clearLine();
    this._onLine(line);
  }

  _onLine(line: string): void {
    const onAnswer = this._questionCallback;
    if (!onAnswer) return void this.emit('line', line);
    endQuestion(this);
    onAnswer(line);
  }

  _tabComplete(isSecondTab: boolean): void {
    const text = this.line.slice(0, this.cursor);
    const apply = (error: unknown, result?: completion.Completions) =>
      completion.applyCompletions(this, isSecondTab, error, result);
    this.pause();
    if (this.completer!.length === 2) this.completer!(text, apply);
    else apply(null, this.completer!(text));
  }
}

function endQuestion(reader: Interface): void {
  reader._questionCallback = null;
  reader.setPrompt(reader._oldPrompt);
}

function ask(
  reader: Interface,
  query: string,
  options: QuestionOptions,
  onAnswer: Answered,
  onAbort?: (error: Error) => void,
): void {
  const signal = options?.signal || undefined;
  validateAbortSignal(signal, 'options.signal');
  const reportAbort = () => onAbort?.(abortedBy(signal!));
  if (signal?.aborted) return reportAbort();
  if (reader.closed) throw usedAfterClose();
  if (!reader._questionCallback) {
    const listening =
      signal &&
      addAbortListener(signal, () => {
        endQuestion(reader);
        reader.clearLine();
        reportAbort();
      });
    reader._oldPrompt = reader._prompt;
    reader.setPrompt(query);
    reader._questionReject = onAbort;
    reader._questionCallback = (answer) => {
      listening?.[Symbol.dispose]();
      onAnswer(answer);
    };
  }
  reader.prompt();
}

export function question(this: Interface, query: string, options?: QuestionOptions): Promise<string> {
  return new Promise((resolve, reject) => ask(this, query, options, resolve, reject));
}
Object.assign(InterfaceMembers.prototype.question, { [kCustomPromisify]: question });

function configure(reader: Interface, options: InterfaceOptions): void {
  const {
    input,
    output,
    completer,
    history = [],
    historySize = 30,
    tabSize = 8,
    escapeCodeTimeout = 500,
    prompt = '> ',
  } = options;
  validateUint32(tabSize, 'tabSize', 1);
  if (!Number.isFinite(escapeCodeTimeout)) throw invalidArgValue('input.escapeCodeTimeout', escapeCodeTimeout);
  validateAbortSignal(options.signal || undefined, 'options.signal');
  if (completer !== undefined && typeof completer !== 'function') throw invalidArgValue('completer', completer);
  validateArray(history, 'history');
  validateNumber(historySize, 'size', 0);
  Object.assign(reader, {
    input,
    output,
    completer,
    history,
    historySize,
    tabSize,
    escapeCodeTimeout,
    terminal: Boolean(options.terminal === undefined ? output?.isTTY : options.terminal),
    removeHistoryDuplicates: Boolean(options.removeHistoryDuplicates),
    crlfDelay: Math.max(LEAST_CRLF_DELAY_MS, options.crlfDelay || 0),
    isCompletionEnabled: true,
    historyIndex: -1,
    line: '',
    cursor: 0,
    _line_buffer: '',
    _questionCallback: null,
    _sawKeyPress: false,
    _sawReturnAt: 0,
    [kEditing]: new Editing(),
  });
  reader.setPrompt(prompt);
}

function listen(reader: Interface): void {
  const { input, output, terminal } = reader;
  const onEnd = () => {
    const rest = terminal ? reader.line : reader._line_buffer + reader._decoder.end();
    if (rest !== '') reader.emit('line', rest);
    reader.close();
  };
  const listeners: [EventEmitter, string, (...values: never[]) => unknown][] = [
    [input, 'error', (error: Error) => reader.emit('error', error)],
    [input, 'end', onEnd],
  ];
  if (terminal) {
    keypress.emitKeypressEvents(input, reader);
    listeners.push([input, 'keypress', (text: unknown, key: Key) => reader._ttyWrite(text, key)]);
    if (output != null) listeners.push([output, 'resize', () => reader._refreshLine()]);
    reader._setRawMode(true);
  } else {
    reader._decoder = new StringDecoder('utf8');
    listeners.push([input, 'data', (data: Uint8Array) => reader._normalWrite(data)]);
  }
  for (const [source, event, listener] of listeners) source.on(event, listener);
  reader.once('close', () => {
    for (const [source, event, listener] of listeners) source.removeListener(event, listener);
  });
}

export type Interface = InterfaceMembers;
export const Interface = callable(InterfaceMembers, function Interface(this: Interface, ...parts: unknown[]): unknown {
  if (!(this instanceof Interface)) return Reflect.construct(Interface, parts);
  const [input, output, completer, terminal] = parts;
  const options = (
    (input as InterfaceOptions | undefined)?.input ? input : { input, output, completer, terminal }
  ) as InterfaceOptions;
  EventEmitter.call(this);
  configure(this, options);
  listen(this);
  const { signal } = options;
  if (signal?.aborted) nextTick(() => this.close());
  else if (signal) this.once('close', addAbortListener(signal, () => this.close())[Symbol.dispose]);
  this.input.resume();
});
