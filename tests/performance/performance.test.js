'use strict';
const assert = require('node:assert');
const { createHistogram, PerformanceObserver, timerify } = require('node:perf_hooks');
const { test } = require('node:test');

test('a measure spans two marks', () => {
  performance.mark('start', { startTime: 5 });
  performance.mark('end', { startTime: 12 });
  const { startTime, duration } = performance.measure('span', 'start', 'end');
  assert.deepStrictEqual([startTime, duration], [5, 7]);
  performance.clearMarks('start');
  assert.deepStrictEqual(
    performance.getEntries().map(({ name }) => name),
    ['span', 'end'],
  );
  assert.throws(() => performance.measure('span', 'start'), { name: 'SyntaxError' });
});

test('an observer gets the entries of a turn together', async () => {
  const { promise, resolve } = Promise.withResolvers();
  const observer = new PerformanceObserver(resolve);
  observer.observe({ type: 'function' });
  const largest = timerify(Math.max);
  assert.deepStrictEqual([largest(1, 2), largest(3)], [2, 3]);
  assert.deepStrictEqual(
    (await promise).getEntries().map(({ detail }) => detail),
    [[1, 2], [3]],
  );
  observer.disconnect();
});

test('a histogram keeps three figures at every size', () => {
  for (let value = 1; value < 2 ** 52; value = value * 3 + 1) {
    const histogram = createHistogram();
    histogram.record(value);
    assert.ok(histogram.min <= value && value <= histogram.max && histogram.max - histogram.min <= value / 1000);
  }
});

test('a histogram gives percentiles, and shares its counts with a clone', () => {
  const histogram = createHistogram();
  const clone = structuredClone(histogram);
  for (let value = 1; value <= 100; value++) histogram.record(value);
  assert.deepStrictEqual([clone.count, clone.percentile(99), clone.mean], [100, 99, 50.5]);
  assert.throws(() => histogram.record(0), { code: 'ERR_OUT_OF_RANGE' });
});
