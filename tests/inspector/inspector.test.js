'use strict';
const assert = require('node:assert');
const { execFileSync, spawn } = require('node:child_process');
const { EventEmitter, once } = require('node:events');
const fs = require('node:fs');
const http = require('node:http');
const { Session } = require('node:inspector/promises');
const { test } = require('node:test');
const { pathToFileURL } = require('node:url');
const vm = require('node:vm');
const { scratch } = require('../support/scratch.js');

const script = `${__dirname}/fixtures/server.ts`;

async function startPaused(t, ...program) {
  const child = spawn(process.execPath, ['--inspect-brk=0', ...program]);
  t.after(() => child.kill('SIGKILL'));
  return [child, new URL(/ws:\S+/.exec(await once(child.stderr, 'data'))[0])];
}

async function attach(url) {
  const socket = new WebSocket(url);
  const events = new EventEmitter();
  socket.addEventListener('message', ({ data }) => {
    const { id, method, params, result } = JSON.parse(data);
    events.emit(id ?? method, result ?? params);
  });
  await once(socket, 'open');
  let id = 0;
  const send = async (method, params) => {
    socket.send(JSON.stringify({ id: ++id, method, params }));
    return (await once(events, id))[0];
  };
  return { socket, events, send };
}

test('a debugger stops in a TypeScript request handler and reads a variable', async (t) => {
  const [child, url] = await startPaused(t, script);
  const { socket, events, send } = await attach(url);
  await send('Debugger.enable');
  await send('Debugger.setBreakpointByUrl', { url: pathToFileURL(script).href, lineNumber: 4 });
  const [[atStart]] = await Promise.all([once(events, 'Debugger.paused'), send('Runtime.runIfWaitingForDebugger')]);
  assert.strictEqual(atStart.callFrames[0].location.lineNumber, 0);
  const [port] = await Promise.all([once(child.stdout, 'data'), send('Debugger.resume')]);
  const response = fetch(`http://127.0.0.1:${Number(port)}/there`, { headers: { connection: 'close' } });
  const [{ callFrames }] = await once(events, 'Debugger.paused');
  const { result } = await send('Debugger.evaluateOnCallFrame', {
    callFrameId: callFrames[0].callFrameId,
    expression: 'greeting',
  });
  assert.strictEqual(result.value, 'héllo /there');
  socket.close();
  assert.strictEqual(await (await response).text(), 'héllo /there');
});

test('the list of targets is refused under a foreign host name', async (t) => {
  const [, { port }] = await startPaused(t, script);
  const statusFor = async (host) =>
    (await once(http.get({ host: '127.0.0.1', port, path: '/json', headers: { host } }), 'response'))[0].resume()
      .statusCode;
  assert.deepStrictEqual([await statusFor('localhost'), await statusFor('rebound.example')], [200, 400]);
});

test('a script can talk to its own inspector', async () => {
  const session = new Session();
  session.connect();
  assert.strictEqual((await session.post('Runtime.evaluate', { expression: '6 * 7' })).result.value, 42);
  await assert.rejects(session.post('No.such'), { code: 'ERR_INSPECTOR_COMMAND' });
  session.disconnect();
});

test('--cpu-prof writes a profile at exit', (t) => {
  const at = scratch(t);
  execFileSync(process.execPath, ['--cpu-prof', '--cpu-prof-name=out', '-e', 'process.exit()'], { cwd: at() });
  assert.strictEqual(JSON.parse(fs.readFileSync(at('out'))).nodes[0].callFrame.functionName, '(root)');
});

for (const ending of ['worker.terminate()', 'worker.unref()', 'process.exit()']) {
  test(`a busy worker writes its profile and coverage after ${ending}`, (t) => {
    const at = scratch(t);
    fs.writeFileSync(
      at('busy.js'),
      `const late = () => require('fs').writeSync(1, 'late');
      process.on('exit', late);
      queueMicrotask(function spin() {
        queueMicrotask(late);
        require('worker_threads').parentPort.postMessage(0);
        for (;;);
      });`,
    );
    const main = `const worker = new worker_threads.Worker('./busy.js').once('message', () => ${ending})`;
    const env = { ...process.env, NODE_V8_COVERAGE: at('counts') };
    const options = { cwd: at(), env, encoding: 'utf8', timeout: 20_000 };
    assert.strictEqual(execFileSync(process.execPath, ['--cpu-prof', '-e', main], options), '');
    assert.strictEqual(fs.globSync('*.cpuprofile', { cwd: at() }).length, 2);
    const scripts = fs
      .readdirSync(at('counts'))
      .flatMap((name) => JSON.parse(fs.readFileSync(at(`counts/${name}`))).result);
    const { functions } = scripts.find(({ url }) => url.endsWith('/busy.js'));
    const countOf = (name) => functions.find(({ functionName }) => functionName === name).ranges[0].count;
    assert.deepStrictEqual([countOf('spin'), countOf('late')], [1, 0]);
  });
}

test('a debugger reaches a worker through the main thread', async (t) => {
  const [, url] = await startPaused(t, '-e', "new worker_threads.Worker('console.log(1)', { eval: true })");
  const { events, send } = await attach(url);
  await send('NodeWorker.enable', { waitForDebuggerOnStart: true });
  const [[worker]] = await Promise.all([
    once(events, 'NodeWorker.attachedToWorker'),
    send('Runtime.runIfWaitingForDebugger'),
  ]);
  const message = JSON.stringify({ id: 1, method: 'Runtime.evaluate', params: { expression: '6 * 7' } });
  const answered = once(events, 'NodeWorker.receivedMessageFromWorker');
  await send('NodeWorker.sendMessageToWorker', { sessionId: worker.sessionId, message });
  assert.deepStrictEqual(
    [worker.waitingForDebugger, JSON.parse((await answered)[0].message).result.result.value],
    [true, 42],
  );
});

test('a pause that only this thread hears of does not block it', async () => {
  const session = new Session();
  session.connect();
  await session.post('Debugger.enable');
  const paused = once(session, 'Debugger.paused');
  vm.runInThisContext('debugger');
  assert.strictEqual((await paused)[0].params.reason, 'other');
  session.disconnect();
});

test('a stack in a timer goes on to where the timer was set', async (t) => {
  const [, url] = await startPaused(t, '-e', '(function arm() { setTimeout(() => { debugger; }); })()');
  const { events, send } = await attach(url);
  await send('Debugger.enable');
  await send('Debugger.setAsyncCallStackDepth', { maxDepth: 8 });
  await Promise.all([once(events, 'Debugger.paused'), send('Runtime.runIfWaitingForDebugger')]);
  const [[{ asyncStackTrace }]] = await Promise.all([once(events, 'Debugger.paused'), send('Debugger.resume')]);
  assert.strictEqual(asyncStackTrace.description, 'Timeout');
  assert.ok(asyncStackTrace.callFrames.some((frame) => frame.functionName === 'arm'));
});

test("the debugger's console has require, and the program does not", async () => {
  const session = new Session();
  session.connect();
  const evaluate = async (expression, includeCommandLineAPI) =>
    (await session.post('Runtime.evaluate', { expression, includeCommandLineAPI })).result.value;
  assert.strictEqual(await evaluate("require('node:path').sep", true), '/');
  assert.strictEqual(await evaluate('typeof require', false), 'undefined');
  session.disconnect();
});
