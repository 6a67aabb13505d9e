// Times one case on whichever runtime runs this: `measure.cjs FEATURE CASE [SIZE [SCALE]]`. SCALE lengthens the run,
// for a profiler. A case takes a size and returns the operation to repeat, whose result shows that the work was done.
const fs = require('node:fs');

const SLICE_MS = 10;
const LONGEST_WARM_UP_MS = 500;
const STEADY_BYTES = 1 << 20;
const WINDOW_MS = 8;
const WINDOWS = 7;

let stage = 0;
/** Whether the case needs no turn of the loop, and so no second core. */
let isAlone = true;

/** See turns.js. The wait blocks, so that no runtime takes it for idle time. */
function awaitTurn() {
  if (!process.env.BENCH_TAKES_TURNS) return;
  fs.writeSync(2, `\0${JSON.stringify({ stage, isAlone })}\0`);
  if (fs.readSync(0, Buffer.alloc(1)) === 0) process.exit(1);
}

/** Microseconds an operation. Some clean-up waits for a turn of the loop, which a real program would give it. */
async function repeat(operation, isAsync, milliseconds, slices) {
  await new Promise(setImmediate);
  const start = performance.now();
  let count = 0;
  for (let slice = 1; slice <= slices; slice++) {
    if (slice > 1) await new Promise(setImmediate);
    for (let batch = 1, first = count; performance.now() - start < milliseconds * slice;) {
      if (isAsync) for (let left = batch; left > 0; left--) await operation();
      else for (let left = batch; left > 0; left--) globalThis.kept = operation();
      count += batch;
      batch = Math.ceil((count - first) / 8);
    }
  }
  return ((performance.now() - start) * 1000) / count;
}

/**
 * Goes on until, for three slices, the optimiser has had no success and the process has not grown. What fresh memory
 * costs depends on who had it last: in a virtual machine, from a tenth of a millisecond for 2 MB to five.
 */
async function warmUp(run, shortest) {
  let [best, largest] = [Infinity, 0];
  for (let flat = 0, spent = 0; spent < (flat < 3 ? LONGEST_WARM_UP_MS : shortest);) {
    const time = await run(SLICE_MS);
    const size = process.memoryUsage.rss();
    spent += Math.max(SLICE_MS, time / 1000);
    flat = time < best * 0.95 || size > largest + STEADY_BYTES ? 0 : flat + 1;
    [best, largest] = [Math.min(best, time), Math.max(largest, size)];
  }
}

async function begin(prepare, size) {
  const operation = await prepare(size);
  const first = operation();
  await first;
  const turn = setImmediate(() => (isAlone = false));
  await operation();
  clearImmediate(turn);
  return { size, operation, isAsync: first instanceof Promise, slices: prepare.slices ?? 1 };
}

async function measure({ size, operation, isAsync, slices }, shortestWarmUp, scale) {
  const run = (milliseconds, count = 1) => {
    awaitTurn();
    return repeat(operation, isAsync, milliseconds, count);
  };
  await warmUp(run, shortestWarmUp);
  stage++;
  const times = [];
  while (times.length < WINDOWS) times.push(await run(WINDOW_MS * scale, slices));
  stage++;
  awaitTurn();
  return { size, microseconds: times.sort((one, other) => one - other)[WINDOWS >> 1], result: await operation() };
}

async function main([feature, name, onlySize, scale = 1]) {
  const { cases, sizes, firstWarmUp = 0 } = require(`./features/${feature}.cjs`);
  // V8 favours a closure that is the only one of its function, so every size has its own before any is timed.
  const begun = [];
  for (const size of onlySize ? [Number(onlySize)] : (cases[name].sizes ?? sizes))
    begun.push(await begin(cases[name], size));
  const timings = [];
  for (const each of begun) timings.push(await measure(each, timings.length === 0 ? firstWarmUp : 0, Number(scale)));
  process.stdout.write(`\n${JSON.stringify(timings)}\n`, () => process.exit());
}

main(process.argv.slice(2));
