'use strict';
// Mixed traffic on loopback, with every response checked.
//   rondo scripts/soak.js [SECONDS]           one process that never restarts; 20 minutes by default
//   rondo scripts/soak.js SECONDS --restarts  `rondo serve`, with reloads and killed workers
const assert = require('node:assert/strict');
const { once } = require('node:events');
const { setTimeout: sleep } = require('node:timers/promises');
const { parseArgs } = require('node:util');
const { fixture, launch, settled, within } = require('../tests/reliability/support.js');
const { makeTraffic } = require('../tests/reliability/traffic.js');

const LANES = 16;
const MOST_GROWTH = 1.05;
/** In a shorter run the heap has not reached its working size, so memory is shown but not judged. */
const SECONDS_TO_JUDGE_MEMORY = 600;
const CUT_OFF = /ECONNRESET|EPIPE|UND_ERR_SOCKET/;

const { values, positionals } = parseArgs({ allowPositionals: true, options: { restarts: { type: 'boolean' } } });
const seconds = Number(positionals[0] ?? 20 * 60);
assert.ok(seconds > 0, 'the duration must be a number of seconds');

const tally = { right: {}, cutOffByKills: 0, reloads: 0, kills: 0 };
const failures = [];
/** Odd while a worker is being killed. */
let killPhase = 0;

async function runLane(traffic, lane, deadline) {
  const kinds = Object.keys(traffic.kinds);
  for (let turn = lane; Date.now() < deadline && failures.length < 20; turn++) {
    const kind = kinds[turn % kinds.length];
    const phase = killPhase;
    try {
      await within(traffic.kinds[kind](`${lane}-${turn}`), 'the exchange');
      tally.right[kind] = (tally.right[kind] ?? 0) + 1;
    } catch (error) {
      const metKill = phase % 2 === 1 || phase !== killPhase;
      if (metKill && CUT_OFF.test((error.cause ?? error).code)) tally.cutOffByKills++;
      else failures.push(`${kind}: ${error.message} ${error.cause ?? ''}`);
    }
  }
}

/**
 * The resident memory that nine samples in ten stay under, in each quarter of the run. A median would not do:
 * now and then V8 gives its young generation back, and takes up to a minute to grow it again.
 */
async function watchMemory(server, deadline) {
  const quarters = [[], [], [], []];
  for (
    let left;
    (left = deadline - Date.now()) > 0 && failures.length < 20;
    await sleep(Math.min(1000, seconds * 25))
  ) {
    quarters[Math.max(0, 3 - Math.floor(left / (seconds * 250)))].push((await server.state()).memory);
  }
  return quarters.map((samples) => samples.sort((a, b) => a - b)[Math.floor(samples.length * 0.9)]);
}

async function disturb(server, deadline) {
  while (Date.now() + 3000 < deadline) {
    server.child.kill('SIGHUP');
    tally.reloads++;
    await sleep(2500);
    const { pid } = await server.state();
    killPhase++;
    process.kill(pid, 'SIGKILL');
    tally.kills++;
    await sleep(500);
    killPhase++;
  }
}

async function drive(server, duration, beside) {
  const traffic = makeTraffic(server);
  const deadline = Date.now() + duration;
  const lanes = Array.from({ length: LANES }, (_, lane) => runLane(traffic, lane, deadline));
  const [outcome] = await Promise.all([beside?.(server, deadline), ...lanes]);
  traffic.close();
  return outcome;
}

async function soakOneProcess(server) {
  async function descriptors() {
    // Connections and aborted uploads are cleared away a moment after their clients have gone.
    await sleep(2000);
    return settled(async () => (await server.state()).descriptors);
  }
  // Some descriptors, such as the one that signals arrive on, are opened by their first use and then kept.
  await drive(server, 2000);
  const before = await descriptors();
  const memory = await drive(server, seconds * 1000, watchMemory);
  const after = await descriptors();
  Object.assign(tally, { descriptors: [before, after], megabytesByQuarter: memory.map((it) => Math.round(it / 1e6)) });
  if (after !== before) failures.push(`descriptors went from ${before} to ${after}`);
  if (seconds >= SECONDS_TO_JUDGE_MEMORY && memory[3] > memory[1] * MOST_GROWTH) failures.push('memory grew');
}

async function main() {
  const server = await launch(values.restarts && { args: ['serve', fixture('server.js'), '--workers', '2'] });
  try {
    await (values.restarts ? drive(server, seconds * 1000, disturb) : soakOneProcess(server));
  } finally {
    if (server.child.kill('SIGKILL')) await once(server.child, 'exit');
    else failures.push('the server died');
  }
  console.log(JSON.stringify({ ...tally, failures }, null, 2));
  process.exit(failures.length > 0 ? 1 : 0);
}

main();
