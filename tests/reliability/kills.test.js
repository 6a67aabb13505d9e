'use strict';
const assert = require('node:assert/strict');
const path = require('node:path');
const { DatabaseSync } = require('node:sqlite');
const { test } = require('node:test');
const { eventually, fixture, request, serve } = require('./support.js');
const { scratch } = require('../support/scratch.js');

/** Counts up in its own session until the server fails it. */
async function keepWriting(port, client) {
  for (;;) {
    const response = await request(port, '/', { body: '', headers: client.headers }).catch(() => {});
    if (response === undefined || client.isDone) return;
    const cookie = response.headers['set-cookie']?.[0].split(';')[0];
    Object.assign(client, JSON.parse(response.text), cookie && { headers: { cookie } });
  }
}

for (const victim of ['a worker', 'the primary']) {
  test(`SIGKILL of ${victim} amid session writes loses none that was acknowledged`, async (t) => {
    const file = path.join(scratch(t)(), 'sessions.db');
    const start = () => serve(t, { args: ['serve', fixture('session-app.js'), '--workers', '2', '--', file] });
    const clients = Array.from({ length: 8 }, () => ({ count: 0 }));
    let server = await start();
    for (let round = 0; round < 3; round++) {
      const goals = clients.map((client) => client.count + 3);
      const writing = clients.map((client) => keepWriting(server.port, Object.assign(client, { isDone: false })));
      await eventually(() => clients.every((client, index) => client.count >= goals[index]), Boolean);
      process.kill(victim === 'a worker' ? clients[0].pid : server.child.pid, 'SIGKILL');
      for (const client of clients) client.isDone = true;
      await Promise.all(writing);
      if (victim === 'the primary') server = await start();
      for (const { count, headers } of clients) {
        const read = () => request(server.port, '/', { headers }).catch(() => {});
        const [stored, padding] = JSON.parse((await eventually(read, Boolean)).text);
        assert.ok(stored >= count, `${count} was acknowledged, and ${stored} is stored`);
        assert.ok(padding === `${stored} `.repeat(10_000), 'the session is torn');
      }
    }
    using database = new DatabaseSync(file);
    assert.equal(database.prepare('pragma integrity_check').get().integrity_check, 'ok');
  });
}
