// The global console. It takes the standard streams from `process` when it first writes.

import { engineExtras } from '../bootstrap/loader.ts';
import defer * as current from '../process/process.ts';
import { Console, defineHidden, equip } from './console.ts';
import { Output, type Sink, type Streams } from './output.ts';

const target: Streams = Object.create({});

for (const name of ['stdout', 'stderr'] as const) {
  let sink: Sink | undefined;
  Object.defineProperty(target, `_${name}`, {
    get: () => (sink ??= current.process[name] as Sink),
    set: (replacement: Sink) => void (sink = replacement),
    configurable: true,
  });
}
defineHidden(target, { _ignoreErrors: true });

export const console = Object.assign(equip(target, new Output(target, {})), { Console });

// These speak only to a debugger.
for (const name of ['profile', 'profileEnd', 'timeStamp', 'context', 'createTask']) {
  Reflect.set(console, name, engineExtras.console[name]);
}
