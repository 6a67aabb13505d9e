'use strict';
const assert = require('node:assert/strict');
const { execFile } = require('node:child_process');
const { once } = require('node:events');
const https = require('node:https');
const net = require('node:net');
const { text } = require('node:stream/consumers');
const { test } = require('node:test');
const tls = require('node:tls');
const { promisify } = require('node:util');
const { event, listen } = require('../support/sockets.js');
const { ca, fixturePath, identity } = require('./support.js');

const connect = (port, options) => tls.connect({ port, host: '127.0.0.1', ca, ...options });
const greeter = (options) => tls.createServer(options, (socket) => socket.end(`${socket.authorized}`));

for (const maxVersion of ['TLSv1.2', 'TLSv1.3']) {
  test(`${maxVersion}: nothing written early reaches a server that is refused`, async (t) => {
    const cases = [
      ['stranger', {}, 'DEPTH_ZERO_SELF_SIGNED_CERT'],
      ['server', { ca: undefined }, 'UNABLE_TO_VERIFY_LEAF_SIGNATURE'],
      ['server', { ca: [] }, 'UNABLE_TO_VERIFY_LEAF_SIGNATURE'],
      ['other', {}, 'ERR_TLS_CERT_ALTNAME_INVALID'],
      ['server', { checkServerIdentity: () => Object.assign(new Error(), { code: 'PINNED' }) }, 'PINNED'],
    ];
    for (const [name, options, code] of cases) {
      const server = tls.createServer(identity(name), (peer) => peer.on('data', assert.fail).on('error', () => {}));
      const gone = once(server, 'connection').then(([raw]) => event(raw, 'close'));
      const socket = connect(await listen(t, server), { maxVersion, ...options });
      socket.write('secret');
      assert.equal((await event(socket, 'error')).code, code);
      await gone;
    }
  });

  test(`${maxVersion}: resuming does not authorise a client that has no certificate`, async (t) => {
    const port = await listen(t, greeter({ ...identity('server'), ca, requestCert: true, rejectUnauthorized: false }));
    for (const [credentials, expected] of [
      [identity('client'), 'true'],
      [identity('stranger'), 'false'],
      [{}, 'false'],
    ]) {
      const first = connect(port, { maxVersion, ...credentials });
      const [[session], answer] = await Promise.all([once(first, 'session'), text(first)]);
      const second = connect(port, { maxVersion, session });
      await once(second, 'secureConnect');
      assert.deepEqual([answer, second.isSessionReused(), await text(second)], [expected, true, expected]);
    }
  });

  test(`${maxVersion}: a server that insists never hands over a stranger`, async (t) => {
    const server = tls.createServer({ ...identity('server'), ca, requestCert: true }, () => assert.fail('accepted'));
    const port = await listen(t, server);
    for (const credentials of [identity('stranger'), {}]) {
      const socket = connect(port, { maxVersion, ...credentials }).on('error', () => {});
      await Promise.all([once(server, 'tlsClientError'), event(socket.resume(), 'close')]);
    }
  });
}

test('a socket made by hand insists too, when told to', async (t) => {
  const options = { isServer: true, ...identity('server'), ca, requestCert: true, rejectUnauthorized: true };
  const port = await listen(
    t,
    net.createServer((raw) => new tls.TLSSocket(raw, options).end('private')),
  );
  assert.equal(await text(connect(port, identity('client'))), 'private');
  assert.equal(await text(connect(port, identity('stranger'))).catch(() => ''), '');
});

test('a session does not vouch for another name', async (t) => {
  const port = await listen(t, greeter(identity('server')));
  const [session] = await once(connect(port).resume(), 'session');
  const error = await event(connect(port, { session, servername: 'elsewhere.test' }), 'error');
  assert.equal(error.code, 'ERR_TLS_CERT_ALTNAME_INVALID');
});

test('an agent does not lend a connection to a request that checks differently', async (t) => {
  const port = await listen(
    t,
    https.createServer(identity('server'), (_, response) => response.end('hello')),
  );
  const agent = new https.Agent({ keepAlive: true });
  t.after(() => agent.destroy());
  const get = (options) => once(https.get({ host: '127.0.0.1', port, agent, ...options }), 'response');
  assert.equal(await text((await get({ ca }))[0]), 'hello');
  await assert.rejects(get({ ca, checkServerIdentity: () => new Error('pinned') }), { message: 'pinned' });
  await assert.rejects(get({}), { code: 'UNABLE_TO_VERIFY_LEAF_SIGNATURE' });
});

test('the environment adds authorities', async (t) => {
  const port = await listen(t, greeter(identity('server')));
  const script = `require('tls').connect(${port}, '127.0.0.1').pipe(process.stdout)`;
  const runs = ['NODE_EXTRA_CA_CERTS', 'SSL_CERT_FILE'].map((name) => {
    return promisify(execFile)(process.execPath, ['-e', script], { env: { [name]: fixturePath('authority.crt') } });
  });
  for (const { stdout } of await Promise.all(runs)) assert.equal(stdout, 'false');
});

test('PEM saved with a BOM and CRLF works as clean PEM does', async (t) => {
  const saved = (pem) => `\uFEFF${String(pem).replaceAll('\n', '\r\n')}\r\n`;
  const { key, cert } = identity('server');
  assert.equal(
    await text(connect(await listen(t, greeter({ key: saved(key), cert: saved(cert) })), { ca: saved(ca) })),
    'false',
  );
});

test('names match as RFC 6125 says', () => {
  const cases = [
    ['A.b.test.', 'DNS:*.B.test', true],
    ['a.b.c.test', 'DNS:*.c.test', false],
    ['b.test', 'DNS:*.b.test', false],
    ['a.test', 'DNS:*.test', false],
    ['\u212A.test', 'DNS:k.test', false],
    ['good.test', 'DNS:"evil.test, DNS:good.test"', false],
    ['1.2.3.4', 'DNS:1.2.3.4', false],
    ['::1', 'IP Address:0:0:0:0:0:0:0:1', true],
  ];
  for (const [host, subjectaltname, isMatch] of cases) {
    assert.equal(tls.checkServerIdentity(host, { subjectaltname, subject: { CN: host } }) === undefined, isMatch, host);
  }
});

test('alternative names that are not text are refused', () => {
  const cert = { subjectaltname: { length: 1e6 } };
  assert.throws(() => tls.checkServerIdentity('a', cert), { name: 'TypeError', code: 'ERR_INVALID_ARG_TYPE' });
});
