'use strict';
const assert = require('node:assert/strict');
const dgram = require('node:dgram');
const dns = require('node:dns/promises');
const { once } = require('node:events');
const net = require('node:net');
const { test } = require('node:test');

const word = (number) => [number >> 8, number & 255];
const text = (string) => [string.length, ...Buffer.from(string)];
const name = (dotted) => [...dotted.split('.').flatMap(text), 0];
const record = (kind, data) => [0xc0, 12, ...word(kind), 0, 1, 0, 0, 0, 60, ...word(data.length), ...data];

function reply(question, records, flags = 0) {
  const header = [...question.subarray(0, 2), ...word(0x8180 | flags), 0, 1, ...word(records.length), 0, 0, 0, 0];
  return Buffer.from([...header, ...question.subarray(12), ...records.flat()]);
}

/** A server on loopback that sends whatever datagrams `answer` returns. */
async function mockServer(t, answer, port = 0) {
  const socket = dgram.createSocket('udp4').bind(port, '127.0.0.1');
  t.after(() => socket.close());
  socket.on('message', (question, from) => {
    for (const datagram of answer(question)) socket.send(datagram, from.port, from.address);
  });
  await once(socket, 'listening');
  return `127.0.0.1:${socket.address().port}`;
}

function resolverFor(servers, options) {
  const resolver = new dns.Resolver(options);
  resolver.setServers(servers);
  return resolver;
}

const answering = async (t, records, flags) => resolverFor([await mockServer(t, (it) => [reply(it, records, flags)])]);

test('each kind of record has its shape', async (t) => {
  const resolver = await answering(t, [
    record(1, [10, 0, 0, 1]),
    record(28, [...Array(15).fill(0), 1]),
    record(15, [0, 5, ...name('mail.test')]),
    record(2, name('ns.test')),
    record(16, [...text('one'), ...text('two')]),
    record(33, [0, 1, 0, 2, 0, 80, ...name('web.test')]),
    record(35, [0, 1, 0, 2, ...text('s'), ...text('sip'), ...text(''), ...name('sip.test')]),
    record(12, name('host.test')),
    record(6, [...name('ns.test'), ...name('admin.test'), ...[1, 2, 3, 4, 5].flatMap((it) => [0, 0, 0, it])]),
    record(52, [3, 1, 1, 7, 8]),
    record(257, [0, ...text('issue'), ...Buffer.from('ca.test')]),
  ]);
  const expected = {
    A: ['10.0.0.1'],
    AAAA: ['::1'],
    MX: [{ exchange: 'mail.test', priority: 5, type: 'MX' }],
    NS: ['ns.test'],
    TXT: [['one', 'two']],
    SRV: [{ name: 'web.test', port: 80, priority: 1, weight: 2, type: 'SRV' }],
    NAPTR: [{ flags: 's', service: 'sip', regexp: '', replacement: 'sip.test', order: 1, preference: 2 }],
    PTR: ['host.test'],
    SOA: { nsname: 'ns.test', hostmaster: 'admin.test', serial: 1, refresh: 2, retry: 3, expire: 4, minttl: 5 },
    TLSA: [{ certUsage: 3, selector: 1, match: 1, data: new Uint8Array([7, 8]).buffer }],
    CAA: [{ critical: 0, issue: 'ca.test', type: 'CAA' }],
  };
  for (const [type, answers] of Object.entries(expected))
    assert.deepEqual(await resolver.resolve('a.test', type), answers);
  assert.deepEqual(await resolver.resolve4('a.test', { ttl: true }), [{ address: '10.0.0.1', ttl: 60 }]);
  assert.deepEqual(
    (await resolver.resolveAny('a.test')).map(({ type }) => type),
    Object.keys(expected),
  );
  assert.deepEqual(await resolver.reverse('192.0.2.1'), ['host.test']);
});

test('failures have their codes', async (t) => {
  for (const [flags, code] of ['ENODATA', 'EFORMERR', 'ESERVFAIL', 'ENOTFOUND'].entries()) {
    await assert.rejects((await answering(t, [], flags)).resolveTxt('a.test'), { message: `queryTxt ${code} a.test` });
  }
  const resolver = resolverFor([await mockServer(t, () => assert.fail('nothing should be sent'))]);
  await assert.rejects(resolver.resolve4('a..test'), { code: 'EBADNAME' });
  await assert.rejects(resolver.resolve4('hidden.onion'), { code: 'ENOTFOUND' });
});

test('an answer with another id is ignored', async (t) => {
  const answer = (question) => {
    const forged = reply(question, [record(1, [6, 6, 6, 6])]);
    forged[0] ^= 1;
    return [forged, reply(question, [record(1, [1, 1, 1, 1])])];
  };
  assert.deepEqual(await resolverFor([await mockServer(t, answer)]).resolve4('a.test'), ['1.1.1.1']);
});

test('a truncated answer is fetched over TCP', async (t) => {
  const records = Array.from({ length: 200 }, (_, index) => record(1, [10, 0, 0, index]));
  const server = net.createServer((socket) => {
    socket.once('data', (framed) => {
      const message = reply(framed.subarray(2), records);
      socket.write(Buffer.from(word(message.length)), () => setImmediate(() => socket.end(message)));
    });
  });
  t.after(() => server.close());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const place = await mockServer(t, (question) => [reply(question, [], 0x200)], server.address().port);
  assert.equal((await resolverFor([place]).resolve4('a.test')).length, 200);
});

test('a silent server times out, is passed over, or is given up', async (t) => {
  const silent = await mockServer(t, () => []);
  const working = await mockServer(t, (question) => [reply(question, [record(1, [1, 1, 1, 1])])]);
  await assert.rejects(resolverFor([silent], { timeout: 5, tries: 2 }).resolve4('a.test'), { code: 'ETIMEOUT' });
  assert.deepEqual(await resolverFor([silent, working], { timeout: 20, tries: 8 }).resolve4('a.test'), ['1.1.1.1']);
  const resolver = resolverFor([silent]);
  const queries = Array.from({ length: 300 }, () => resolver.resolve4('a.test').catch((error) => error.code));
  assert.throws(() => resolver.setServers([working]), { code: 'ERR_DNS_SET_SERVERS_FAILED' });
  resolver.cancel();
  assert.deepEqual(new Set(await Promise.all(queries)), new Set(['ECANCELLED']));
});

test('lookup gives an address back, and finds localhost', async () => {
  assert.deepEqual(await dns.lookup('::1'), { address: '::1', family: 6 });
  assert.deepEqual(await dns.lookup('localhost', 4), { address: '127.0.0.1', family: 4 });
  assert.throws(() => dns.lookup('a\0b'), { code: 'ERR_INVALID_ARG_VALUE' });
});
