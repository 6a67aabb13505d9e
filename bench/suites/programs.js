// Whole programs, from start to exit. Each takes a size and ends with a line that sums up its work.
const fs = require('node:fs');
const path = require('node:path');

const SIZES = [1, 10];

function job(file) {
  return {
    name: `program ${path.parse(file).name}`,
    fewestRounds: 3,
    sample(runtime) {
      const outcomes = SIZES.map((size) => runtime.run([`programs/${file}`, String(size)]));
      if (outcomes.includes(undefined)) return undefined;
      return {
        result: outcomes.map(({ line }) => line).join(),
        rows: SIZES.map((size, index) => ({ name: this.name, unit: 'ms', size, figure: outcomes[index].milliseconds })),
      };
    },
  };
}

module.exports = fs.readdirSync(`${__dirname}/../programs`).sort().map(job);
