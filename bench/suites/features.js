// Each case of features/, at steady state, in a process of its own.
const fs = require('node:fs');
const path = require('node:path');

function job(feature, name) {
  return {
    name: `${feature} ${name}`,
    sample(runtime) {
      const outcome = runtime.run(['measure.cjs', feature, name]);
      // A runtime that loses a callback ends early, with no error.
      if (!outcome?.line.startsWith('[{"size"')) return undefined;
      const timings = JSON.parse(outcome.line);
      return {
        result: JSON.stringify(timings.map(({ result }) => result)),
        rows: timings.map(({ size, microseconds }) => ({ name: this.name, unit: 'µs', size, figure: microseconds })),
      };
    },
  };
}

module.exports = fs
  .globSync('*.cjs', { cwd: `${__dirname}/../features` })
  .sort()
  .flatMap((file) => Object.keys(require(`../features/${file}`).cases).map((name) => job(path.parse(file).name, name)));
