const assert = require('node:assert/strict');
const { spawn } = require('node:child_process');
const { once } = require('node:events');
const net = require('node:net');
const { text } = require('node:stream/consumers');
const { test } = require('node:test');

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

test('requests that arrive in one turn each get their own bytes, in order, even if the last one exits', async () => {
  const server = spawn(process.execPath, ['-e', SERVER], { stdio: ['ignore', 'pipe', 'inherit'] });
  const port = Number((await once(server.stdout, 'data'))[0]);
  const ask = (socket, path) =>
    new Promise((resolve) => socket.write(`GET ${path} HTTP/1.1\r\nHost: x\r\n\r\n`, resolve));
  const sockets = Array.from({ length: CLIENTS }, () => net.connect(port, '127.0.0.1'));
  await Promise.all(
    sockets.flatMap((socket) => [ask(socket, '/warm'), once(socket, 'readable').then(() => socket.read())]),
  );

  // Stopped, the server finds them all waiting when it wakes.
  server.kill('SIGSTOP');
  await Promise.all(sockets.map((socket, number) => ask(socket, `/${number}`)));
  server.kill('SIGCONT');
  for (const [number, answer] of (await Promise.all(sockets.map(text))).entries()) {
    const body = number % 3 === 0 ? `\\d\\r\\n<${number}>\\r\\n0\\r\\n\\r\\n` : `<${number}>`;
    assert.match(
      answer,
      new RegExp(`^HTTP/1.1 200 OK\\r\\n[^<]*\\r\\n\\r\\n${body}${number % 5 === 0 ? '\\|after' : ''}$`),
    );
  }
});
