const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const { test } = require('node:test');
const { Report } = require('../../bench/report.js');
const { scratch } = require('../support/scratch.js');

/** The lines printed for a small and a large job, and whether the run passes. */
function reportOn(t, small, large) {
  const { mock } = t.mock.method(console, 'log', () => {});
  const report = new Report(['node', 'ours']);
  report.add([small, large].map((figures, index) => ({ name: 'job', unit: 'µs', size: 10 ** index, figures })));
  const lines = mock.calls.slice(1).map((call) => call.arguments[0].replace(/.*\d */, ''));
  const passes = report.finish();
  mock.restore();
  return [...lines, passes];
}

test('the report flags what is slow, what grows and what failed', (t) => {
  assert.deepEqual(reportOn(t, { node: 2, ours: 1 }, { node: 20, ours: 10 }), ['', '', true]);
  assert.deepEqual(reportOn(t, { node: 1, ours: 2 }, { node: 20, ours: 10 }), ['SLOWER THAN NODE', '', false]);
  assert.deepEqual(reportOn(t, { node: 2, ours: 1 }, { node: 200, ours: 100 }), [
    '',
    'GROWS FASTER THAN ITS JOB',
    false,
  ]);
  assert.equal(reportOn(t, { node: 2, ours: 'differs' }, { node: 20, ours: 10 }).at(-1), false);
});

test('the chart has a bar for each figure, and keeps its labels as text', (t) => {
  const figures = JSON.stringify({ one: { node: 6, bun: 3, ours: 2 }, other: { node: 1 } });
  const file = scratch(t, { 'figures.json': `\ufeff${figures}\r\n` })('figures.json');
  const chart = execFileSync(process.execPath, [`${__dirname}/../../bench/chart.js`, file, 'one=a <b>'], {
    encoding: 'utf8',
  });
  assert.deepEqual(chart.match(/(?<=>)\d\.\d\d(?=<)/g), ['3.00', '2.00', '1.00']);
  assert.match(chart, />a &#60;b&#62;</);
});

test('each sample of a profile goes to its owner', () => {
  const sample = (thread, ...frames) => ` 7/${thread} \n${frames.map((frame) => `\t   7f00 ${frame}\n`).join('')}`;
  const builtin = 'Builtins_LoadIC (/lib/libnode.so.147)';
  const input = [
    sample(7, 'vfs_read ([kernel.kallsyms])', `rondo_reactor::read (${process.execPath})`),
    sample(7, `rondo_reactor::read (${process.execPath})`),
    sample(7, builtin, "JS:*'emit node:internal/events/emitter:1:1 (/tmp/perf-7.map)"),
    sample(7, builtin, "JS:*'main /app/main.js:1:1 (/tmp/perf-7.map)"),
    sample(8, `zlib_rs::deflate (${process.execPath})`),
  ].join('\n');
  const table = execFileSync(process.execPath, [`${__dirname}/../../bench/shares.js`], { input, encoding: 'utf8' });
  assert.equal(
    table
      .match(/\d+(?= +│)/g)
      .slice(-10)
      .join(),
    '20,0,20,20,40,25,0,25,0,50',
  );
});
