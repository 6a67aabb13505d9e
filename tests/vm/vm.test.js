const assert = require('node:assert/strict');
const { test } = require('node:test');
const vm = require('node:vm');
const { program } = require('../support/programs.js');

test('a context reads and writes its sandbox, and has built-ins of its own', () => {
  const sandbox = { given: 1, gone: 2 };
  const array = vm.runInNewContext(
    'var a = given + 1; let hidden; this[0] = a; function f() {} delete gone; []',
    sandbox,
  );
  assert.deepEqual(Object.keys(sandbox).sort(), ['0', 'a', 'f', 'given']);
  assert.equal(sandbox[0], 2);
  assert.ok(Array.isArray(array) && !(array instanceof Array));
  assert.equal(vm.runInContext('typeof process + typeof hidden', sandbox), 'undefinedundefined');
  assert.throws(() => vm.runInContext('"use strict"; undeclared = 1', sandbox), { name: 'ReferenceError' });
});

test("strict code's assignments reach the sandbox", () => {
  const sandbox = { given: 1 };
  vm.runInNewContext('"use strict"; var a; a = 1; Array = 2; given = 3; this.b = 4; b++; this[0] = 6', sandbox);
  assert.deepEqual(sandbox, { 0: 6, given: 3, a: 1, Array: 2, b: 5 });
  assert.throws(() => vm.runInContext('"use strict"; c = () => {}', sandbox), { name: 'ReferenceError' });
  vm.runInContext(
    'for (let i = 0; i < 50; i++) { this.again = i; if (!("again" in this)) throw i; delete this.again }',
    sandbox,
  );
});

test("what a sandbox's accessor throws reaches the script", () => {
  const fail = () => assert.fail('refused');
  const sandbox = Object.defineProperty({}, 'a', { get: fail, set: fail });
  for (const source of ['a', 'a = 1']) assert.throws(() => vm.runInNewContext(source, sandbox), /refused/);
});

test('a timeout stops loops, also in microtasks, and the program goes on', () => {
  const timedOut = { code: 'ERR_SCRIPT_EXECUTION_TIMEOUT' };
  assert.throws(() => vm.runInThisContext('for (;;);', { timeout: 5 }), timedOut);
  const options = { timeout: 5, microtaskMode: 'afterEvaluate' };
  assert.throws(() => vm.runInNewContext('Promise.resolve().then(() => { for (;;); })', {}, options), timedOut);
  assert.equal(vm.runInThisContext('1 + 1', { timeout: 60_000 }), 2);
});

test('code generation can be forbidden', () => {
  const context = vm.createContext({}, { codeGeneration: { strings: false, wasm: false } });
  assert.throws(() => vm.runInContext('eval("1")', context), { name: 'EvalError' });
  const emptyModule = 'new WebAssembly.Module(new Uint8Array([0, 97, 115, 109, 1, 0, 0, 0]))';
  assert.throws(() => vm.runInContext(emptyModule, context), { name: 'CompileError' });
});

test('cached data is accepted for its own source only', () => {
  const cachedData = new vm.Script('"cached"').createCachedData();
  assert.equal(new vm.Script('"cached"', { cachedData }).cachedDataRejected, false);
  assert.equal(new vm.Script('"something else"', { cachedData }).cachedDataRejected, true);
});

test('compileFunction takes parameters and scopes, and refuses bad ones', () => {
  assert.equal(vm.compileFunction('return a + b', ['a'], { contextExtensions: [{ b: 2 }] })(1), 3);
  assert.throws(() => vm.compileFunction('}); (function () {'), SyntaxError);
  assert.throws(() => vm.compileFunction('', ['not a name']), SyntaxError);
});

test('import() works only where it is allowed', async () => {
  await assert.rejects(vm.runInThisContext('import("node:fs")'), { code: 'ERR_VM_DYNAMIC_IMPORT_CALLBACK_MISSING' });
  await assert.rejects(vm.runInNewContext('eval(`import("node:fs")`)'), {
    code: 'ERR_VM_DYNAMIC_IMPORT_CALLBACK_MISSING',
  });
});

test('modules link and run in a context', () => {
  async function main() {
    const context = vm.createContext({ seen: [] });
    const initializeImportMeta = (meta) => (meta.name = 'root');
    const root = new vm.SourceTextModule('import { a } from "a"; seen.push(await a, import.meta.name)', {
      context,
      initializeImportMeta,
    });
    const made = new vm.SyntheticModule(['a'], () => made.setExport('a', 1), { context });
    await root.link(() => made);
    await root.evaluate();
    console.log(root.status, ...context.seen);
  }
  const { stdout } = program(main, ['--experimental-vm-modules']);
  assert.equal(stdout, 'evaluated 1 root\n');
});

test('the main Error.prepareStackTrace serves a context that has none', (t) => {
  assert.match(vm.runInNewContext('new Error("a").stack'), /^Error: a\n {4}at evalmachine/);
  const original = Error.prepareStackTrace;
  t.after(() => (Error.prepareStackTrace = original));
  Error.prepareStackTrace = () => 'outer';
  assert.equal(vm.runInNewContext('new Error().stack'), 'outer');
  assert.equal(vm.runInNewContext('Error.prepareStackTrace = () => "own"; new Error().stack'), 'own');
  const throwing = 'Error.prepareStackTrace = () => { throw 7 }; try { new Error().stack } catch (thrown) { thrown }';
  assert.equal(vm.runInNewContext(throwing), 7);
});

test("a timeout also stops a sandbox's own traps", () => {
  for (const trap of ['get', 'set', 'has', 'getOwnPropertyDescriptor']) {
    const sandbox = new Proxy(
      { a: 1 },
      {
        [trap]() {
          for (;;);
        },
      },
    );
    const source = 'for (;;) { a = a; "a" in this; Object.getOwnPropertyDescriptor(this, "a"); }';
    assert.throws(
      () => vm.runInNewContext(source, sandbox, { timeout: 5 }),
      { code: 'ERR_SCRIPT_EXECUTION_TIMEOUT' },
      trap,
    );
  }
});

test('contexts share nothing, and those in use outlive the collection of the others', () => {
  const kept = [];
  for (let index = 0; index < 700; index++) {
    const read = vm.runInNewContext('Array.count = (Array.count ?? 0) + 1; () => [Array.count, index]', { index });
    if (index % 299 === 0) kept.push(read);
  }
  assert.equal(kept.map((read) => read()).join(' '), '1,0 1,299 1,598');
});

test('the global object is what the sandbox sees of itself, also through an heir', () => {
  const sandbox = { given: 1 };
  sandbox.self = sandbox;
  const source = 'const heir = Object.create(globalThis); `${self === globalThis} ${heir.self === this} ${heir.given}`';
  assert.equal(vm.runInNewContext(source, sandbox), 'true true 1');
});
