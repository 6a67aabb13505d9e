// The size is a number of calls. Standard output is a pipe.
const os = require('node:os');
const { createHistogram } = require('node:perf_hooks');
const { times } = require('../inputs.cjs');

/** Waits for the pipe, so that output left in a queue is not counted as written. */
function logged(log) {
  const prepare = (size) => () => {
    for (let index = 0; index < size; index++) log(index);
    return new Promise((resolve) => process.stdout.write('\n', () => resolve(size)));
  };
  return Object.assign(prepare, { isApartFromReader: true });
}

exports.sizes = [10, 1000];
exports.cases = {
  'log-to-pipe': logged((index) => console.log('served %d %s', index, 'item')),
  'log-object-to-pipe': logged((index) => console.log({ index, tags: ['a'] })),
  'write-to-pipe': logged((index) => process.stdout.write(`{"level":30,"index":${index}}\n`)),
  env: times(() => process.env.PATH.length + (process.env.NOT_SET?.length ?? 0)),
  clocks: times(() => Number(performance.now() > 0 && process.hrtime.bigint() > 0n && process.hrtime().length)),
  usage: times(() => Number(process.cpuUsage().user >= 0 && process.memoryUsage().rss > 0 && os.freemem() > 0)),
  marks: times((index) => {
    performance.mark('start');
    const { name } = performance.measure(`step ${index}`, 'start');
    performance.clearMarks();
    performance.clearMeasures();
    return name.length;
  }),
  histogram: (size) => {
    const histogram = createHistogram();
    return times((index) => (histogram.record(index + 1), histogram.min))(size);
  },
};
