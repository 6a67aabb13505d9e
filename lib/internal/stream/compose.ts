import { invalidArgValue, missingArgs } from '../errors/common.ts';
import { ignore } from '../values.ts';
import { destroy } from './abort.ts';
import { Bridge, modesOf } from './bridge.ts';
import { toDuplex } from './duplex-from.ts';
import type { Duplex } from './duplex.ts';
import { finished } from './finished.ts';
import { runPipeline } from './pipeline.ts';
import * as probes from './probes.ts';
import type { AnyStream } from './types.ts';
import defer * as web from './web-adapters.ts';

const canRead = (stage: unknown) => probes.isWebReadable(stage) || probes.isWebPair(stage) || probes.isReadable(stage);
const canWrite = (stage: unknown) => probes.isWebWritable(stage) || probes.isWebPair(stage) || probes.isWritable(stage);

function asSink(head: unknown): AnyStream {
  if (probes.isNodeStream(head)) return head;
  return web.writableFromWeb(probes.isWebPair(head) ? head.writable : head, { objectMode: true }).on('error', ignore);
}

function asSource(tail: unknown): AnyStream {
  if (probes.isNodeStream(tail)) return tail;
  return web.readableFromWeb(probes.isWebPair(tail) ? tail.readable : tail, { objectMode: true }).on('error', ignore);
}

/** One Duplex whose input goes to the first stage and whose output is that of the last. */
export function compose(...given: unknown[]): Duplex {
  if (given.length === 0) throw missingArgs('streams');
  if (given.length === 1) return toDuplex(given[0], 'body');
  const last = given.length - 1;
  const stages = given.map((stage, index) => {
    return typeof stage === 'function' && (index === 0 || index === last) ? toDuplex(stage, 'body') : stage;
  });
  for (const [index, stage] of stages.entries()) {
    if (!probes.isNodeStream(stage) && !probes.isWebStream(stage)) continue;
    if (index < last && !canRead(stage)) throw invalidArgValue(`streams[${index}]`, given[index], 'must be readable');
    if (index > 0 && !canWrite(stage)) throw invalidArgValue(`streams[${index}]`, given[index], 'must be writable');
  }

  const head = stages[0];
  const tail = runPipeline(stages, (error) => {
    Bridge.settle(bridge, error);
    if (!sink && !source) bridge.destroy();
  });
  const sink = canWrite(head) ? asSink(head) : undefined;
  const source = canRead(tail) ? asSource(tail) : undefined;
  const bridge = new Bridge(sink, source, modesOf(head, tail), (error) => {
    if (probes.isNodeStream(tail)) destroy(tail, error);
    else if (error) destroy(source ?? sink, error);
  });
  if (sink) finished(probes.isWebPair(tail) ? tail.readable : tail, (error) => error || Bridge.sinkDone(bridge));
  return bridge;
}
