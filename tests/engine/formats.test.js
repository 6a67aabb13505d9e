const assert = require('node:assert/strict');
const { test } = require('node:test');
const vm = require('node:vm');
const { seeded } = require('../support/random.js');

/** Another context keeps V8's own methods. */
const byV8 = vm.runInNewContext('({ date: Date.prototype, number: Number.prototype })');

function outcome(method, receiver, ...values) {
  try {
    return method.apply(receiver, values);
  } catch ({ name, message }) {
    return `${name}: ${message}`;
  }
}

function assertAsV8(kind, name, receiver, ...values) {
  const own = (kind === 'date' ? Date : Number).prototype[name];
  assert.equal(outcome(own, receiver, ...values), outcome(byV8[kind][name], receiver, ...values));
}

test('dates are written as V8 writes them, in any year', () => {
  const { below } = seeded('dates');
  const edges = [0, -1, 951782400000, 4107542399999, 253402300799999, 253402300800000, 8.64e15, -8.64e15, NaN];
  const times = Array.from({ length: 5000 }, () => (below(3_000_000) - 50_000) * 864e5 + below(864e5));
  for (const name of ['toISOString', 'toJSON', 'toUTCString']) {
    for (const time of [...edges, ...times]) assertAsV8('date', name, new Date(time));
    for (const stranger of [undefined, 1, Object.create(null)]) assertAsV8('date', name, stranger);
  }
});

test('toJSON heeds what a date overrides', () => {
  const date = (own) => JSON.stringify(Object.assign(new Date(0), own));
  assert.equal(date({}), '"1970-01-01T00:00:00.000Z"');
  assert.equal(date({ toISOString: () => 'then' }), '"then"');
  assert.equal(date({ valueOf: () => NaN }), 'null');
  const endless = Object.defineProperty(new Date(0), Symbol.toPrimitive, { value: () => Infinity });
  assert.equal(endless.toJSON(), null);
});

test('the methods look like the built-in ones', () => {
  const describe = (prototype) =>
    Object.entries(Object.getOwnPropertyDescriptors(prototype))
      .filter(([, { value }]) => typeof value === 'function')
      .map(([key, { value, ...flags }]) => [key, value.name, value.length, `${value}`, 'prototype' in value, flags]);
  assert.deepEqual(describe(Date.prototype), describe(byV8.date));
  assert.deepEqual(describe(Number.prototype), describe(byV8.number));
  assert.equal(Date.prototype.toGMTString, Date.prototype.toUTCString);
  assert.throws(() => new Date(NaN).toISOString(), {
    stack: /^RangeError.*\n.*Date\.toISOString \(<anonymous>\)\n.*formats\.test/,
  });
});

test('options that recur format as they did the first time', () => {
  const locales = [undefined, 'undefined', 'en-US', 'de', 'ja-JP-u-ca-japanese', ['fr'], 'no such', null];
  const strange = [undefined, null, {}, 'text', Object.create({ hour: 'numeric', style: 'percent' })];
  const forDates = [
    { month: 'long' },
    { hour: '2-digit' },
    { dateStyle: 'full' },
    { timeStyle: 'long' },
    { era: 'long' },
    { timeZone: 'Asia/Tokyo' },
    { timeZone: 'Nowhere' },
  ];
  const forNumbers = [
    { style: 'currency', currency: 'EUR' },
    { notation: 'compact' },
    { maximumFractionDigits: null },
    { maximumFractionDigits: NaN },
    { style: 'currency' },
  ];
  for (const locale of locales) {
    for (const options of [...strange, ...forDates]) {
      for (const name of ['toLocaleString', 'toLocaleDateString', 'toLocaleTimeString']) {
        for (const time of [0, 1.7e12, 1, -1e14, 1.72e12, NaN])
          assertAsV8('date', name, new Date(time), locale, options);
      }
    }
    for (const options of [...strange, ...forNumbers]) {
      for (const value of [1, 2, 1234.5678, -0, NaN, 1e21, -Infinity, Object(5), '5']) {
        assertAsV8('number', 'toLocaleString', value, locale, options);
      }
    }
  }
});

test('a change to the options or to the time zone shows at once', () => {
  const options = { hour: 'numeric', hourCycle: 'h23' };
  const hours = () => Array.from({ length: 6 }, () => new Date(0).toLocaleTimeString('en', options)).at(-1);
  process.env.TZ = 'UTC';
  assert.equal(hours(), '00');
  process.env.TZ = 'Asia/Tokyo';
  assert.equal(new Date(0).toLocaleTimeString('en', options), '09');
  assert.equal(hours(), '09');
  options.timeZone = 'Europe/Berlin';
  assert.equal(hours(), '01');
  let reads = 0;
  Object.defineProperty(options, 'timeZone', { get: () => (reads++, 'UTC') });
  assert.deepEqual([hours(), reads], ['00', 6]);
});
