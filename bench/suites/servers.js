// A node:http server on the first core, under wrk on the second, with more and more connections.
const { execFileSync, spawn } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');

/** Longer for more connections, so that opening them is a small part of the run. */
const LOADS = [
  { connections: 100, seconds: 2 },
  { connections: 1000, seconds: 2 },
  { connections: 10_000, seconds: 4 },
];
const WARM_UP = { connections: 100, seconds: 1 };
const FOLDER = `${__dirname}/../servers`;

/** Of all its threads, in microseconds. */
function cpuTime(pid) {
  const ofThread = (id) => Number.parseInt(fs.readFileSync(`/proc/${pid}/task/${id}/schedstat`, 'utf8')) / 1000;
  return fs.readdirSync(`/proc/${pid}/task`).reduce((sum, id) => sum + ofThread(id), 0);
}

function load(pid, url, { connections, seconds }) {
  const wrk = ['wrk', '-t1', `-c${connections}`, `-d${seconds}s`, '--timeout', '10s', '-s', `${FOLDER}/summary.lua`];
  const before = cpuTime(pid);
  const report = execFileSync('taskset', ['-c', '1', ...wrk, url], { encoding: 'utf8' });
  const summary = JSON.parse(report.trim().split('\n').at(-1));
  return { ...summary, connections, cpu: cpuTime(pid) - before };
}

/** A request is the same job at any number of connections, but it waits behind one on each of the others. */
const rowsOf = (name, runs) =>
  [
    (run) => ({ name: `${name} rate`, unit: '/s', figure: (run.requests * 1e6) / run.duration, higherIsBetter: true }),
    (run) => ({ name: `${name} cpu`, unit: 'µs', figure: run.cpu / run.requests, size: 1 }),
    (run) => ({ name: `${name} p99`, unit: 'ms', figure: run.p99 / 1000, size: run.connections }),
  ].flatMap((row) => runs.map((run) => ({ ...row(run), tag: run.connections })));

async function sample({ command, env }) {
  const options = { env, stdio: ['ignore', 'pipe', 'inherit'] };
  const server = spawn('taskset', ['-c', '0', ...command, `${FOLDER}/hello.cjs`], options);
  const exit = once(server, 'exit');
  try {
    const [port] = await Promise.race([once(server.stdout, 'data'), exit]);
    if (!Buffer.isBuffer(port)) return undefined;
    const url = `http://127.0.0.1:${Number(port)}/users/42`;
    const [, ...runs] = [WARM_UP, ...LOADS].map((level) => load(server.pid, url, level));
    if (runs.some(({ errors, requests }) => errors > 0 || requests === 0)) return undefined;
    return { result: await (await fetch(url)).text(), rows: rowsOf(this.name, runs) };
  } catch (error) {
    console.error(error.message);
    return undefined;
  } finally {
    server.kill('SIGKILL');
    await exit;
  }
}

module.exports = [{ name: 'server', isLong: true, sample }];
