const assert = require('node:assert/strict');
const { spawn } = require('node:child_process');
const cluster = require('node:cluster');
const { on, once } = require('node:events');
const net = require('node:net');
const os = require('node:os');
const path = require('node:path');
const readline = require('node:readline');
const { afterEach, test } = require('node:test');
const { suspend } = require('../support/waiting.js');
const { untilDealtInTurn } = require('./support.js');

cluster.setupPrimary({ exec: path.join(__dirname, 'fixtures/worker.js') });

afterEach(() => {
  const workers = Object.values(cluster.workers).filter((worker) => !worker.isDead());
  for (const worker of workers) worker.kill('SIGKILL');
  return Promise.all(workers.map((worker) => once(worker.process, 'close')));
});

async function start(count, env) {
  const workers = Array.from({ length: count }, () => cluster.fork(env));
  const [[{ port }]] = await Promise.all(workers.map((worker) => once(worker, 'listening')));
  return { workers, port };
}

const answerOf = async (socket) => Number((await once(socket, 'data'))[0]);
const ask = (port) => answerOf(net.connect(port, '127.0.0.1'));

test('connections made at once all reach a worker, and those made in a row are dealt in turn', async () => {
  const { workers, port } = await start(3);
  const ids = workers.map((worker) => worker.id);
  for (const id of await Promise.all(Array.from({ length: 300 }, () => ask(port)))) assert.ok(ids.includes(id));
  await untilDealtInTurn(3, () => ask(port));
});

test('a connection dealt to a worker that dies before taking it goes to another', async () => {
  const { workers, port } = await start(1);
  await suspend(workers[0].process);
  const waiting = net.connect(port, '127.0.0.1');
  await once(waiting, 'connect');
  const survivor = cluster.fork();
  survivor.once('listening', () => workers[0].kill('SIGKILL'));
  assert.equal(await answerOf(waiting), survivor.id);
});

test('a worker at its maxConnections hands a connection on', async () => {
  const [full, roomy] = [await start(1, { LIMIT: 0 }), await start(1, { LIMIT: 9 })];
  const sockets = Array.from({ length: 4 }, () => net.connect(full.port, '127.0.0.1'));
  assert.deepEqual(await Promise.all(sockets.map(answerOf)), Array(4).fill(roomy.workers[0].id));
  for (const socket of sockets) socket.destroy();
});

test('a port that is taken fails inside the worker', async () => {
  const blocker = net.createServer().listen(0, '127.0.0.1');
  await once(blocker, 'listening');
  assert.equal((await once(cluster.fork({ PORT: blocker.address().port }), 'message'))[0], 'EADDRINUSE');
  blocker.close();
});

test('disconnect ends every worker in good order, and the port with them', async () => {
  const { workers, port } = await start(2);
  const exits = workers.map((worker) => once(worker, 'exit'));
  await new Promise((resolve) => cluster.disconnect(resolve));
  for (const exit of await Promise.all(exits)) assert.deepEqual(exit, [0, null]);
  assert.ok(workers.every((worker) => worker.exitedAfterDisconnect));
  await assert.rejects(ask(port), { code: 'ECONNREFUSED' });
});

for (const policy of ['rr', 'none']) {
  test(`the classic program serves from its workers under the ${policy} policy`, async (t) => {
    const env = { ...process.env, PORT: 0, NODE_CLUSTER_SCHED_POLICY: policy };
    const primary = spawn(process.execPath, [path.join(__dirname, '../../examples/cluster.js')], { env });
    t.after(() => primary.kill());
    const ports = new Map();
    for await (const [line] of on(readline.createInterface(primary.stdout), 'line')) {
      const [, pid, port] = /Worker (\d+) listens on port (\d+)/.exec(line) ?? [];
      if (pid && ports.set(pid, port).size === os.cpus().length) break;
    }
    const [port, ...others] = new Set(ports.values());
    assert.deepEqual(others, []);
    const answer = await (await fetch(`http://127.0.0.1:${port}/`)).text();
    assert.ok(ports.has(/^Hello from worker (\d+)\n$/.exec(answer)[1]));
  });
}
