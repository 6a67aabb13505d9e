import vm from '../../node/vm.ts';
import { AsyncLocalStorage } from '../async/local-storage.ts';
import { defineError } from '../errors/coded.ts';
import { inspect, type InspectOptions } from '../inspect/inspect.ts';
import { nextTick } from '../loop/ticks.ts';
import { addUncaughtExceptionCaptureCallback } from '../loop/uncaught.ts';
import { process } from '../process/process.ts';
import defer * as completing from '../readline/completion.ts';
import { type Output, showLine } from '../readline/editor.ts';
import { Interface, type InterfaceOptions } from '../readline/interface.ts';
import type { Key } from '../readline/keys.ts';
import { wantsColor } from '../util/colors.ts';
import { validateFunction } from '../validators.ts';
import { type Command, defineCommands } from './commands.ts';
import defer * as completion from './complete.ts';
import { createContext, exposeLatest } from './context.ts';
import { describeThrown } from './errors.ts';
import { evaluate, type Evaluated, Recoverable, REPL_MODE_SLOPPY } from './evaluate.ts';
import defer * as histories from './history.ts';
import defer * as previews from './preview.ts';
import defer * as probing from './probe.ts';
import defer * as searching from './search.ts';

type Eval = (code: string, context: object, filename: string, done: Evaluated) => void;
type Writer = ((value: unknown) => string) & { options?: InspectOptions };

export const kStandalone = Symbol('standalone');

export interface ReplOptions extends Partial<InterfaceOptions> {
  stream?: InterfaceOptions['input'] & Output & { stdin?: InterfaceOptions['input']; stdout?: Output };
  socket?: ReplOptions['stream'];
  eval?: Eval;
  writer?: Writer;
  useColors?: boolean;
  useGlobal?: boolean;
  ignoreUndefined?: boolean;
  replMode?: symbol;
  breakEvalOnSigint?: boolean;
  preview?: boolean;
  handleError?: (error: unknown) => 'print' | 'ignore' | 'unhandled';
  [kStandalone]?: boolean;
}

const CONTINUATION_PROMPT = '| ';

const conflictingEval = defineError(
  TypeError,
  'ERR_INVALID_REPL_EVAL_CONFIG',
  'Cannot specify both "breakEvalOnSigint" and "eval" for REPL',
);
const forbiddenListener = defineError(
  TypeError,
  'ERR_INVALID_REPL_INPUT',
  'Listeners for `uncaughtException` cannot be used in the REPL',
);

export const writer: Writer & { options: InspectOptions } = Object.assign(
  (value: unknown) => inspect(value, writer.options),
  {
    options: { ...inspect.defaultOptions, showProxy: true },
  },
);

/** The REPL whose input is running, also after any number of callbacks. */
const running = new AsyncLocalStorage<REPLServer>();
let standalone: REPLServer | undefined;
let evaluations = 0;
let isCatching = false;

function catchErrorsOfInput(): void {
  if (isCatching) return;
  isCatching = true;
  addUncaughtExceptionCaptureCallback((error) => {
    const server = running.getStore() ?? standalone;
    server?._handleError(error);
    return server !== undefined;
  });
  process.on('newListener', (event: string) => {
    if (event === 'uncaughtException' && (running.getStore() ?? standalone) !== standalone) throw forbiddenListener();
  });
}

function toOptions([first, stream, evalFunction, useGlobal, ignoreUndefined, replMode]: unknown[]): ReplOptions {
  const positional = { prompt: first, stream, eval: evalFunction, useGlobal, ignoreUndefined, replMode };
  const options = { ...(typeof first === 'object' && first !== null ? first : positional) } as ReplOptions;
  if (options.breakEvalOnSigint && options.eval) throw conflictingEval();
  const both = options.stream ?? options.socket ?? (process as unknown as NonNullable<ReplOptions['stream']>);
  const [input, output] = [options.input ?? both.stdin ?? both, options.output ?? both.stdout ?? both];
  return {
    ...options,
    input,
    output,
    terminal: Boolean(options.terminal ?? output.isTTY),
    prompt: options.prompt ?? '> ',
  };
}

export class REPLServer extends Interface {
  declare output: Output;
  readonly commands: Record<string, Command | undefined> = Object.create(null);
  readonly useGlobal: boolean;
  readonly breakEvalOnSigint: boolean;
  useColors: boolean;
  ignoreUndefined: boolean;
  replMode: symbol;
  eval: Eval;
  writer: Writer;
  context!: object;
  lines: string[] = [];
  editorMode = false;
  last: unknown;
  lastError: unknown;
  underscoreAssigned = false;
  underscoreErrAssigned = false;
  declare _initialPrompt: string;
  readonly #handleError: ReplOptions['handleError'];
  readonly #showsPreviews: boolean;
  #buffered = '';
  #latestInput = '';
  #probe: probing.Probe | undefined;
  #search: searching.HistorySearch | undefined;
  #erasePreview: (() => void) | undefined;
  #wasInterrupted = false;
  /** While input awaits: what was typed meanwhile, and how to stop waiting. */
  #held: { steps: (() => void)[]; interrupt(): void } | undefined;

  constructor(...parts: unknown[]) {
    const options = toOptions(parts);
    super({
      ...options,
      completer: options.completer ?? ((line: string, done: Evaluated) => this.completeOwn(line, done)),
    });
    this.useGlobal = Boolean(options.useGlobal);
    this.breakEvalOnSigint = Boolean(options.breakEvalOnSigint);
    this.useColors = Boolean(options.useColors ?? (this.terminal && wantsColor(this.output)));
    this.ignoreUndefined = Boolean(options.ignoreUndefined);
    this.replMode = options.replMode ?? REPL_MODE_SLOPPY;
    this.eval = options.eval ?? ((...request) => evaluate(this, ...request));
    this.writer = options.writer ?? writer;
    this.#handleError = options.handleError;
    this.#showsPreviews = this.terminal && (options.preview ?? !options.eval) && process.env.TERM !== 'dumb';
    if (this.writer === writer) writer.options.colors = this.useColors;
    if (options[kStandalone]) standalone = this;
    catchErrorsOfInput();
    this.resetContext();
    defineCommands(this);
    this.on('line', (line: string | null) => this.#whenFree(() => this.#onLine(line ?? '')));
    this.on('SIGINT', () => this.#onInterrupt());
    this.on('SIGCONT', () => this.displayPrompt(true));
    this.on('close', () => {
      this.#probe?.close();
      this.#probe = undefined;
      this.emit('exit');
    });
    this.displayPrompt();
  }

  /** The history is written before a line is evaluated, so no write is ever under way. */
  get historyManager(): object {
    return { history: this.history, index: this.historyIndex, size: this.historySize, isFlushing: false };
  }

  get inputStream(): object {
    return this.input;
  }

  get outputStream(): object {
    return this.output;
  }

  get probe(): probing.Probe {
    return (this.#probe ??= new probing.Probe(
      this.useGlobal ? globalThis : (vm.runInContext('this', this.context) as object),
    ));
  }

  hold(interrupt: () => void): void {
    this.#held = { steps: [], interrupt };
  }

  release(report: () => void): void {
    const steps = this.#held?.steps ?? [];
    this.#held = undefined;
    report();
    for (const step of steps) this.#whenFree(step);
  }

  #whenFree(step: () => void): void {
    if (this.#held === undefined) step();
    else this.#held.steps.push(step);
  }

  #onLine(line: string): void {
    this.#wasInterrupted = false;
    if (this.editorMode) {
      this.#buffered += `${line}\n`;
      if (this._sawKeyPress) this._insertString(/^\s*/.exec(line)![0]);
      return;
    }
    const [, keyword, argument] = /^\s*\.([^\s.\d]\S*)\s*(.*?)\s*$/.exec(line) ?? [];
    const command = this.commands[keyword];
    if (command !== undefined) return command.action.call(this, argument);
    if (keyword === undefined || this.#buffered !== '') return this.submit(line);
    this.output.write('Invalid REPL keyword\n');
    this.displayPrompt();
  }

  /** Evaluates a line, with those before it that were not complete. */
  submit(line: string): void {
    const code = (this.#latestInput = `${this.#buffered}${line}\n`);
    const done = (...outcome: Parameters<Evaluated>) => {
      const [error, result] = outcome;
      if (error && this.#buffered === '' && /^\s*npm /.test(line) && !(error instanceof Recoverable)) {
        this.output.write(
          'npm should be run outside of the Node.js REPL, in your normal shell.\n(Press Ctrl+D to exit.)\n',
        );
      } else if (error instanceof Recoverable) {
        this.#buffered = code;
      } else if (error) {
        return this._handleError(error);
      } else {
        this.clearBufferedCommand();
        if (code.trim() !== '') this.lines.push(code.slice(0, -1));
        if (outcome.length === 2 && !(this.ignoreUndefined && result === undefined)) {
          if (!this.underscoreAssigned) this.last = result;
          this.output.write(`${this.writer(result)}\n`);
        }
      }
      this.displayPrompt();
    };
    running.run(this, () => {
      try {
        this.eval(code, this.context, `REPL${++evaluations}`, done);
      } catch (error) {
        this._handleError(error);
      }
    });
  }

  _handleError(error: unknown): void {
    const verdict = this.#handleError?.(error);
    if (verdict === 'unhandled')
      return running.exit(() => nextTick(() => process.emit('uncaughtException', error) || Promise.reject(error)));
    const isHeard = this === standalone && process.listenerCount('uncaughtException') > 0;
    if (!this.underscoreErrAssigned) this.lastError = error;
    if (isHeard) process.emit('uncaughtException', error);
    else if (verdict !== 'ignore') this.output.write(describeThrown(error, this.#latestInput, this.writer));
    this.clearBufferedCommand();
    this.displayPrompt();
  }

  #onInterrupt(): void {
    if (this.#held !== undefined) return this.#held.interrupt();
    const wasEmpty = this.line === '' && this.#buffered === '' && !this.editorMode;
    this.clearLine();
    this.editorMode = false;
    if (wasEmpty && this.#wasInterrupted) return this.close();
    if (wasEmpty) this.output.write('(To exit, press Ctrl+C again or Ctrl+D or type .exit)\n');
    this.#wasInterrupted = wasEmpty;
    this.clearBufferedCommand();
    this.displayPrompt();
  }

  override _ttyWrite(text: unknown, key: Key = {}): void {
    if (this.#held !== undefined && !(key.ctrl && key.name === 'c'))
      return this.#whenFree(() => this._ttyWrite(text, key));
    this.#erasePreview?.();
    this.#erasePreview = undefined;
    if (key.ctrl && (key.name === 'r' || key.name === 's')) this.#search ??= new searching.HistorySearch(this);
    if (this.#search?.takeKey(text, key)) return;
    this.#search = undefined;
    if (key.ctrl && key.name === 'd' && this.editorMode) {
      const { line } = this;
      this.editorMode = false;
      this.clearLine();
      return this.submit(line);
    }
    if (key.ctrl && key.name === 'd' && this.line === '') this.clearLine();
    if (this.editorMode && (key.name === 'up' || key.name === 'down')) return showLine(this, this.line, this.cursor);
    super._ttyWrite(text, key);
    const isPlainInput = this.#buffered === '' && !this.editorMode && !this.closed && this.isCompletionEnabled;
    if (this.#showsPreviews && isPlainInput && this.#held === undefined)
      this.#erasePreview = previews.showPreview(this);
  }

  /** Input of several lines is one entry, which grows with each. */
  override _addHistory(): string {
    const { line } = this;
    if (this.#buffered === '') return super._addHistory();
    if (`${this.history[0]}\n` === this.#buffered) this.history.shift();
    this.line = this.#buffered + line;
    super._addHistory();
    return (this.line = line);
  }

  override close(): void {
    this.#whenFree(() => nextTick(() => super.close()));
  }

  override setPrompt(prompt: string): void {
    this._initialPrompt = prompt;
    super.setPrompt(prompt);
  }

  displayPrompt(preserveCursor?: boolean): void {
    if (this.closed) return;
    super.setPrompt(this.editorMode ? '' : this.#buffered === '' ? this._initialPrompt : CONTINUATION_PROMPT);
    this.prompt(preserveCursor);
  }

  clearBufferedCommand(): void {
    this.#buffered = '';
  }

  createContext(): object {
    return createContext(this);
  }

  resetContext(): void {
    this.#probe?.close();
    this.#probe = undefined;
    this.context = this.createContext();
    this.lines = [];
    exposeLatest(this);
    this.emit('reset', this.context);
  }

  private completeOwn(line: string, done: Evaluated): void {
    (this.editorMode ? this.completeOnEditorMode(done) : done)(null, completion.complete(this, line));
  }

  complete(line: string, done: Evaluated): void {
    if (this.completer!.length === 2) this.completer!(line, done);
    else done(null, this.completer!(line));
  }

  /** In the editor a tab adds what the candidates share, and lists nothing. */
  completeOnEditorMode(done: Evaluated): Evaluated {
    return (error, result) => {
      if (error) return done(error);
      const [candidates, stem = ''] = result as completing.Completions;
      done(null, [stem === '' ? [] : [completing.commonStart(candidates)], stem]);
    };
  }

  defineCommand(keyword: string, command: Command | Command['action']): void {
    if (typeof command !== 'function') validateFunction(command.action, 'cmd.action');
    this.commands[keyword] = typeof command === 'function' ? { action: command } : command;
  }

  setupHistory(
    given: string | histories.HistoryOptions = {},
    onLoaded?: histories.HistoryOptions['onHistoryFileLoaded'],
  ): void {
    histories.setUpHistory(this, {
      onHistoryFileLoaded: onLoaded,
      ...(typeof given === 'string' ? { filePath: given } : given),
    });
  }
}
