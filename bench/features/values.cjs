// The size is a number of records.
const assert = require('node:assert');
const { AsyncLocalStorage } = require('node:async_hooks');
const { once } = require('node:events');
const { Readable } = require('node:stream');
const { inspect } = require('node:util');
const { Worker } = require('node:worker_threads');
const { records } = require('../inputs.cjs');

const on = (work) => (size) => {
  const [input, twin] = [records(size), records(size)];
  return () => work(input, twin);
};

async function total(items) {
  let sum = 0;
  for await (const { id } of items) sum += id;
  return sum;
}

const storage = new AsyncLocalStorage();

exports.sizes = [5, 5000];
exports.cases = {
  clone: on((input) => structuredClone(input).length),
  'deep-equal': on((input, twin) => assert.deepStrictEqual(input, twin)),
  inspect: on((input) => inspect(input, { maxArrayLength: null }).length),
  'log-to-pipe': on((input) => input.forEach(({ id, name }) => console.log('served %d %s', id, name))),
  'search-params': on(
    (input) => new URLSearchParams(`${new URLSearchParams(input.map((it) => [it.name, it.id]))}`).size,
  ),
  'node-stream': on((input) => total(Readable.from(input))),
  'web-stream': on((input) => total(ReadableStream.from(input).pipeThrough(new TransformStream()))),
  'async-context': on((input) => storage.run(1, () => total(input))),
  worker(size) {
    const echo =
      "const { parentPort } = require('node:worker_threads'); parentPort.on('message', (it) => parentPort.postMessage(it));";
    const [worker, input] = [new Worker(echo, { eval: true }), records(size)];
    return async () => {
      worker.postMessage(input);
      return (await once(worker, 'message'))[0].length;
    };
  },
};
