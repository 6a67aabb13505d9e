const assert = require('node:assert/strict');
const { test } = require('node:test');
const timers = require('node:timers/promises');
const { program } = require('../support/programs.js');
const { seeded } = require('../support/random.js');

test('ticks and microtasks run between callbacks', async () => {
  for (const schedule of [setImmediate, (callback) => setTimeout(callback, 1)]) {
    const order = [];
    schedule(() => {
      queueMicrotask(() => order.push('microtask'));
      process.nextTick(() => order.push('tick'));
    });
    await new Promise((resolve) => schedule(() => resolve(order.push('next'))));
    assert.deepEqual(order, ['tick', 'microtask', 'next']);
  }
});

test('under random clearing and refreshing, each live timer fires once and in order within its duration', async () => {
  const { below: random } = seeded('timers');
  const fired = new Map();
  const live = new Set();
  for (let step = 0; step < 5000; step++) {
    const chosen = live.size > 0 && random(3) > 0 && [...live][random(live.size)];
    if (!chosen) {
      const entry = { step, delay: random(2) ? 5 : 1 + random(90) };
      entry.timer = setTimeout(
        () => fired.set(entry.delay, [...(fired.get(entry.delay) ?? []), entry.step]),
        entry.delay,
      );
      live.add(entry);
    } else if (live.delete(chosen) && random(3) > 0) {
      chosen.timer.refresh();
      live.add(chosen);
    } else {
      clearTimeout(random(2) ? chosen.timer : +chosen.timer);
    }
  }
  await timers.setTimeout(95);
  const expected = [...Map.groupBy(live, ({ delay }) => delay)].map(([delay, all]) => [
    delay,
    all.map(({ step }) => step),
  ]);
  assert.deepEqual(fired, new Map(expected));
});

test('refresh revives a timer that fired, but not one that was cleared', async () => {
  let runs = 0;
  const timer = setTimeout(() => runs++, 1);
  await timers.setTimeout(2);
  timer.refresh();
  await timers.setTimeout(2);
  timer.close().refresh();
  await timers.setTimeout(2);
  assert.equal(runs, 2);
});

test('only referenced timers count as active', () => {
  const count = () => process.getActiveResourcesInfo().filter((type) => type === 'Timeout').length;
  const before = count();
  using timer = setInterval(() => {}, 1000);
  assert.deepEqual(
    [count(), timer.unref().unref() && count(), timer.ref() && count()],
    [before + 1, before, before + 1],
  );
});

test('a signal ends promised timers', async () => {
  const controller = new AbortController();
  const { signal } = controller;
  const sleeping = assert.rejects(timers.setTimeout(1e6, 0, { signal }), { code: 'ABORT_ERR', cause: 'enough' });
  await assert.rejects(async () => {
    for await (const reason of timers.setInterval(1, 'enough', { signal })) controller.abort(reason);
  }, /AbortError/);
  await sleeping;
});

test('a long script that clears immediates does not keep them, and the others run in order', () => {
  const body = () => {
    const ran = [];
    for (let count = 0; count < 3e6; count++) {
      const immediate = setImmediate(() => ran.push(count));
      if (count % 999 > 0) clearImmediate(immediate);
    }
    setImmediate(() =>
      console.log(
        ran.length,
        ran.every((count, index) => count === index * 999),
      ),
    );
  };
  const { stdout, stderr } = program(body, ['--max-old-space-size=64']);
  assert.equal(stdout, '3004 true\n', stderr);
});
