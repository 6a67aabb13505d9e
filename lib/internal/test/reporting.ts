// Connects a session to the reporters and destinations of the command line.

import defer * as fs from '../../node/fs.ts';
import { invalidArgType, invalidArgValue } from '../errors/common.ts';
import { loadInternal } from '../bootstrap/loader.ts';
import { nextTick } from '../loop/ticks.ts';
import { getOption } from '../options.ts';
import { process } from '../process/process.ts';
import defer * as streams from '../../node/stream.ts';
import type { Formatter } from './events.ts';
import defer * as loading from './load.ts';
import type { Listener, Session } from './session.ts';
import defer * as eventStreams from './stream.ts';

const BUILT_IN = ['spec', 'tap', 'dot', 'junit', 'lcov'];

export interface Attachment {
  /** Tests may start. */
  ready: Promise<unknown>;
  /** The report has reached its destinations. */
  written: Promise<unknown>;
}

export function createFormatter(name: string): Formatter {
  return (loadInternal(`internal/test/reporters/${name}`).createFormatter as () => Formatter)();
}

function openDestination(name: string): (text: string) => unknown {
  if (name === 'stdout' || name === 'stderr') return (text) => process[name].write(text);
  const fd = fs.default.openSync(name, 'w');
  return (text) => fs.default.writeFileSync(fd, text);
}

/** Tests that end without waiting for anything share one write. */
function inBatches(format: Formatter, write: (text: string) => unknown): Listener {
  let pending = '';
  const flush = () => {
    if (pending !== '') write(pending);
    pending = '';
  };
  process.once('exit', flush);
  let isFirst = true;
  return (event) => {
    const text = format(event);
    if (pending === '' && text !== '') nextTick(flush);
    pending += text;
    // A header comes before anything that a test prints.
    if (isFirst || event === undefined) flush();
    isFirst = false;
  };
}

async function loadReporter(name: string, cwd: string): Promise<object> {
  const exports = await loading.importFrom(name, cwd);
  const reporter = ('default' in exports ? exports.default : exports) as (new () => object) | undefined;
  if (!reporter) throw invalidArgType('Reporter', ['function', 'stream'], reporter);
  // A generator has a prototype too, but that has no constructor of its own.
  return reporter.prototype && Object.hasOwn(reporter.prototype, 'constructor') ? new reporter() : reporter;
}

export function attachReporters(session: Session): Attachment {
  const names = getOption('--test-reporter').length > 0 ? getOption('--test-reporter') : ['spec'];
  const given = getOption('--test-reporter-destination');
  const destinations = given.length === 0 && names.length === 1 ? ['stdout'] : given;
  if (destinations.length !== names.length) {
    throw invalidArgValue(
      '--test-reporter',
      getOption('--test-reporter'),
      "must match the number of specified '--test-reporter-destination'",
    );
  }
  const loaded: Promise<unknown>[] = [];
  const written: Promise<unknown>[] = [];
  for (const [index, name] of names.entries()) {
    const write = openDestination(destinations[index]);
    if (BUILT_IN.includes(name)) {
      session.listeners.push(inBatches(createFormatter(name), write));
      continue;
    }
    const events = new eventStreams.TestsStream(session);
    const reporter = loadReporter(name, session.settings.cwd);
    loaded.push(reporter);
    written.push(reporter.then((transform) => copy(streams.default.compose(events, transform), write)).catch(abandon));
  }
  return { ready: Promise.all(loaded).catch(() => new Promise(() => {})), written: Promise.all(written) };
}

async function copy(source: unknown, write: (text: string) => unknown): Promise<void> {
  for await (const text of source as AsyncIterable<string>) write(text);
}

/** Without its reporter a run has no result. */
function abandon(error: unknown): void {
  process.removeAllListeners('uncaughtException');
  nextTick(() => {
    throw error;
  });
}
