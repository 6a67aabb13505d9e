// chrome-remote-interface finds its target and attaches as Chrome and VS Code do.

const assert = require('node:assert/strict');
const { spawn } = require('node:child_process');
const { once } = require('node:events');
const path = require('node:path');
const { test } = require('node:test');
const attach = require('chrome-remote-interface');

const script = path.join(__dirname, '../inspector/fixtures/server.ts');

test('a DevTools client stops in a TypeScript request handler and reads a variable', async (t) => {
  const child = spawn(process.execPath, ['--inspect-wait=0', script]);
  t.after(() => child.kill('SIGKILL'));
  const [, port] = /ws:\/\/127\.0\.0\.1:(\d+)/.exec(await once(child.stderr, 'data'));
  const client = await attach({ host: '127.0.0.1', port });
  t.after(() => client.close());
  const { Debugger, Runtime } = client;

  await Promise.all([Runtime.enable(), Debugger.enable(), Debugger.setAsyncCallStackDepth({ maxDepth: 32 })]);
  await Debugger.setBreakpointByUrl({ urlRegex: 'server\\.ts$', lineNumber: 4 });
  const [[appPort]] = await Promise.all([once(child.stdout, 'data'), Runtime.runIfWaitingForDebugger()]);
  const response = fetch(`http://127.0.0.1:${Number(appPort)}/there`);
  const [frame] = (await Debugger.paused()).callFrames;
  const { result: locals } = await Runtime.getProperties({ objectId: frame.scopeChain[0].object.objectId });
  assert.equal(locals.find(({ name }) => name === 'greeting').value.value, 'héllo /there');
  await Debugger.resume();
  assert.equal(await (await response).text(), 'héllo /there');
});
