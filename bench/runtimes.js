const { spawn, spawnSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { scratchFolder } = require('./inputs.cjs');

const PEERS = { node: ['node/bin/node'], bun: ['bun/bin/bun.exe'], deno: ['deno/deno', 'run', '-A'] };

class Runtime {
  constructor(name, command, packages) {
    this.name = name;
    this.command = command;
    this.packages = packages;
    this.env = {
      PATH: process.env.PATH,
      HOME: process.env.HOME,
      TMPDIR: scratchFolder(),
      NODE_ENV: 'production',
      BENCH_PACKAGES: packages,
      DENO_NO_UPDATE_CHECK: '1',
      DO_NOT_TRACK: '1',
    };
  }

  #invocation([script, ...words]) {
    const [program, ...flags] = this.command;
    return [program, [...flags, path.join(__dirname, script), ...words]];
  }

  start(words, env) {
    return spawn(...this.#invocation(words), { env: { ...this.env, ...env } });
  }

  reportFailure(stderr) {
    if (this.name === 'ours' || this.name === 'node') console.error(`${this.name}: ${stderr}`);
  }

  /** Runs a script of this folder to its end. Gives its last line and the wall time, unless it fails or hangs. */
  run(words, env) {
    const options = { env: { ...this.env, ...env }, timeout: 10_000, killSignal: 'SIGKILL', maxBuffer: Infinity };
    const start = performance.now();
    const { status, stdout, stderr } = spawnSync(...this.#invocation(words), options);
    const milliseconds = performance.now() - start;
    if (status !== 0) return void this.reportFailure(stderr);
    return { milliseconds, line: stdout.toString('utf8', stdout.lastIndexOf('\n', -2) + 1).trim() };
  }
}

/** Node, the other peers named, and the runtime that runs this, as `ours`. */
function findRuntimes(packages, names) {
  const peers = [...new Set(['node', ...names])].map((name) => {
    if (!Object.hasOwn(PEERS, name)) throw new Error(`${name} is not one of ${Object.keys(PEERS).join(', ')}`);
    const [file, ...flags] = PEERS[name];
    const program = path.join(packages, file);
    if (!fs.existsSync(program)) throw new Error(`${program} is missing: run npm ci in ${__dirname}`);
    return new Runtime(name, [program, ...flags], packages);
  });
  return [...peers, new Runtime('ours', [process.execPath], packages)];
}

module.exports = { findRuntimes };
