// Where one console's text goes, and the state that its methods share.

import { formatList } from '../inspect/format.ts';
import type { InspectOptions } from '../inspect/options.ts';
import defer * as colors from '../util/colors.ts';
import { ignore, isStackOverflow } from '../values.ts';

export interface Sink {
  write(text: string, done?: (error?: Error | null) => void): unknown;
  once(event: string, listener: () => void): unknown;
  removeListener(event: string, listener: () => void): unknown;
  listenerCount(event: string): number;
  isTTY?: boolean;
  _writableState?: { errorEmitted?: boolean };
}

/** Users may replace either stream at any time. */
export interface Streams {
  _stdout: Sink;
  _stderr: Sink;
  _ignoreErrors: boolean;
}

export type Destination = '_stdout' | '_stderr';

export interface OutputOptions {
  colorMode?: boolean | 'auto';
  groupIndentation?: number;
  inspectOptions?: InspectOptions | Map<Sink, InspectOptions>;
}

const IN_COLOR = { colors: true };

export class Output {
  readonly streams: Streams;
  readonly counts = new Map<string, number>();
  readonly timers = new Map<string, number>();
  readonly step: string;
  indentation = '';
  readonly #options: OutputOptions;
  readonly #afterWrite: Record<Destination, (error?: Error | null) => void>;

  constructor(streams: Streams, options: OutputOptions) {
    this.streams = streams;
    this.#options = options;
    this.step = ' '.repeat(options.groupIndentation ?? 2);
    const absorb = (destination: Destination) => (error?: Error | null) => {
      if (!error) return;
      // The stream is about to emit the error, which without a listener would end the process.
      const sink = streams[destination];
      if (!sink._writableState?.errorEmitted && sink.listenerCount('error') === 0) sink.once('error', ignore);
    };
    this.#afterWrite = { _stdout: absorb('_stdout'), _stderr: absorb('_stderr') };
  }

  protected wantsColor(destination: Destination): boolean {
    return colors.wantsColor(this.streams[destination]);
  }

  inspectOptions(destination: Destination): InspectOptions | undefined {
    const { colorMode = 'auto', inspectOptions } = this.#options;
    const isColored = colorMode === 'auto' ? this.wantsColor(destination) : colorMode;
    const own = inspectOptions instanceof Map ? inspectOptions.get(this.streams[destination]) : inspectOptions;
    if (own === undefined) return isColored ? IN_COLOR : undefined;
    return own.colors === undefined ? { ...own, colors: isColored } : own;
  }

  format(destination: Destination, values: unknown[]): string {
    if (values.length === 1 && typeof values[0] === 'string') return values[0];
    return formatList(this.inspectOptions(destination), values);
  }

  writeLine(destination: Destination, text: string): void {
    const { indentation } = this;
    this.write(
      destination,
      indentation === '' ? `${text}\n` : `${indentation}${text.replaceAll('\n', `\n${indentation}`)}\n`,
    );
  }

  protected write(destination: Destination, text: string): void {
    const sink = this.streams[destination];
    if (this.streams._ignoreErrors === false) return void sink.write(text);
    try {
      sink.write(text, this.#afterWrite[destination]);
    } catch (error) {
      if (isStackOverflow(error)) throw error;
    }
  }
}
