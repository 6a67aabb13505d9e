// Sends each message back, as a worker or as a child process.
const { parentPort } = require('node:worker_threads');

parentPort?.on('message', (message) =>
  parentPort.postMessage(message, message instanceof ArrayBuffer ? [message] : []),
);
if (!parentPort) process.on('message', (message) => process.send(message));
