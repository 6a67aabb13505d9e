// Times this runtime beside its peers, and flags each row that is slower than Node or grows faster than its job.
//
//   rondo bench/run.js [--only REGEX] [--against node,bun,deno] [--rounds N] [--json FILE] [--peers NODE_MODULES]
//
// It needs `npm ci` in this folder (or --peers), cargo, cc, openssl, wrk and two cores. It exits with 1 if a row is flagged.
const fs = require('node:fs');
const path = require('node:path');
const { parseArgs } = require('node:util');
const { growsTooFast, median, Report } = require('./report.js');
const { findRuntimes } = require('./runtimes.js');

/** Without so large a lead over Node, it takes so many rounds to tell which is faster. */
const ROUNDS_BY_LEAD = [
  [1.25, 3],
  [1.08, 11],
];

/**
 * A suite lists jobs: `{ name, sample(runtime) }`, or `{ name, sampleTogether(runtimes) }` for a sample of each. A
 * sample is `{ result, rows }`, or `undefined` for a failure, and a row is `{ name, unit, figure }` with perhaps
 * `size`, the amount of work, and `higherIsBetter`.
 */
const suites = ['features', 'programs', 'loading', 'servers'].map((name) => require(`./suites/${name}.js`));

/**
 * Rows with a figure for each runtime. One that failed, or whose result differs from Node's, has the reason instead.
 * The machine's speed changes between rounds, so a figure is Node's median times the median ratio to Node in a round.
 */
function summarise(samples) {
  const ofNode = samples.get('node');
  const [expected] = ofNode;
  const figureOf = (taken, index) => {
    if (taken.includes(undefined)) return 'failed';
    if (expected && taken.some(({ result }) => result !== expected.result)) return 'differs';
    const figures = taken.map(({ rows }) => rows[index].figure);
    const bases = ofNode.map((sample) => sample?.rows[index].figure);
    if (!bases.every(Boolean)) return median(figures);
    return median(bases) * median(figures.map((figure, round) => figure / bases[round]));
  };
  const model = [...samples.values()].flat().find(Boolean);
  return model?.rows.map((row, index) => ({
    ...row,
    figures: Object.fromEntries([...samples].map(([name, taken]) => [name, figureOf(taken, index)])),
  }));
}

async function compare(job, runtimes, rounds) {
  const samples = new Map(runtimes.map(({ name }) => [name, []]));
  const sampleEach = async (chosen) => {
    const together = await job.sampleTogether?.(chosen);
    for (const [index, runtime] of chosen.entries()) {
      samples.get(runtime.name).push(together ? together[index] : await job.sample(runtime));
    }
  };
  for (let round = 0; round < rounds; round++) await sampleEach(runtimes);
  const rivals = runtimes.filter(({ name }) => name === 'node' || name === 'ours');
  const leadOf = ({ figures: { node, ours }, higherIsBetter }) => (higherIsBetter ? ours / node : node / ours);
  for (const [lead, wanted] of job.isLong ? [] : ROUNDS_BY_LEAD) {
    if (!summarise(samples)?.some((row) => leadOf(row) < lead)) break;
    while (samples.get('node').length < wanted) await sampleEach(rivals);
  }
  return summarise(samples) ?? [{ name: job.name, unit: '', figures: { node: 'failed', ours: 'failed' } }];
}

async function main() {
  const { values: options } = parseArgs({
    options: {
      only: { type: 'string', default: '' },
      against: { type: 'string', default: 'node,bun,deno' },
      rounds: { type: 'string', default: '1' },
      json: { type: 'string' },
      peers: { type: 'string', default: path.join(__dirname, 'node_modules') },
    },
  });
  const rounds = Number(options.rounds);
  if (!(Number.isInteger(rounds) && rounds > 0)) throw new Error(`--rounds ${options.rounds} is not a count`);
  const runtimes = findRuntimes(path.resolve(options.peers), options.against.split(','));
  const jobs = suites.flat().filter(({ name }) => new RegExp(options.only).test(name));
  if (jobs.length === 0) throw new Error(`--only ${options.only} matches nothing`);

  const report = new Report(runtimes.map(({ name }) => name));
  for (const job of jobs) {
    const time = (each) => compare(each, runtimes, Math.max(rounds, job.fewestRounds ?? 1));
    const rows = await time(job);
    // Code that V8 optimised for the small size can be poor for the large, so growth is confirmed a size at a time.
    if (job.ofSize && growsTooFast(rows)) {
      for (const [index, { size }] of rows.entries()) [rows[index]] = await time(job.ofSize(size));
    }
    report.add(rows);
    if (options.json) fs.writeFileSync(options.json, `${JSON.stringify(report, null, 1)}\n`);
  }
  console.log(`\nTook ${Math.round(process.uptime())} s.`);
  process.exitCode = report.finish() ? 0 : 1;
}

main();
