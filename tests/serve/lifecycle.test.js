const assert = require('node:assert/strict');
const { spawnSync } = require('node:child_process');
const http = require('node:http');
const os = require('node:os');
const { test } = require('node:test');
const { Service, isAlive } = require('./fixtures/harness.js');
const { until } = require('../support/waiting.js');

const ONE = ['--workers', '1'];

test('there is a worker for each core, and the primary starts no isolate', async (t) => {
  const service = await Service.start(t, []);
  assert.equal(service.pids.length, os.availableParallelism());
  const threads = spawnSync('sh', ['-c', `cat /proc/${service.primary.pid}/task/*/comm`], { encoding: 'utf8' }).stdout;
  assert.doesNotMatch(threads, /V8/);
});

test('while a crashed worker is replaced, with back-off, connections wait', async (t) => {
  const service = await Service.start(t, ONE);
  service.deploy('broken');
  await assert.rejects((await service.hold('/crash')).body);
  await service.says(/exited with code 3; replacing it in 0 ms/);
  const waiting = service.get();
  await service.says(/replacing it in 100 ms[^]*replacing it in 200 ms/);
  service.deploy('mended');
  assert.equal((await waiting).body, 'mended');
});

test('an app that cannot start ends the command with its error', async (t) => {
  const service = new Service(t, ['--workers', '2'], 'broken');
  assert.deepEqual(await service.ended, [1, null]);
  assert.match(service.output, /this version is broken[^]*the app failed to start/);
});

test('an app that never listens ends the command too', async (t) => {
  const service = new Service(t, [...ONE, '--start-timeout', '300ms'], 'silent');
  assert.deepEqual(await service.ended, [1, null]);
  assert.match(service.output, /did not listen within 300ms/);
});

test('a bad command line is one message', () => {
  const { status, stderr } = spawnSync(process.execPath, ['serve', 'app.js', '--workers', 'x'], { encoding: 'utf8' });
  assert.deepEqual([status, stderr], [9, "rondo serve: --workers takes a number from 1 to 1024, not 'x'\n"]);
});

test('a reload serves new code while the old worker finishes its request', async (t) => {
  const service = await Service.start(t, ONE);
  const old = await service.hold();
  service.deploy('two');
  service.primary.kill('SIGHUP');
  await service.says(/reloaded/);
  assert.equal((await service.get()).body, 'two');
  assert.equal(await old.finish(), 'one');
  await until(() => !isAlive(old.pid));
});

for (const [version, error] of [
  ['broken', /this version is broken/],
  ['short-lived', /this version dies young/],
]) {
  test(`the old workers keep serving when the new code is ${version}`, async (t) => {
    const service = await Service.start(t, ONE);
    service.deploy(version);
    service.primary.kill('SIGHUP');
    await service.says(/the old workers keep serving/);
    await service.says(error);
    assert.deepEqual(await service.get(), { pid: service.pids[0], body: 'one' });
  });
}

for (const signal of ['SIGTERM', 'SIGINT']) {
  test(`${signal} drains a request in flight, and keep-alive clients neither hold it up nor see an error`, async (t) => {
    const service = await Service.start(t, [...ONE, '--drain-timeout', '10m'], 'graceful');
    const agent = new http.Agent({ keepAlive: true });
    await service.get({ agent });
    const [idle] = await until(() => Object.values(agent.freeSockets)[0]);
    const closed = new Promise((resolve) => idle.on('close', resolve));
    const busy = service.load({ connections: 4, keepAlive: true });
    t.after(busy.stop);
    await until(() => busy.holders.size === 4);
    const request = await service.hold();

    service.primary.kill(signal);
    await service.says(/draining/);
    assert.equal(await closed, false);
    assert.doesNotMatch(service.output, /cleaned up/);
    assert.equal(await request.finish(), 'graceful');
    assert.deepEqual(await service.ended, [0, null]);
    assert.match(service.output, /cleaned up/);
    assert.deepEqual(new Set(busy.failures.map((failure) => failure.cause)), new Set(['ECONNREFUSED']));
  });
}

test('a request that outlasts the deadline is cut off', async (t) => {
  const service = await Service.start(t, [...ONE, '--drain-timeout', '200ms']);
  const request = await service.hold();
  service.primary.kill('SIGTERM');
  await service.ended;
  await assert.rejects(request.body);
  assert.match(service.output, /did not finish within 200ms/);
});

test('workers never outlive the primary, even when blocked', async (t) => {
  const service = await Service.start(t, ['--workers', '2']);
  require('node:fs').writeFileSync(`${service.state}.block`, '');
  await service.hold('/block');
  service.primary.kill('SIGKILL');
  await until(() => !service.pids.some(isAlive));
  assert.deepEqual(await service.ended, [null, 'SIGKILL']);
});
