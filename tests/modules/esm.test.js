const assert = require('node:assert/strict');
const { once } = require('node:events');
const { test } = require('node:test');
const { Worker } = require('node:worker_threads');
const project = require('./fixtures/project.js');

test('bindings are live, also around a cycle', async () => {
  const app = project({
    'a.mjs': 'import { twice } from "./b.mjs"; export let count = await 0; export const add = () => count++; twice();',
    'b.mjs': 'import { add } from "./a.mjs"; export function twice() { add(); add(); }',
  });
  assert.equal((await app.import('a.mjs')).count, 2);
});

test('CommonJS gives named exports, its own and those it passes on', async () => {
  const app = project({
    'a.cjs': 'module.exports = require("./b.cjs")',
    'b.cjs': 'exports.seen = 1; exports["hid" + "den"] = 2',
    'c.mjs': 'import { hidden } from "./a.cjs"',
  });
  const { seen, default: whole } = await app.import('a.cjs');
  assert.deepEqual([seen, whole.hidden], [1, 2]);
  assert.equal(whole, app.require('b.cjs'));
  await assert.rejects(app.import('c.mjs'), /Named export 'hidden' not found/);
});

test('require runs an ES module, unless it must wait or is already running', async () => {
  const app = project({
    'plain.js': 'export default 1',
    'chosen.mjs': 'const a = 2; export { a as "module.exports" }',
    'waits.mjs': 'export default await 3',
    'cycle.mjs': 'import "./back.cjs"',
    'back.cjs': 'require("./cycle.mjs")',
  });
  assert.deepEqual({ ...app.require('plain.js') }, { __esModule: true, default: 1 });
  assert.equal(app.require('chosen.mjs'), 2);
  assert.throws(() => app.require('waits.mjs'), { code: 'ERR_REQUIRE_ASYNC_MODULE' });
  assert.equal((await app.import('waits.mjs')).default, 3);
  await assert.rejects(app.import('cycle.mjs'), { code: 'ERR_REQUIRE_CYCLE_MODULE' });
});

test('JSON needs its attribute and is shared with require', async () => {
  const app = project({ 'a.json': '[1]' });
  await assert.rejects(app.import('a.json'), { code: 'ERR_IMPORT_ATTRIBUTE_MISSING' });
  assert.equal((await app.import('a.json', { with: { type: 'json' } })).default, app.require('a.json'));
});

test('data: URLs and import.meta', async () => {
  assert.equal((await import('data:text/javascript,export default "é%20%25"')).default, 'é %');
  const app = project({ 'a b.mjs': 'export default import.meta' });
  const { default: meta } = await app.import('a b.mjs');
  assert.deepEqual([meta.filename, meta.main, meta.resolve('fs')], [app.at('a b.mjs'), false, 'node:fs']);
  assert.equal(meta.resolve('./none.js'), `file://${app.at('none.js')}`);
});

test('every way to import a builtin reaches its lazy exports', () => {
  const app = project({});
  for (const source of [
    'import { promises as it } from "fs";',
    'import { \\u0070romises as it } from "fs";',
    'import * /* " */ as fs from "fs"; const it = fs["prom" + "ises"];',
    'const it = (await import("fs"))["prom" + "ises"];',
  ]) {
    assert.equal(app.run(['-e', `${source} console.log(typeof it.open)`]).stdout, 'function\n', source);
  }
});

test('a long chain of imports loads', async () => {
  const links = Array.from({ length: 500 }, (_, at) => [`${at}.mjs`, `export { end } from "./${at + 1}.mjs"`]);
  const app = project({ ...Object.fromEntries(links), '500.mjs': 'export const end = true' });
  assert.equal((await app.import('0.mjs')).end, true);
});

test('an entry that waits for ever exits with 13', () => {
  const { status, stderr } = project({ 'a.js': 'await new Promise(() => {})' }).run(['a.js']);
  assert.equal(status, 13);
  assert.match(stderr, /unsettled top-level await at .*a\.js:1/);
});

test('WebAssembly imports as a module', async () => {
  const answer = '0061736d01000000 0105016000017f 03020100 07050101660000 0a06010400412a0b';
  const app = project({ 'a.wasm': Buffer.from(answer.replaceAll(' ', ''), 'hex') });
  assert.equal((await app.import('a.wasm')).f(), 42);
});

test('TypeScript keeps its positions, and what cannot be erased is refused', async () => {
  const app = project({
    'a.ts': 'interface A {\n}\nexport const fail = (a: A): never => { throw new Error() }',
    'b.cts': 'enum E {}',
    'node_modules/c/index.ts': '',
  });
  assert.throws((await app.import('a.ts')).fail, ({ stack }) => stack.includes('a.ts:3:46'));
  assert.throws(() => app.require('b.cts'), { code: 'ERR_UNSUPPORTED_TYPESCRIPT_SYNTAX' });
  assert.throws(() => app.require('node_modules/c/index.ts'), { code: 'ERR_UNSUPPORTED_NODE_MODULES_TYPE_STRIPPING' });
});

test('a worker can be terminated in the midst of import()', async () => {
  const source = `
    const { parentPort } = require('worker_threads');
    require('diagnostics_channel').subscribe('tracing:module.import:start', () => { parentPort.postMessage(0); for (;;); });
    import('node:os');`;
  const worker = new Worker(source, { eval: true });
  await once(worker, 'message');
  assert.equal(await worker.terminate(), 1);
});
