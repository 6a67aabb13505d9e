const assert = require('node:assert/strict');
const fs = require('node:fs');
const { test } = require('node:test');
const { untilDealtInTurn } = require('../cluster/support.js');
const { Service, isAlive } = require('./fixtures/harness.js');
const { until } = require('../support/waiting.js');

const TWO = ['--workers', '2'];

async function survey(service, count, options) {
  const pids = [];
  while (pids.length < count) pids.push((await service.get(options)).pid);
  return pids;
}

async function metric(service, name) {
  const { body } = await service.scrape('/metrics');
  return [...body.matchAll(new RegExp(`^rondo_worker_${name}\\{worker="\\d+"\\} (.*)$`, 'gm'))].map((it) =>
    Number(it[1]),
  );
}

const sum = (numbers) => numbers.reduce((total, number) => total + number);

test('round-robin deals evenly', async (t) => {
  const service = await Service.start(t, TWO);
  await untilDealtInTurn(2, async () => (await service.get()).pid);
});

test('least-loaded fills the emptier worker first', async (t) => {
  const service = await Service.start(t, [...TWO, '--balance', 'least-loaded', '--metrics', '0']);
  const [emptier, fuller] = service.pids;
  let held = [];
  const heldBy = (pid) => held.filter((request) => request.pid === pid);
  while (heldBy(fuller).length < 10) held.push(await service.hold());
  // It may take several tries, since a worker that a busy machine leaves unscheduled is rightly passed over.
  await until(async () => {
    await Promise.all(heldBy(emptier).map((request) => request.finish()));
    held = heldBy(fuller);
    await until(async () => `${(await metric(service, 'connections')).sort()}` === `0,${held.length}`);
    for (let count = 0; count < 5; count++) held.push(await service.hold());
    return heldBy(emptier).length === 5;
  });
});

test('sticky ties each client address to one worker, and spreads the addresses', async (t) => {
  const service = await Service.start(t, [...TWO, '--balance', 'sticky']);
  const chosen = new Set();
  for (let host = 1; host <= 16; host++) {
    const ask = () => survey(service, 12, { localAddress: `127.0.0.${host}` });
    // A client moves while its worker is stalled.
    const [pid] = await until(() => ask().then((pids) => new Set(pids).size === 1 && pids));
    chosen.add(pid);
  }
  assert.equal(chosen.size, 2);
});

test('a blocked worker gets no connections, has its stack logged, and serves again afterwards', async (t) => {
  const service = await Service.start(t, [...TWO, '--blocked-threshold', '200ms', '--metrics', '0']);
  fs.writeFileSync(`${service.state}.block`, '');
  const blocker = await service.hold('/block');
  await service.says(
    new RegExp(`worker ${blocker.pid} is blocked(\\n +at .*)*\\n +at spinUntilRemoved \\(.*app\\.js:\\d+:\\d+\\)`),
  );
  assert.ok(!(await survey(service, 20)).includes(blocker.pid));
  await until(async () => Math.max(...(await metric(service, 'loop_delay_seconds'))) > 0.2);
  fs.rmSync(`${service.state}.block`);
  await blocker.finish();
  await until(async () => (await service.get()).pid === blocker.pid);
});

test('a worker past --max-memory is recycled without losing its request', async (t) => {
  const service = await Service.start(t, ['--workers', '1', '--max-memory', '280M']);
  const hoarder = await service.hold('/hoard');
  await service.says(/recycling it/);
  await until(async () => (await service.get()).pid !== hoarder.pid);
  assert.equal(await hoarder.finish(), 'one');
  await until(() => !isAlive(hoarder.pid));
});

test('metrics are on loopback, count for each worker, and readiness follows the service', async (t) => {
  const service = await Service.start(t, [...TWO, '--metrics', '0']);
  await service.says(/metrics at http:\/\/127\.0\.0\.1:/);
  assert.equal((await service.scrape('/ready')).status, 200);
  assert.equal((await service.scrape('/other')).status, 404);
  await survey(service, 10);
  await until(async () => sum(await metric(service, 'requests_total')) === 10);
  await until(async () => (await metric(service, 'memory_bytes')).every((bytes) => bytes > 1e6));

  process.kill(service.pids[0], 'SIGKILL');
  await until(async () => sum(await metric(service, 'restarts_total')) === 1);
  assert.equal(sum(await metric(service, 'requests_total')), 10);

  await service.hold();
  service.primary.kill('SIGTERM');
  await until(async () => (await service.scrape('/ready')).status === 503);
});
