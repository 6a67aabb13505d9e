'use strict';
// The binding sweep: rondo tests/reliability/sweep/run.js [--seed TEXT] [--calls N] [--only REGEX]
const { spawn } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { setTimeout: sleep } = require('node:timers/promises');
const { parseArgs } = require('node:util');

const firstLine = (file) => fs.readFileSync(file, 'utf8').split('\n', 1)[0];

/** Runs one child until it has finished, died or stuck, and gives its last note. */
async function runCaller(scratch, settings, patience) {
  const journal = path.join(scratch, 'journal');
  const cwd = fs.mkdtempSync(path.join(scratch, 'work-'));
  fs.writeFileSync(journal, '{}');
  const script = [path.join(__dirname, 'caller.js'), JSON.stringify({ ...settings, journal })];
  const child = spawn(process.execPath, script, { cwd, env: { HOME: cwd, TMPDIR: cwd } });
  const closed = once(child, 'close');
  let errors = '';
  child.stdout.resume();
  child.stderr.on('data', (chunk) => (errors = (errors + chunk).slice(-20_000)));
  let last = '';
  let changedAt = Date.now();
  while (child.exitCode === null && child.signalCode === null) {
    await sleep(50);
    const line = firstLine(journal);
    if (line !== last) [last, changedAt] = [line, Date.now()];
    if (line.includes('"swept"') || Date.now() - changedAt > patience) child.kill('SIGKILL');
  }
  const [code, signal] = await closed;
  return { ...JSON.parse(firstLine(journal)), ending: child.killed ? 'stuck' : (signal ?? code), errors };
}

/** Gives the number of functions swept, and each call that ended in anything but a result or an error. */
async function sweep({ seed, calls, only = '', patience = 30_000, onFault = () => {} }) {
  const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'sweep-'));
  const faults = [];
  try {
    for (let after; ;) {
      const { swept, ...end } = await runCaller(scratch, { seed, calls, only, after }, patience);
      if (swept === undefined || end.errors.includes('panicked')) onFault(faults[faults.push(end) - 1]);
      if (end.target === undefined) return { swept, faults };
      after = end.target;
    }
  } finally {
    fs.rmSync(scratch, { recursive: true, force: true });
  }
}

async function main() {
  const text = (value) => ({ type: 'string', default: value });
  const options = { seed: text(String(Date.now())), calls: text('1000'), only: text(''), patience: text('30000') };
  const { seed, calls, only, patience } = parseArgs({ options }).values;
  const onFault = ({ errors, ...call }) => console.log(JSON.stringify(call), `\n${errors.slice(-1000)}`);
  const { swept, faults } = await sweep({ seed, calls: Number(calls), only, patience: Number(patience), onFault });
  console.log(`seed ${seed}: ${swept} functions, ${faults.length} faults`);
  process.exitCode = faults.length > 0 ? 1 : 0;
}

if (require.main === module) main();
module.exports = { sweep };
