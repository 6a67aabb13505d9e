const assert = require('node:assert/strict');
const { test } = require('node:test');
const { Service } = require('./fixtures/harness.js');
const { until } = require('../support/waiting.js');

for (const keepAlive of [true, false]) {
  test(`20 reloads under 64 connections ${keepAlive ? 'with' : 'without'} keep-alive fail no request`, async (t) => {
    const service = await Service.start(t, ['--workers', '2']);
    const load = service.load({ connections: 64, keepAlive });
    t.after(load.stop);
    for (let reload = 1; reload <= 20; reload++) {
      const before = load.answers;
      service.deploy(`version ${reload}`);
      service.primary.kill('SIGHUP');
      await service.says(/reloaded with 2 workers/, reload);
      await until(() => load.answers > before);
    }
    await load.stop();
    assert.deepEqual(load.failures, []);
    assert.equal((await service.get()).body, 'version 20');
  });
}

test('SIGKILL of a worker fails only the connections that it held', async (t) => {
  const service = await Service.start(t, ['--workers', '2']);
  const load = service.load({ connections: 64, keepAlive: true });
  t.after(load.stop);
  await until(() => load.holders.size === 64);
  const [victim] = load.holders.values();
  const held = [...load.holders.values()].filter((pid) => pid === victim);
  process.kill(victim, 'SIGKILL');
  await service.says(/listens/, 3);
  await until(() => load.holders.size === 64 && ![...load.holders.values()].includes(victim));
  await load.stop();
  assert.deepEqual(
    load.failures.map((failure) => failure.pid),
    held,
  );
});
