// Two instances behind nginx, with their sessions in Redis.

const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const { test } = require('node:test');
const { scratch } = require('../support/scratch.js');
const { clientOf } = require('../web/client.js');
const { launch, listening } = require('./processes.js');
const { freePort } = require('../support/sockets.js');

const nginxConfiguration = (folder, port, upstreams) => `
  daemon off; master_process off; pid ${folder}.pid; error_log stderr;
  events {}
  http {
    access_log off;
    ${['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((name) => `${name}_temp_path ${name};`).join(' ')}
    upstream app { ${upstreams.map((each) => `server 127.0.0.1:${each};`).join(' ')} }
    server {
      listen 127.0.0.1:${port};
      location / {
        proxy_pass http://app;
        proxy_set_header Host $http_host;
        proxy_set_header X-Forwarded-Proto https;
      }
    }
  }`;

test('both instances see one session', { timeout: 60_000 }, async (t) => {
  const at = scratch(t);
  const REDIS_SOCKET = at('redis.sock');
  await listening(
    await launch(t, 'redis-server', ['--port', '0', '--unixsocket', REDIS_SOCKET, '--save', '']),
    REDIS_SOCKET,
  );
  const redis = (...command) =>
    execFileSync('redis-cli', ['-s', REDIS_SOCKET, ...command], { encoding: 'utf8' }).trim();
  const upstreams = [];
  while (upstreams.length < 2) {
    const PORT = await freePort();
    await listening(
      await launch(t, process.execPath, [`${__dirname}/fixtures/redis-app.js`], { PORT, REDIS_SOCKET }),
      PORT,
      '127.0.0.1',
    );
    upstreams.push(PORT);
  }
  const port = await freePort();
  fs.writeFileSync(at('nginx.conf'), nginxConfiguration(at(), port, upstreams));
  await listening(await launch(t, 'nginx', ['-p', at(), '-c', 'nginx.conf', '-e', 'stderr']), port, '127.0.0.1');

  const call = clientOf(port);
  const first = await call('POST /count');
  assert.match(first.headers['set-cookie'][0], /; HttpOnly; Secure; SameSite=Lax$/);
  const headers = { cookie: first.cookie, origin: `https://127.0.0.1:${port}` };
  const answers = [];
  while (answers.length < 4) answers.push((await call('POST /count', { headers })).json());
  assert.deepEqual(
    answers.map(({ count }) => count),
    [2, 3, 4, 5],
  );
  assert.deepEqual(new Set(answers.map((answer) => Number(answer.port))), new Set(upstreams));
  assert.ok(Number(redis('ttl', `sess:${first.cookie.slice('sid='.length)}`)) > 0);

  assert.equal((await call('POST /count', { headers: { ...headers, origin: 'https://other.test' } })).status, 403);
  await call('POST /logout', { headers });
  assert.equal(redis('dbsize'), '0');
});
