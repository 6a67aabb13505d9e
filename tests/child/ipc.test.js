const assert = require('node:assert/strict');
const { fork, spawn } = require('node:child_process');
const { on, once } = require('node:events');
const path = require('node:path');
const { text } = require('node:stream/consumers');
const { test } = require('node:test');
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
