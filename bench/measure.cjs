// Times one case on whichever runtime runs this: `measure.cjs FEATURE CASE [SIZE [SCALE]]`. SCALE lengthens the run,
// for a profiler. A case takes a size and returns the operation to repeat, whose result shows that the work was done.
const FIRST_WARM_UP_MS = 80;
/** For the second size, when the code is already hot. */
const WARM_UP_MS = 40;
const WINDOW_MS = 12;
const WINDOWS = 5;

/** Microseconds an operation. */
async function repeat(operation, isAsync, milliseconds) {
  const start = performance.now();
  let count = 0;
  for (let batch = 1; performance.now() - start < milliseconds; batch = Math.ceil(count / 8)) {
    if (isAsync) for (let left = batch; left > 0; left--) await operation();
    else for (let left = batch; left > 0; left--) globalThis.kept = operation();
    count += batch;
  }
  return ((performance.now() - start) * 1000) / count;
}

async function measure(prepare, size, warmUp, scale) {
  const operation = await prepare(size);
  const first = operation();
  const isAsync = first instanceof Promise;
  await first;
  await repeat(operation, isAsync, warmUp * scale);
  const times = [];
  while (times.length < WINDOWS) {
    // Some clean-up waits for a turn of the loop, which a real program would give it.
    await new Promise(setImmediate);
    times.push(await repeat(operation, isAsync, WINDOW_MS * scale));
  }
  return { size, microseconds: times.sort((one, other) => one - other)[WINDOWS >> 1], result: await operation() };
}

async function main([feature, name, onlySize, scale = 1]) {
  const { cases, sizes, firstWarmUp = FIRST_WARM_UP_MS } = require(`./features/${feature}.cjs`);
  const timings = [];
  for (const size of onlySize ? [Number(onlySize)] : (cases[name].sizes ?? sizes)) {
    timings.push(await measure(cases[name], size, timings.length === 0 ? firstWarmUp : WARM_UP_MS, Number(scale)));
  }
  process.stdout.write(`\n${JSON.stringify(timings)}\n`, () => process.exit());
}

main(process.argv.slice(2));
