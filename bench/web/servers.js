const { spawn } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const os = require('node:os');

const folder = fs.mkdtempSync(`${os.tmpdir()}/rondo-bench-`);
fs.mkdirSync(`${folder}/static`);
process.on('exit', () => fs.rmSync(folder, { recursive: true }));

/** Starts a server on the first core. `runtime` is a program and its flags. */
async function start(runtime, script, ...values) {
  const options = { stdio: ['ignore', 'pipe', 'inherit'], env: { ...process.env, NODE_ENV: 'production' } };
  const child = spawn('taskset', ['-c', '0', ...runtime, `${__dirname}/${script}`, ...values, folder], options);
  const [port] = await Promise.race([once(child.stdout, 'data'), once(child, 'exit')]);
  if (!Buffer.isBuffer(port)) throw new Error(`${runtime[0]} ${script} did not start`);
  return { pid: child.pid, url: `http://127.0.0.1:${Number(port)}`, [Symbol.dispose]: () => child.kill() };
}

module.exports = { folder, start };
