'use strict';
// Functions that start a program or reach a peer. The program and the peer are fixed here, and only the listed
// options get through, so no generated value can become a command, a pid, a host or a port.
const childProcess = require('node:child_process');
const cluster = require('node:cluster');
const dgram = require('node:dgram');
const dns = require('node:dns');
const { once } = require('node:events');
const fs = require('node:fs');
const http = require('node:http');
const http2 = require('node:http2');
const inspector = require('node:inspector');
const net = require('node:net');
const path = require('node:path');
const tls = require('node:tls');
const { Worker, setEnvironmentData } = require('node:worker_threads');
const { identity } = require('../../tls/support.js');
const { HOST, close, ignore, withOwner } = require('./instances.js');

/** It ignores its arguments and its input. */
const HARMLESS = ['/usr/bin/true', '/bin/true'].find(fs.existsSync);
/** How often a function that starts a thread or a runtime may be called. */
const FEW = 100;

const CHILD = 'cwd env stdio detached timeout killSignal maxBuffer encoding input serialization signal';
const SOCKET = 'onread allowHalfOpen noDelay keepAlive keepAliveInitialDelay timeout signal highWaterMark';
const SECURE = 'servername session ALPNProtocols ciphers ca key cert pfx minDHSize pskCallback requestOCSP';
const REQUEST = 'method path headers auth timeout maxHeaderSize setHost uniqueHeaders signal';
const SESSION = 'settings maxSessionMemory maxHeaderListPairs paddingStrategy remoteCustomSettings';
const INIT = 'method headers body signal redirect integrity duplex keepalive referrer cache mode credentials';
const THREAD = 'workerData transferList argv env name stdin stdout trackUnmanagedFds';
const RESOURCES = 'maxOldGenerationSizeMb maxYoungGenerationSizeMb codeRangeSizeMb stackSizeMb';
const QUERIES = Object.keys(dns).filter((name) => /^(resolve|reverse)/.test(name));

/** The `fixed` options, and getters that pass the listed ones on from a generated value. */
function only(names, given, fixed) {
  const getter = (name) => [name, { enumerable: true, get: () => given?.[name] }];
  return Object.defineProperties({ ...fixed }, Object.fromEntries(names.split(' ').map(getter)));
}

/** Lets it begin its work, and then ends it. */
function briefly(made, end = close) {
  setTimeout(end, 20, made);
  return made;
}

function emptyScript() {
  fs.writeFileSync('empty.js', '');
  return path.resolve('empty.js');
}

function forkWorker(settings, env) {
  cluster.setupPrimary({ exec: emptyScript(), execArgv: [], args: [], silent: true, serialization: 'json' });
  cluster.setupPrimary(settings);
  return cluster.fork(env);
}

function startThread(source, options) {
  const worker = new Worker(source, Object.assign(options, { eval: true }));
  return withOwner({ close: () => worker.terminate() }, worker);
}

function inspect(use) {
  const session = new inspector.Session();
  session.connect();
  briefly(session, () => session.disconnect());
  return use(session);
}

function processes() {
  const functions = {};
  for (const name of ['spawn', 'spawnSync', 'execFile', 'execFileSync']) {
    functions[`child_process.${name}`] = (options, word, done) =>
      childProcess[name](HARMLESS, [word], only(CHILD, options), done);
  }
  for (const name of ['exec', 'execSync']) {
    functions[`child_process.${name}`] = (options, done) => childProcess[name](HARMLESS, only(CHILD, options), done);
  }
  return {
    ...functions,
    'child_process.fork': (options, word) =>
      childProcess.fork('empty.js', [word], only(CHILD, options, { execPath: HARMLESS })),
    'cluster.Worker': (options) => new cluster.Worker(only('id state', options)),
    'cluster.disconnect': (done) => cluster.disconnect(done),
    'inspector.post': (given, done) =>
      inspect((session) => session.post('Runtime.getProperties', only('objectId ownProperties', given), done)),
    'inspector.postAny': (...values) => inspect((session) => session.post(...values)),
    'process.title': (title) => (process.title = title),
    // These put back what they change, for the sake of later calls.
    'worker_threads.setEnvironmentData': (key, value) => [setEnvironmentData(key, value), setEnvironmentData(key)],
    'process.umask': (mask) => process.umask(process.umask(mask)),
    'process.exitCode': (code) => ([process.exitCode, process.exitCode] = [code, undefined]),
    'process.env': (name, value) => [(process.env[name] = value), process.env[name], delete process.env[name]],
  };
}

async function listen(server) {
  await once(server.listen(0, HOST).unref(), 'listening');
  return { host: HOST, port: server.address().port };
}

async function clients() {
  const answer = (request, response) => response.end('a');
  const plain = await listen(http.createServer(answer));
  const secure = await listen(tls.createServer(identity('server'), (socket) => socket.end()));
  const multiplexed = await listen(http2.createServer(answer));
  const address = `${HOST}:${plain.port}`;
  return {
    'global.fetch': (init) => fetch(`http://${address}/`, only(INIT, init)).then((response) => response.bytes()),
    'global.WebSocket': (init) => briefly(new WebSocket(`ws://${address}/`, only('protocols headers', init))),
    'http.request': (options, ...body) =>
      briefly(http.request(only(REQUEST, options, { ...plain, agent: false }))).end(...body),
    'http2.connect': (options) => briefly(http2.connect(`http://${HOST}:${multiplexed.port}`, only(SESSION, options))),
    'net.connect': (options) => briefly(net.connect(only(SOCKET, options, plain))),
    'tls.connect': (options) => briefly(tls.connect(only(SECURE, options, { ...secure, rejectUnauthorized: false }))),
  };
}

/** Every question goes to a mock, which knows no name. */
async function datagrams() {
  const [IS_RESPONSE, NO_SUCH_NAME] = [0x80, 3];
  const mock = dgram.createSocket('udp4').bind(0, HOST).unref();
  mock.on('message', (question, { port }) => {
    if (question.length > 12) mock.send(question.fill(IS_RESPONSE, 2, 3).fill(NO_SUCH_NAME, 3, 4), port, HOST);
  });
  await once(mock, 'listening');
  const { port } = mock.address();
  function resolver(options) {
    const made = new dns.Resolver(only('timeout tries maxTimeout', options));
    made.setServers([`${HOST}:${port}`]);
    return briefly(made, () => made.cancel());
  }
  const query = (name) => [`dns.${name}`, (...values) => resolver()[name](...values)];
  return {
    ...Object.fromEntries(QUERIES.map(query)),
    'dns.Resolver': (options) => resolver(options).resolve4('a.test', ignore),
    'Udp.send': (message) => briefly(dgram.createSocket('udp4').bind(0, HOST)).send(message, port, HOST),
  };
}

const SLOW_STARTS = {
  'cluster.fork': (settings, env) => briefly(forkWorker(only('args serialization', settings), env)),
  'worker_threads.Worker': (options) => briefly(startThread('', only(THREAD, options))),
  'worker_threads.resourceLimits': (limits) => briefly(startThread('', { resourceLimits: only(RESOURCES, limits) })),
};

/** Their methods can reach only the process or thread that is made here. */
const STARTED = {
  ChildProcess() {
    const child = childProcess.spawn('cat', { stdio: ['pipe', 'ignore', 'ignore', 'ipc'] });
    return withOwner({ close: () => child.kill('SIGKILL') }, child);
  },
  ClusterWorker: () => forkWorker({}),
  Thread: () => startThread('setInterval(() => {}, 1000)', {}),
};

async function listPinned() {
  const target = ([name, run]) => ({ name, run, receiver: ignore });
  return [
    ...Object.entries({ ...processes(), ...(await clients()), ...(await datagrams()) }).map(target),
    ...Object.entries(SLOW_STARTS).map((entry) => ({ ...target(entry), mostCalls: FEW })),
  ];
}

module.exports = { FEW, STARTED, listPinned };
