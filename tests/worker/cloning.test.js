const assert = require('node:assert/strict');
const { once } = require('node:events');
const { test } = require('node:test');
const v8 = require('node:v8');
const { moveMessagePortToContext, receiveMessageOnPort } = require('node:worker_threads');

test('a clone keeps cycles and kinds', () => {
  const value = { map: new Map([[1n, /x/g]]), bytes: new Uint16Array([1]), error: new RangeError('r') };
  value.self = value;
  const copy = structuredClone(value);
  assert.deepEqual(copy, value);
  assert.equal(copy.self, copy);
});

test('a failed clone detaches nothing', () => {
  const [buffer, { port1 }] = [new ArrayBuffer(4), new MessageChannel()];
  assert.throws(() => structuredClone([buffer, port1, () => {}], { transfer: [buffer, port1] }), {
    name: 'DataCloneError',
  });
  assert.equal(structuredClone([buffer, port1], { transfer: [buffer, port1] })[0].byteLength, 4);
  assert.equal(buffer.detached, true);
});

test('memory that others rely on cannot be transferred', () => {
  for (const { buffer } of [Buffer.from('pooled'), new WebAssembly.Memory({ initial: 1 })]) {
    assert.throws(() => structuredClone(buffer, { transfer: [buffer] }), { name: 'DataCloneError' });
  }
});

test('messages sent before a close all arrive, also through a port that has moved', async () => {
  const { port1, port2 } = new MessageChannel();
  for (let count = 0; count < 3000; count++) port1.postMessage(count);
  port1.close();
  const moved = structuredClone(port2, { transfer: [port2] });
  assert.deepEqual(receiveMessageOnPort(moved), { message: 0 });
  let next = 1;
  moved.on('message', (count) => assert.equal(count, next++));
  await once(moved, 'close');
  assert.equal(next, 3000);
});

test('a long chain of unread ports is closed without recursion', async () => {
  const { port1: innermost, port2: watcher } = new MessageChannel();
  let outermost = innermost;
  for (let depth = 0; depth < 10_000; depth++) {
    const { port1, port2 } = new MessageChannel();
    port1.postMessage(null, [outermost]);
    port1.close();
    outermost = port2;
  }
  outermost.close();
  await once(watcher, 'close');
});

test('v8.serialize writes the bytes that Node does', () => {
  const bytes = v8.serialize({ a: Buffer.from('hi'), b: new Uint16Array([7]) });
  assert.equal(bytes.toString('hex'), 'ff0f6f2201615c0a0268692201625c040207007b02');
  assert.deepEqual(v8.deserialize(bytes), { a: Buffer.from('hi'), b: new Uint16Array([7]) });
});

test('damaged bytes give an error, never a crash', () => {
  const bytes = v8.serialize([new Float64Array(2), new Map([['k', /x/]]), new Error('e'), 2n ** 70n]);
  for (let length = 0; length < bytes.length; length++) assert.throws(() => v8.deserialize(bytes.subarray(0, length)));
  for (const tag of 'uw\\tpm')
    assert.throws(() => v8.deserialize(Buffer.from(`\xff\x0f${tag}\x7f\x7f`, 'latin1')), Error);
});

test('a port in another context gets its messages as objects of that context', async () => {
  const vm = require('node:vm');
  const [context, { port1, port2 }] = [vm.createContext(), new MessageChannel()];
  context.port = moveMessagePortToContext(port1, context);
  vm.runInContext('port.onmessage = ({ data }) => port.postMessage(data instanceof Array); port.start()', context);
  port2.postMessage([]);
  assert.deepEqual(await once(port2, 'message'), [true]);
  port2.close();
});
