'use strict';
const assert = require('node:assert');
const { createHistogram, PerformanceObserver, timerify } = require('node:perf_hooks');
const { test } = require('node:test');
const { seeded } = require('../support/random.js');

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

test("a histogram's figures are those of its values, however they are spread", () => {
  const { below } = seeded('histogram');
  const isNear = (found, exact) => assert.ok(Math.abs(found - exact) <= exact / 1000, `${found} for ${exact}`);
  for (let round = 0; round < 40; round++) {
    const values = Array.from({ length: 1 + below(200) }, () => 1 + below(2 ** below(round + 1))).sort((a, b) => a - b);
    const histogram = createHistogram();
    for (const value of values) histogram.record(value);
    for (const percentile of [0.1, 10, 50, 99, 100]) {
      isNear(histogram.percentile(percentile), values[Math.max(Math.round((percentile / 100) * values.length), 1) - 1]);
    }
    isNear(histogram.mean, values.reduce((sum, value) => sum + value) / values.length);
    assert.equal(histogram.cdf(1000), values.filter((value) => value <= 1000).length / values.length);
    const ones = values.filter((value) => value === 1).length;
    assert.deepStrictEqual([histogram.countAt(1), histogram.countAt(2 ** 50), histogram.countAt(-1)], [ones, 0, 0]);
    const twice = createHistogram();
    for (const other of [histogram, histogram]) twice.add(other);
    assert.deepStrictEqual([twice.count, twice.mean], [2 * values.length, histogram.mean]);
  }
});

test('a histogram gives percentiles, and shares its counts with a clone', () => {
  const histogram = createHistogram();
  const clone = structuredClone(histogram);
  for (let value = 1; value <= 100; value++) histogram.record(value);
  assert.deepStrictEqual([clone.count, clone.percentile(99), clone.mean], [100, 99, 50.5]);
  assert.throws(() => histogram.record(-1), { code: 'ERR_OUT_OF_RANGE' });
  histogram.record(0);
  assert.deepStrictEqual([clone.count, clone.min, clone.mean], [101, 0, 50]);
});
