'use strict';
const assert = require('node:assert');
const { test } = require('node:test');
const timers = require('node:timers/promises');

test('a method is spied on, and put back after its test', async (t) => {
  const owner = { twice: (value) => value * 2 };
  const { twice } = owner;
  await t.test('inner', (inner) => {
    inner.mock.method(owner, 'twice');
    const { mock } = inner.mock.method(owner, 'twice');
    mock.mockImplementationOnce(() => 0);
    assert.deepStrictEqual([owner.twice(1), owner.twice(2)], [0, 4]);
    assert.deepStrictEqual(
      mock.calls.map((call) => call.arguments),
      [[1], [2]],
    );
  });
  assert.strictEqual(owner.twice, twice);
});

test('mocked timers fire in order as the clock is moved', async (t) => {
  t.mock.timers.enable({ now: 1000 });
  const fired = [];
  setTimeout(() => fired.push('late'), 25);
  const interval = setInterval(() => fired.push('beat'), 10);
  clearTimeout(setTimeout(() => fired.push('cleared'), 1));
  setImmediate(() => fired.push('soon'));
  const slept = timers.setTimeout(30, 'woke');
  t.mock.timers.tick(30);
  clearInterval(interval);
  t.mock.timers.tick(30);
  assert.deepStrictEqual(fired, ['soon', 'beat', 'beat', 'late', 'beat']);
  assert.deepStrictEqual([await slept, Date.now(), new Date().getTime()], ['woke', 1060, 1060]);
});

test('many mocked timers fire by time and then by age, without those cleared', (t) => {
  t.mock.timers.enable();
  const planned = Array.from({ length: 500 }, (_, index) => ({ index, delay: 1 + ((index * 7919) % 37) }));
  const fired = [];
  const pending = planned.map((plan) => setTimeout(() => fired.push(plan), plan.delay));
  for (let index = 0; index < pending.length; index += 3) clearTimeout(pending[index]);
  t.mock.timers.runAll();
  const kept = planned.filter(({ index }) => index % 3 !== 0);
  assert.deepStrictEqual(
    fired,
    kept.sort((one, other) => one.delay - other.delay),
  );
  assert.strictEqual(Date.now(), 37);
});
