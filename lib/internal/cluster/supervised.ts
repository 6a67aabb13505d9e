// A worker of `rondo serve`: it reports its state, and drains when asked.

import * as native from 'binding:cluster';
import defer * as http2 from '../http2/draining.ts';
import { tally } from '../http2/tally.ts';
import { setImmediate } from '../loop/immediates.ts';
import { Timeout } from '../loop/timers.ts';
import { process } from '../process/process.ts';
import { type PortUser, closePorts, cluster, portUsers, primary } from './this-worker.ts';

/** Code that fails just after it listens must not take the place of code that works. */
const SETTLING_TIME = 200;
const BEAT_INTERVAL = 100;
/** A report is sent at least this often, and sooner when the number of connections changes. */
const BEATS_PER_REPORT = 10;
/**
 * A busy keep-alive client sends its next request within this time, and the response tells it to
 * close. Closing its connection sooner could cross that request on the wire.
 */
const IDLE_GRACE = 1000;
const IDLE_SWEEP_INTERVAL = 50;
/** How long work that the last requests left behind may take, if the app has no SIGTERM listener. */
const LINGER = 1000;

const requestsServed = () => native.requestsServed() + tally.requestsReceived;
const now = () => process.uptime() * 1000;
const inBackground = (callback: () => void, delay: number, repeats = false) =>
  new Timeout(callback, delay, [], repeats, false);

async function countConnections(): Promise<number> {
  const count = (user: PortUser) =>
    new Promise<number>((resolve) => user.getConnections?.((_, count) => resolve(count ?? 0)) ?? resolve(0));
  return (await Promise.all([...portUsers.values()].map(count))).reduce((sum, count) => sum + count, 0);
}

let loopDelay = 0;

function report(connections: number): void {
  const memory = process.memoryUsage.rss();
  primary.tell({ act: 'status', requests: requestsServed(), connections, memory, loopDelay });
}

export function supervise(blockedThreshold: number): void {
  // Loading the app is no stall, so the watch begins when it listens.
  cluster.once('serving', () => {
    inBackground(() => primary.tell({ act: 'settled' }), SETTLING_TIME);
    if (blockedThreshold > 0) native.watchForBlocking(blockedThreshold, BEAT_INTERVAL);
    let [beats, lastBeat, lastCounts] = [0, now(), ''];
    const beat = async () => {
      native.beat();
      loopDelay = Math.max(loopDelay, now() - lastBeat - BEAT_INTERVAL);
      lastBeat = now();
      const connections = await countConnections();
      const counts = `${connections} ${requestsServed()}`;
      const isDue = beats++ % BEATS_PER_REPORT === 0;
      if (isDue || counts !== lastCounts || connections > 0) report(connections);
      if (isDue) loopDelay = 0;
      lastCounts = counts;
    };
    inBackground(beat, BEAT_INTERVAL, true);
  });
}

export function drain(): void {
  cluster.worker.exitedAfterDisconnect = true;
  native.drainHttp();
  http2.drainSessions(IDLE_GRACE);
  // A connection may be in the middle of its TLS handshake.
  inBackground(() => http2.drainSessions(IDLE_GRACE), IDLE_SWEEP_INTERVAL, true);
  const started = now();
  const sweep = new Timeout(
    async () => {
      if (now() - started < IDLE_GRACE && (await countConnections()) > 0) return;
      sweep.close();
      inBackground(() => native.closeIdleHttp(), IDLE_SWEEP_INTERVAL, true);
      await closePorts();
      report(0);
      setImmediate(finish);
    },
    IDLE_SWEEP_INTERVAL,
    [],
    true,
    true,
  );
}

/** The app's own shutdown runs now that its requests are done. It has until the primary's deadline. */
function finish(): void {
  cluster.worker.process.channel?.unref();
  if (!process.emit('SIGTERM', 'SIGTERM', 15)) inBackground(() => process.exit(), LINGER);
}
