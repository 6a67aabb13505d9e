const assert = require('node:assert/strict');
const { test } = require('node:test');
const { program } = require('../support/programs.js');

test('beforeExit can give the loop more work', () => {
  const { stdout, status } = program(() => {
    process.once('beforeExit', () => setImmediate(() => (process.exitCode = '4')));
    process.on('exit', (code) => console.log(code));
  });
  assert.deepEqual([stdout, status], ['4\n', 4]);
});

test('an uncaught error shows its line, its stack and its properties', () => {
  const { stderr, status } = program(() => {
    throw Object.assign(new Error('boom'), { detail: 1 });
  });
  assert.match(stderr, /^\[eval\]:2\n {4}throw Object.*\n {4}\^\n\nError: boom\n {4}at [^]*detail: 1/);
  assert.equal(status, 1);
});

test('a handler that throws gives code 7', () => {
  const { status } = program(() => {
    process.on('uncaughtException', () => assert.fail());
    throw 1;
  });
  assert.equal(status, 7);
});

test('ticks that keep throwing do not starve the loop', () => {
  const { status } = program(() => {
    const fail = () => process.nextTick(() => assert.fail());
    process.on('uncaughtException', fail);
    fail();
    setImmediate(process.exit, 3);
  });
  assert.equal(status, 3);
});

test('a rejection is fatal unless a mode or a listener says otherwise', () => {
  const reject = () => void Promise.reject('why');
  assert.match(program(reject).stderr, /reason "why"[^]*ERR_UNHANDLED_REJECTION/);
  assert.equal(program(reject, ['--unhandled-rejections=warn']).status, 0);
  const { stdout } = program(() => {
    process.on('unhandledRejection', (_, promise) => setImmediate(() => promise.catch(() => {})));
    process.on('rejectionHandled', () => console.log('late'));
    Promise.reject(1);
  });
  assert.equal(stdout, 'late\n');
});

test('a signal is fatal again once its last listener has gone', () => {
  const { stdout, signal } = program(() => {
    setInterval(() => {}, 1000);
    process.once('SIGTERM', (name) => (console.log(name), process.kill(process.pid)));
    process.kill(process.pid);
  });
  assert.deepEqual([stdout, signal], ['SIGTERM\n', 'SIGTERM']);
});

test('WebAssembly that is still compiling keeps the program alive', () => {
  const { stdout } = program(() => WebAssembly.compile(Buffer.from('\0asm\x01\0\0\0')).then(() => console.log('done')));
  assert.equal(stdout, 'done\n');
});
