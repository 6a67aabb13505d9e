const assert = require('node:assert/strict');
const { execFileSync, spawn } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');
const { outputOf } = require('../support/programs.js');

test('the binary takes V8 from its supply, and nothing of Node or libuv', () => {
  const listing = execFileSync('nm', ['--dynamic', '--undefined-only', '--demangle', process.execPath], {
    encoding: 'utf8',
  });
  assert.match(listing, / epoll_wait/);
  assert.doesNotMatch(listing, /\b(node::|uv_|napi_)/);
  assert.doesNotMatch(fs.readFileSync('/proc/self/maps', 'utf8'), /libuv/);
});

const usesSharedV8 = fs.readFileSync('/proc/self/maps', 'utf8').includes('libabsl_');

test("the shared V8 finds the binary's stand-ins", { skip: !usesSharedV8 || process.arch !== 'x64' }, () => {
  const listing = execFileSync('nm', ['--dynamic', '--defined-only', '--demangle', process.execPath], {
    encoding: 'utf8',
  });
  assert.match(listing, /UnscaledCycleClock::Frequency/);
  assert.match(listing, /pthread_getattr_np/);
});

test('Intl has its data', () => {
  assert.equal(new Intl.NumberFormat('de').format(1234.5), '1.234,5');
  assert.equal(new Intl.DateTimeFormat('es', { month: 'long', timeZone: 'UTC' }).format(0), 'enero');
});

test('writes to a small typed array are not lost', () => {
  const small = new Uint8Array(4);
  new TextEncoder().encodeInto('abcd', small);
  assert.deepEqual([...small], [97, 98, 99, 100]);
});

test("V8's background work reaches the loop", async () => {
  assert.ok((await WebAssembly.compile(Uint8Array.of(0, 97, 115, 109, 1, 0, 0, 0))) instanceof WebAssembly.Module);
});

test('each process has random numbers of its own, snapshot or not', () => {
  const draw = () => outputOf(['-p', 'Math.random()']);
  assert.notEqual(draw(), draw());
});

test('every public module loads by itself, whatever the snapshot holds', () => {
  const { builtinModules } = require('node:module');
  assert.ok(builtinModules.includes('http'));
  for (const name of builtinModules) outputOf(['--no-warnings', '-e', `require('${name}')`]);
});

test("the README's example serves", async (t) => {
  const example = path.join(__dirname, '../../examples/hello.js');
  const server = spawn(process.execPath, [example], { env: { ...process.env, PORT: '0' } });
  t.after(() => server.kill());
  const [address] = /http:\S+/.exec((await once(server.stdout, 'data'))[0]);
  assert.equal(await (await fetch(address)).text(), 'Hello from Rondo\n');
});

test('the heap asks for huge pages', { skip: !fs.existsSync('/sys/kernel/mm/transparent_hugepage') }, () => {
  const objects = Array.from({ length: 1e6 }, (_, index) => ({ index }));
  assert.match(fs.readFileSync('/proc/self/smaps', 'utf8'), /^VmFlags:.* hg/m);
  assert.ok(objects.every(({ index }, place) => index === place));
});

test('what start-up read is given back, and can be read again', () => {
  const program = `
    const mapped = () => Number(/RssFile:\\s+(\\d+)/.exec(require('fs').readFileSync('/proc/self/status', 'utf8'))[1]);
    const before = mapped();
    const poll = setInterval(() => {
      if (before - mapped() < 1024) return;
      clearInterval(poll);
      console.log(require('vm').runInNewContext('1 + 1'));
    }, 300);`;
  assert.equal(execFileSync(process.execPath, ['-e', program], { encoding: 'utf8', timeout: 30_000 }), '2\n');
});
