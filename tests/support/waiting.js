const { setTimeout: sleep } = require('node:timers/promises');

/** Gives the first truthy result of `condition`. */
async function until(condition, describe = () => `${condition}`) {
  for (const deadline = Date.now() + 30_000; Date.now() < deadline; await sleep(5)) {
    const found = await condition();
    if (found) return found;
  }
  throw new Error(`gave up waiting for ${describe()}`);
}

module.exports = { until };
