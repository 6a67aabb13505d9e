const assert = require('node:assert/strict');
const { fork, spawn } = require('node:child_process');
const { on, once } = require('node:events');
const path = require('node:path');
const { text } = require('node:stream/consumers');
const { test } = require('node:test');
const { seeded } = require('../support/random.js');
const { converse } = require('./fixtures/conversation.js');

const PEER = path.join(__dirname, 'fixtures/peer.js');

for (const serialization of ['json', 'advanced']) {
  test(`values, sockets and servers cross a ${serialization} channel`, () => converse(process.execPath, serialization));
}

for (const afterwards of ['exit', 'kill', 'block']) {
  test(`a burst of messages arrives whole though the sender goes on to ${afterwards}`, async () => {
    const child = fork(PEER);
    const count = 1000;
    child.send({ action: 'burst', count, afterwards });
    let expected = 0;
    for await (const [number] of on(child, 'message', { close: ['close'] })) {
      assert.equal(number, expected);
      if (++expected === count) break;
    }
    child.kill();
    assert.equal(expected, count);
  });
}

test('what was sent before a disconnect is delivered, and nothing can be sent after it', async () => {
  const child = fork(PEER, { stdio: ['ignore', 'ignore', 'ignore', 'ipc'] });
  const sent = new Promise((resolve) => child.send({ action: 'echo', value: 'x'.repeat(2e6) }, resolve));
  child.disconnect();
  assert.equal(await sent, null);
  assert.equal((await new Promise((resolve) => child.send('late', resolve))).code, 'ERR_IPC_CHANNEL_CLOSED');
  await once(child, 'close');
});

/** A child that writes `wire` to its channel with one write. */
const sending = (wire) =>
  spawn('sh', ['-c', 'printf %s "$0" >&3', wire], { stdio: ['ignore', 'ignore', 'ignore', 'ipc'] });

test('messages that arrive together are each what they would be alone', async () => {
  const messages = [
    { a: 1, b: ['x'] },
    { a: 2.5, b: null },
    'one,\ntwo]',
    [[], {}],
    null,
    'é€😀',
    { ['__proto__']: 1 },
  ];
  const child = sending(messages.map((message) => `${JSON.stringify(message)}\n`).join(''));
  const received = [];
  child.on('message', (message) => received.push(message));
  await once(child, 'close');
  assert.deepEqual(received, messages);
});

test('a listener that throws loses no later message, and ticks wait for all that came together', async () => {
  const script = `
    const { spawn } = require('child_process');
    process.on('uncaughtException', (error) => console.log('threw', error));
    (${sending})('1\\n2\\n3\\n').on('message', (number) => {
      console.log(number);
      process.nextTick(console.log, 'tick', number);
      if (number === 2) throw number;
    });`;
  const output = await text(spawn(process.execPath, ['-e', script]).stdout);
  assert.equal(output, '1\n2\nthrew 2\n3\ntick 1\ntick 2\ntick 3\n');
});

test('messages stay in order across reads, however often the listener throws', async () => {
  const script = `
    const child = require('child_process').fork(${JSON.stringify(PEER)}, { execArgv: [] });
    let [expected, strays] = [0, 0];
    process.on('uncaughtException', () => {}).on('exit', () => console.log(expected, strays));
    child.on('message', (number) => {
      if (number !== expected++) strays++;
      if (expected === 3000) child.kill();
      if (number % 7 === 0) throw number;
    });
    child.send({ action: 'burst', count: 3000 });`;
  assert.equal(await text(spawn(process.execPath, ['-e', script]).stdout), '3000 0\n');
});

/** What `use` sends to a child, as it goes down the wire. */
async function wireOf(use) {
  const child = spawn('sh', ['-c', 'cat <&3'], { stdio: ['ignore', 'pipe', 'ignore', 'ipc'] });
  use(child);
  child.disconnect();
  return text(child.stdout);
}

test('a message is sent as JSON.stringify would write it', async () => {
  const { below, pick } = seeded('messages');
  const texts = [
    '',
    'a',
    'é',
    '€😀',
    '\ud83d',
    '\ude00',
    '"\\/\n',
    '\t\0\x7f',
    '\u2028',
    '7',
    'toJSON',
    'x'.repeat(900),
  ];
  const leaves = [0, -0, -7, 2 ** 31, 0.1, 1e21, 1e-7, NaN, -Infinity, true, false, null, undefined, Symbol(), () => 1];
  const makers = [
    () => pick(leaves),
    () => pick(texts) + pick(texts) + pick(texts),
    () => pick([new Date(0), new Map(), Object(1), Array(2), [0.5, Infinity], Buffer.from('a'), JSON.rawJSON('1')]),
    () => Object.assign(pick([[1], {}]), { toJSON: () => 'own' }),
    () => Object.setPrototypeOf(pick([[1], { a: 1 }]), pick([null, { toJSON: () => 'inherited' }])),
    () => Object.defineProperty({ a: 1 }, 'b', pick([{ value: 2 }, { get: () => 2, enumerable: true }])),
  ];
  const make = (depth) => {
    if (depth === 0) return makers[below(below(8) === 0 ? makers.length : 2)]();
    const items = Array.from({ length: below(4) }, () => make(below(depth)));
    return below(2) ? items : Object.fromEntries(items.map((item) => [pick(texts), item]));
  };
  const messages = Array.from({ length: 2000 }, () => make(1 + below(4)));
  const wire = await wireOf((child) => messages.forEach((message) => child.send(message)));
  assert.deepEqual(wire.split('\n'), [...messages.map((message) => JSON.stringify(message)), '']);
});

test('a toJSON on a built-in prototype is called, and a cycle is refused', async () => {
  const wire = await wireOf((child) => {
    for (const { prototype } of [Array, Object]) {
      prototype.toJSON = () => 'replaced';
      child.send({ list: [] });
      delete prototype.toJSON;
    }
    const cycle = { list: [] };
    cycle.list.push(cycle, cycle);
    assert.throws(() => child.send(cycle), TypeError);
  });
  assert.equal(wire, '{"list":"replaced"}\n"replaced"\n');
});

test('a line that is not one JSON value is an error, whatever comes with it', async () => {
  for (const wire of ['1\n2,3\n', '1\n[2\n3]\n', '1\n\n']) {
    const script = `(${sending})(${JSON.stringify(wire)}).on('message', console.log)`;
    const child = spawn(process.execPath, ['-e', `const { spawn } = require('child_process'); ${script}`]);
    assert.match(await text(child.stderr), /SyntaxError/);
  }
});

test('bad messages and handles are refused', () => {
  const child = fork(PEER);
  assert.throws(() => child.send(), { code: 'ERR_MISSING_ARGS' });
  assert.throws(() => child.send(1n), { code: 'ERR_INVALID_ARG_TYPE' });
  assert.throws(() => child.send('x', {}), { code: 'ERR_INVALID_HANDLE_TYPE' });
  assert.throws(() => fork(PEER, { stdio: [0, 1, 2] }), { code: 'ERR_CHILD_PROCESS_IPC_REQUIRED' });
  child.disconnect();
});
