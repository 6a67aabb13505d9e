// The global console. Until a script touches a standard stream, it writes without making that stream.

import { engineExtras } from '../bootstrap/loader.ts';
import { process, thread } from '../process/process.ts';
import '../process/setup.ts';
import * as stdio from '../stdio/streams.ts';
import defer * as colors from '../util/colors.ts';
import { Console, defineHidden, equip } from './console.ts';
import { type Destination, Output, type Sink, type Streams } from './output.ts';

const getterOf = (name: string) => Object.getOwnPropertyDescriptor(process, name)?.get;

class StandardSink {
  readonly fd: 1 | 2;
  readonly #name: 'stdout' | 'stderr';
  readonly #ownGetter: unknown;
  #isReplaced: boolean | undefined;
  stream: Sink | undefined;

  constructor(name: 'stdout' | 'stderr', fd: 1 | 2) {
    this.fd = fd;
    this.#name = name;
    this.#ownGetter = getterOf(name);
  }

  get isBare(): boolean {
    this.#isReplaced ??= thread.id !== 0 || getterOf(this.#name) !== this.#ownGetter;
    return this.stream === undefined && !this.#isReplaced && stdio.isUntouched(this.fd);
  }

  open(): Sink {
    return (this.stream ??= process[this.#name] as Sink);
  }
}

const sinks = { _stdout: new StandardSink('stdout', 1), _stderr: new StandardSink('stderr', 2) };

class StandardOutput extends Output {
  #isColorForced: boolean | undefined;

  protected override wantsColor(destination: Destination): boolean {
    if (!sinks[destination].isBare) return super.wantsColor(destination);
    return (this.#isColorForced ??= process.env.FORCE_COLOR !== undefined && colors.wantsColor(undefined));
  }

  protected override write(destination: Destination, text: string): void {
    const sink = sinks[destination];
    if (sink.isBare) stdio.writeDirect(sink.fd, text);
    else super.write(destination, text);
  }
}

const target: Streams = Object.create({});
for (const [name, sink] of Object.entries(sinks)) {
  const set = (replacement: Sink) => void (sink.stream = replacement);
  Object.defineProperty(target, name, { get: () => sink.open(), set, configurable: true });
}
defineHidden(target, { _ignoreErrors: true });

export const console = Object.assign(equip(target, new StandardOutput(target, {})), { Console });

// These speak only to a debugger.
for (const name of ['profile', 'profileEnd', 'timeStamp', 'context', 'createTask']) {
  Reflect.set(console, name, engineExtras.console[name]);
}
