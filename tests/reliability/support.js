'use strict';
const { spawn } = require('node:child_process');
const { once } = require('node:events');
const http = require('node:http');
const net = require('node:net');
const path = require('node:path');
const { createInterface } = require('node:readline');
const { buffer } = require('node:stream/consumers');
const { setTimeout: sleep } = require('node:timers/promises');

const HOST = '127.0.0.1';
const fixture = (name) => path.join(__dirname, 'fixtures', name);

/** Starts the runtime after a shell command, such as `ulimit -n 64`. */
function spawnAfter(command, args, options) {
  return spawn('sh', ['-c', `${command} && exec "$@"`, 'sh', process.execPath, ...args], options);
}

async function request(port, target, { body, transport = http, ...options } = {}) {
  const method = body === undefined ? 'GET' : 'POST';
  const sent = transport.request({ host: HOST, port, path: target, method, agent: false, ...options });
  const response = await new Promise((resolve, reject) => {
    // A refusal may close the connection under the rest of the body, and an unwanted upgrade gives no error.
    sent.on('response', resolve).on('error', reject);
    sent.on('close', () => reject(new Error('closed without a response'))).end(body);
  });
  const bytes = await buffer(response);
  return { status: response.statusCode, headers: response.headers, bytes, text: bytes.toString() };
}

/** Starts fixtures/server.js with these options of `http.createServer`. */
async function launch({
  settings = {},
  before = 'true',
  args = [fixture('server.js'), JSON.stringify(settings)],
} = {}) {
  const child = spawnAfter(before, args, { stdio: ['ignore', 'pipe', 'inherit'] });
  process.once('exit', () => child.kill('SIGKILL'));
  for await (const line of createInterface(child.stdout)) {
    if (!line.startsWith('{')) continue;
    const ports = JSON.parse(line);
    const state = async () => JSON.parse((await request(ports.port, '/state')).text);
    return { ...ports, child, state };
  }
  throw new Error('the server did not start');
}

/** A server that ends with the test. */
async function serve(t, options) {
  const server = await launch(options);
  t.after(() => server.child.kill('SIGKILL'));
  return server;
}

async function connect(port) {
  const socket = net.connect(port, HOST).on('error', () => {});
  await once(socket, 'connect');
  return socket;
}

/** All that a socket receives until it is closed or reset. */
function received(socket) {
  let text = '';
  socket.on('data', (chunk) => (text += chunk.toString('latin1')));
  return new Promise((resolve) => socket.on('close', () => resolve(text)));
}

/** Asks until the answer passes. The test's own timeout ends a wait in vain. */
async function eventually(ask, passes) {
  for (;;) {
    const answer = await ask();
    if (passes(answer)) return answer;
    await sleep(20);
  }
}

/** Asks until the answer has stopped changing, and gives it. */
async function settled(ask) {
  let last;
  let repeats = 0;
  return eventually(ask, (answer) => {
    repeats = answer === last ? repeats + 1 : 0;
    last = answer;
    return repeats === 5;
  });
}

/** Fails if `work` has not ended after far longer than it needs. */
function within(work, what) {
  const { promise, reject } = Promise.withResolvers();
  const timer = setTimeout(() => reject(new Error(`${what} never ended`)), 30_000);
  return Promise.race([work, promise]).finally(() => clearTimeout(timer));
}

const head = (line, ...fields) => [`${line} HTTP/1.1`, 'Host: h', ...fields, '', ''].join('\r\n');

module.exports = {
  HOST,
  connect,
  eventually,
  fixture,
  head,
  launch,
  received,
  request,
  serve,
  settled,
  spawnAfter,
  within,
};
