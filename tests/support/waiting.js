const { readFileSync } = require('node:fs');
const { setTimeout: sleep } = require('node:timers/promises');

/** Gives the first truthy result of `condition`. */
async function until(condition, describe = () => `${condition}`) {
  for (const deadline = Date.now() + 30_000; Date.now() < deadline; await sleep(5)) {
    const found = await condition();
    if (found) return found;
  }
  throw new Error(`gave up waiting for ${describe()}`);
}

/** Stops a child. The signal alone is not enough: a child that has yet to notice it still collects events. */
async function suspend(child) {
  child.kill('SIGSTOP');
  await until(() => /^State:\tT/m.test(readFileSync(`/proc/${child.pid}/status`, 'utf8')));
}

module.exports = { suspend, until };
