const assert = require('node:assert/strict');
const { spawn } = require('node:child_process');
const { once } = require('node:events');
const net = require('node:net');
const { text } = require('node:stream/consumers');
const { test } = require('node:test');
const { suspend } = require('../support/waiting.js');
const { fetchText, serve } = require('./support.js');

const CLIENTS = 50;
const SERVER = `
  let left = ${CLIENTS};
  const server = require('node:http').createServer((req, res) => {
    if (req.url === '/warm') return res.end('warm');
    const number = Number(req.url.slice(1));
    if (number % 3 === 0) res.flushHeaders();
    if (number % 5 === 0) res.on('finish', () => req.socket.write('|after'));
    res.end('<' + number + '>');
    if (--left === 0) res.on('finish', () => process.exit());
  });
  server.listen(0, '127.0.0.1', () => console.log(server.address().port));`;

/** `ending` runs when a response has finished. */
const serverThat = (ending) => `
  const server = require('node:http').createServer((req, res) => {
    const { socket } = ${ending ? 'req' : '{}'};
    if (req.url === '/warm') return res.end('warm');
    res.on('finish', () => { ${ending} }).end('<' + req.url.slice(1) + '>');
  });
  server.listen(0, '127.0.0.1', () => console.log(server.address().port));`;

/** All that each client gets, when their requests arrive in one turn. */
async function burst(t, source, fields = '', clients = CLIENTS, read = text) {
  const server = spawn(process.execPath, ['-e', source], { stdio: ['ignore', 'pipe', 'inherit'] });
  t.after(() => server.kill());
  const port = Number((await once(server.stdout, 'data'))[0]);
  const ask = (socket, path, more = '') =>
    new Promise((resolve) => socket.write(`GET ${path} HTTP/1.1\r\nHost: x\r\n${more}\r\n`, resolve));
  const sockets = Array.from({ length: clients }, () => net.connect(port, '127.0.0.1'));
  await Promise.all(
    sockets.flatMap((socket) => [ask(socket, '/warm'), once(socket, 'readable').then(() => socket.read())]),
  );

  // Stopped, the server finds them all waiting when it wakes.
  await suspend(server);
  await Promise.all(sockets.map((socket, number) => ask(socket, `/${number}`, fields)));
  server.kill('SIGCONT');
  return Promise.all(sockets.map((socket) => read(socket)));
}

test('requests that arrive in one turn each get their own bytes, in order, even if the last one exits', async (t) => {
  for (const [number, answer] of (await burst(t, SERVER)).entries()) {
    const body = number % 3 === 0 ? `\\d\\r\\n<${number}>\\r\\n0\\r\\n\\r\\n` : `<${number}>`;
    assert.match(
      answer,
      new RegExp(`^HTTP/1.1 200 OK\\r\\n[^<]*\\r\\n\\r\\n${body}${number % 5 === 0 ? '\\|after' : ''}$`),
    );
  }
});

test('no response of a burst waits for a blocking child', async (t) => {
  const source = SERVER.replace('process.exit()', "require('node:child_process').execSync('kill -9 ' + process.pid)");
  for (const [number, answer] of (await burst(t, source)).entries()) assert.ok(answer.includes(`<${number}>`));
});

for (const [ending, fields, after] of [
  ['socket.destroy()', '', ''],
  ["socket.end('|after')", '', '|after'],
  ['', 'Connection: close\r\n', ''],
]) {
  test(`each response of a burst precedes ${ending || 'the end of its connection'}`, async (t) => {
    const bodies = (await burst(t, serverThat(ending), fields)).map((answer) => answer.split('\r\n\r\n')[1]);
    assert.deepEqual(
      bodies,
      Array.from({ length: CLIENTS }, (_, number) => `<${number}>${after}`),
    );
  });
}

test('a request of a burst that has been read, and not yet handled, is not taken for idle', async (t) => {
  const source = serverThat('').replace("res.on('finish'", 'if (++handled === 3) server.closeIdleConnections();\n$&');
  const answers = await burst(t, `let handled = 0; ${source}`, 'Connection: close\r\n', 20);
  assert.equal(answers.filter((answer, number) => answer.endsWith(`<${number}>`)).length, 20);
});

/** Answers with `0,1,…` in pieces, with `pause` between them. Every seventh response has a long piece. */
const serverInPieces = (pause, first = '') => `
  const server = require('node:http').createServer(async (req, res) => {
    if (req.url === '/warm') return res.end('warm');
    const number = Number(req.url.slice(1));
    if (number % 2) req.socket;
    ${first};
    res.useChunkedEncodingByDefault = false;
    for (let piece = 0; piece < 5; piece++) {
      res.write(String(piece).padEnd(piece === 2 && number % 7 === 0 ? 20_000 : 1, '.'));
      await new Promise(${pause});
    }
    res.end('<' + number + '>');
  });
  server.listen(0, '127.0.0.1', () => console.log(server.address().port));`;

for (const [name, ...steps] of [
  ['in ticks', 'process.nextTick'],
  ['in turns', 'setImmediate'],
  ['in ticks of a later turn', 'process.nextTick', 'await new Promise(setImmediate)'],
]) {
  test(`the pieces of responses that are written ${name} keep their order`, async (t) => {
    for (const [number, answer] of (await burst(t, serverInPieces(...steps))).entries()) {
      assert.equal(answer.split('\r\n\r\n')[1], `01${'2'.padEnd(number % 7 === 0 ? 20_000 : 1, '.')}34<${number}>`);
    }
  });
}

test('responses of a later turn arrive though the server is then held up for good', async (t) => {
  const source = `
    const waiting = [];
    const server = require('node:http').createServer((req, res) => {
      if (req.url === '/warm') return res.end('warm');
      if (waiting.push(res) === ${CLIENTS}) setImmediate(async () => {
        for (const res of waiting) res.write('<');
        await new Promise(process.nextTick);
        for (const res of waiting) res.end('>');
        for (;;);
      });
    });
    server.listen(0, '127.0.0.1', () => console.log(server.address().port));`;
  const toLastChunk = async (socket) => {
    let answer = '';
    for await (const chunk of socket) if ((answer += chunk).endsWith('\n0\r\n\r\n')) break;
    return answer;
  };
  for (const answer of await burst(t, source, '', CLIENTS, toLastChunk)) {
    assert.ok(answer.endsWith('1\r\n<\r\n1\r\n>\r\n0\r\n\r\n'));
  }
});

test('many requests of one turn, on kept connections, each get their own answer', async (t) => {
  const server = await serve(t, (req, res) => text(req).then((body) => res.end(req.url + body)));
  const ways = [
    async (path) => (await fetchText(server, { path })).text,
    async (path) => (await fetchText(server, { path: '/', method: 'POST' }, path.slice(1))).text,
    async (path) => (await fetch(`http://127.0.0.1:${server.address().port}${path}`)).text(),
  ];
  for (let round = 0; round < 20; round++) {
    const paths = Array.from({ length: 30 }, (_, lane) => `/${round}-${lane}`);
    assert.deepEqual(await Promise.all(paths.map((path, lane) => ways[lane % 3](path))), paths);
  }
});
