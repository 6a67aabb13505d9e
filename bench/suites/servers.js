// A node:http server on the first core, under wrk on the second, with more and more connections.
const { execFileSync, spawn } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const { median } = require('../report.js');

/** Longer for more connections, so that opening them is a small part of the run. */
const LOADS = [
  { connections: 100, seconds: 2 },
  { connections: 1000, seconds: 2 },
  { connections: 10_000, seconds: 4 },
];
const WARM_UP = { connections: 100, seconds: 1 };
const ROUNDS = 3;
const FOLDER = `${__dirname}/../servers`;
const SCRIPT = `${FOLDER}/hello.cjs`;
const FLOORS = `${__dirname}/../floors`;

/** Of all its threads, in microseconds. */
function cpuTime(pid) {
  const ofThread = (id) => Number.parseInt(fs.readFileSync(`/proc/${pid}/task/${id}/schedstat`, 'utf8')) / 1000;
  return fs.readdirSync(`/proc/${pid}/task`).reduce((sum, id) => sum + ofThread(id), 0);
}

/** A server that is still closing its connections would share its core with the next one's load. */
function waitForRest(pid) {
  const [pauseMs, mostBusyMicroseconds] = [50, 2000];
  for (let triesLeft = 100; triesLeft > 0; triesLeft--) {
    const before = cpuTime(pid);
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, pauseMs);
    if (cpuTime(pid) - before < mostBusyMicroseconds) return;
  }
}

function load(pid, url, { connections, seconds }) {
  const wrk = ['wrk', '-t1', `-c${connections}`, `-d${seconds}s`, '--timeout', '10s', '-s', `${FOLDER}/summary.lua`];
  const before = cpuTime(pid);
  const report = execFileSync('taskset', ['-c', '1', ...wrk, url], { encoding: 'utf8' });
  const spent = cpuTime(pid) - before;
  waitForRest(pid);
  const { requests, duration, p99, errors } = JSON.parse(report.trim().split('\n').at(-1));
  if (errors > 0 || requests === 0) throw new Error(`${errors} errors and ${requests} answers from ${url}`);
  return { rate: (requests * 1e6) / duration, cpu: spent / requests, p99: p99 / 1000 };
}

/**
 * The kernel's own work for a request doubles by 10,000 connections, as they leave the caches. So the size of the job
 * is what it costs the floor, a server with no JavaScript. A request also waits behind one on each other connection.
 */
function rowsOf(name, levels, floor) {
  return [
    ({ rate }) => ({ name: `${name} rate`, unit: '/s', figure: rate, higherIsBetter: true }),
    ({ cpu }, size) => ({ name: `${name} cpu`, unit: 'µs', figure: cpu, size }),
    ({ p99, tag }, size) => ({ name: `${name} p99`, unit: 'ms', figure: p99, size: size * tag }),
  ].flatMap((row) => levels.map((level, index) => ({ ...row(level, floor[index].cpu), tag: level.tag })));
}

class Server {
  /** The rounds of each load. */
  #runs = LOADS.map(() => []);
  #child;
  #exit;
  #url;

  constructor(command, env) {
    this.#child = spawn('taskset', ['-c', '0', ...command], { env, stdio: ['ignore', 'pipe', 'inherit'] });
    this.#exit = once(this.#child, 'exit');
  }

  async warmUp() {
    const [port] = await Promise.race([once(this.#child.stdout, 'data'), this.#exit]);
    if (Buffer.isBuffer(port)) this.#url = `http://127.0.0.1:${Number(port)}/users/42`;
    this.#load(WARM_UP);
  }

  /** After a failure it is left alone. */
  #load(level) {
    try {
      return this.#url && load(this.#child.pid, this.#url, level);
    } catch (error) {
      console.error(error.message);
      this.#url = undefined;
    }
  }

  time(index) {
    this.#runs[index].push(this.#load(LOADS[index]));
  }

  /** The medians for each load, and an answer. `undefined` after a failure. */
  async outcome() {
    if (!this.#url) return undefined;
    const levels = this.#runs.map((runs, index) => ({
      ...Object.fromEntries(Object.keys(runs[0]).map((key) => [key, median(runs.map((run) => run[key]))])),
      tag: LOADS[index].connections,
    }));
    return { levels, result: await (await fetch(this.#url)).text() };
  }

  stop() {
    this.#child.kill('SIGKILL');
    return this.#exit;
  }
}

function startFloor() {
  execFileSync('cargo', ['build', '--quiet', '--release', '--target-dir', 'target'], { cwd: FLOORS });
  return new Server([`${FLOORS}/target/release/floors`, 'server-hello'], { PATH: process.env.PATH });
}

async function sampleTogether(runtimes) {
  const servers = [];
  try {
    // The floor comes last, next to this runtime, because the machine's speed drifts.
    const starters = runtimes.map((runtime) => () => new Server([...runtime.command, SCRIPT], runtime.env));
    for (const start of [...starters, startFloor]) {
      servers.push(start());
      await servers.at(-1).warmUp();
    }
    for (let round = 0; round < ROUNDS; round++) {
      for (const index of LOADS.keys()) for (const server of servers) server.time(index);
    }
    const outcomes = await Promise.all(servers.map((server) => server.outcome()));
    const floor = outcomes.pop()?.levels;
    if (!floor) return runtimes.map(() => undefined);
    console.log(`${this.name} floor: ${floor.map(({ cpu, tag }) => `${cpu.toFixed(1)} µs at ${tag}`).join(', ')}`);
    return outcomes.map((it) => it && { result: it.result, rows: rowsOf(this.name, it.levels, floor) });
  } finally {
    await Promise.all(servers.map((server) => server.stop()));
  }
}

module.exports = [{ name: 'server', isLong: true, sampleTogether }];
