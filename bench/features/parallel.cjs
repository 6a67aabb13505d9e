// Workers and child processes. The size is a number of records, messages or bytes.
const childProcess = require('node:child_process');
const { once } = require('node:events');
const { setTimeout: sleep } = require('node:timers/promises');
const { promisify } = require('node:util');
const { MessageChannel, Worker } = require('node:worker_threads');
const { bytes, count, on, records, sized, together } = require('../inputs.cjs');

const ECHO = `${__dirname}/parts/echo.cjs`;

const roundTrip = (open, send) => (size) => {
  const [peer, input] = [open(), records(size)];
  return async () => {
    send(peer, input);
    return (await once(peer, 'message'))[0].at(-1).name;
  };
};

const burst = (open, send) => (size) => {
  const [peer, input] = [open(), records(size)];
  let [left, onAll] = [0];
  peer.on('message', ({ id }) => --left === 0 && onAll(id));
  return () =>
    new Promise((resolve) => {
      [left, onAll] = [size, resolve];
      for (const record of input) send(peer, record);
    });
};

function loopedPort() {
  const { port1, port2 } = new MessageChannel();
  port2.on('message', (message) => port2.postMessage(message));
  return port1;
}

const post = (peer, message) => peer.postMessage(message);
const [worker, child] = [() => new Worker(ECHO), () => childProcess.fork(ECHO)];
const piped = (work) => sized([200, 1_000_000], on(bytes, work));

exports.sizes = [5, 1000];
exports.cases = {
  'worker-round-trip': roundTrip(worker, post),
  // After a pause, Linux tends to wake both threads on one core.
  'worker-after-pause': sized([100, 1000], (size) => {
    const trip = roundTrip(worker, post)(1);
    return async () => {
      await sleep(2);
      for (let left = size; left > 1; left--) await trip();
      return trip();
    };
  }),
  'worker-burst': burst(worker, post),
  'port-burst': burst(loopedPort, post),
  'worker-transfer': sized([200, 1_000_000], (size) => {
    const peer = worker();
    let buffer = new ArrayBuffer(size);
    return async () => {
      peer.postMessage(buffer, [buffer]);
      [buffer] = await once(peer, 'message');
      return buffer.byteLength;
    };
  }),
  'worker-start': sized(
    [1, 10],
    together(async () => (await once(new Worker('process.exit(3)', { eval: true }), 'exit'))[0]),
  ),
  'ipc-round-trip': roundTrip(child, (peer, message) => peer.send(message)),
  'ipc-burst': burst(child, (peer, message) => peer.send(message)),
  'spawn-sync': piped((input) => childProcess.execFileSync('cat', { input }).length),
  'spawn-stream': piped((input) => {
    const { stdin, stdout } = childProcess.spawn('cat');
    stdin.end(input);
    return count(stdout);
  }),
  'spawn-callback': sized(
    [1, 10],
    together(async (index) => Number((await promisify(childProcess.execFile)('echo', [`${index}`])).stdout)),
  ),
};
