// Each case of features/, at steady state, in a process of its own.
const fs = require('node:fs');
const path = require('node:path');
const { takeTurns } = require('../turns.js');

function sampleOf(name, line) {
  // A runtime that loses a callback ends early, with no error.
  if (!line?.startsWith('[{"size"')) return undefined;
  const timings = JSON.parse(line);
  return {
    result: JSON.stringify(timings.map(({ result }) => result)),
    rows: timings.map(({ size, microseconds }) => ({ name, unit: 'µs', size, figure: microseconds })),
  };
}

function job(feature, name, ...sizes) {
  const { isApartFromReader } = require(`../features/${feature}.cjs`).cases[name];
  return {
    name: `${feature} ${name}`,
    ofSize: (size) => job(feature, name, String(size)),
    async sampleTogether(runtimes) {
      const lines = await takeTurns(runtimes, ['measure.cjs', feature, name, ...sizes], isApartFromReader);
      return lines.map((line) => sampleOf(this.name, line));
    },
  };
}

module.exports = fs
  .globSync('*.cjs', { cwd: `${__dirname}/../features` })
  .sort()
  .flatMap((file) => Object.keys(require(`../features/${file}`).cases).map((name) => job(path.parse(file).name, name)));
