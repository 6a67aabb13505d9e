// Times one case on whichever runtime runs this: `measure.cjs FEATURE CASE SIZE`.
// A case takes a size and returns the operation to repeat, whose result shows that the work was done.
const WARM_UP = 100;
const MEASURED = 250;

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

async function main([feature, name, size]) {
  const operation = await require(`./features/${feature}.cjs`).cases[name](Number(size));
  const first = operation();
  const result = await first;
  await repeat(operation, first instanceof Promise, WARM_UP);
  const microseconds = await repeat(operation, first instanceof Promise, MEASURED);
  process.stdout.write(`\n${JSON.stringify({ microseconds, result })}\n`, () => process.exit());
}

main(process.argv.slice(2));
