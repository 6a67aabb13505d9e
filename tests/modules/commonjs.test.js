const assert = require('node:assert/strict');
const fs = require('node:fs');
const Module = require('node:module');
const { test } = require('node:test');
const project = require('./fixtures/project.js');

test('a cycle sees the exports made so far', () => {
  const app = project({
    'a.js': 'exports.early = 1; exports.b = require("./b"); exports.late = 2;',
    'b.js': 'module.exports = Object.keys(require("./a"));',
  });
  assert.deepEqual(app.require('a.js'), { early: 1, b: ['early'], late: 2 });
});

test('a module that throws is loaded afresh', () => {
  const app = project({ 'a.js': 'throw new Error("first")' });
  assert.throws(() => app.require('a.js'), /first/);
  app.write('a.js', 'module.exports = 2');
  assert.equal(app.require('a.js'), 2);
});

test('a missing module names its requirers, and is found once written', () => {
  const app = project({ 'a.js': 'module.exports = () => require("late")' });
  const load = app.require('a.js');
  assert.throws(load, {
    code: 'MODULE_NOT_FOUND',
    requireStack: [app.at('a.js'), __dirname + '/fixtures/project.js', __filename],
  });
  app.write('node_modules/late/index.js', 'module.exports = "here"');
  assert.equal(load(), 'here');
});

test('a BOM, a shebang and CRLF change nothing', async () => {
  const lead = '\ufeff#!/usr/bin/env node\r\n';
  const app = project({
    'a.js': `${lead}exports.a = 1;\r\n`,
    'b.mjs': `${lead}export const a = 1;\r\n`,
    'c.ts': `${lead}export const a: 1 = 1;\r\n`,
    'd.json': '\ufeff{\r\n"a": 1}',
  });
  for (const name of ['a.js', 'b.mjs', 'c.ts']) assert.equal((await app.import(name)).a, 1);
  for (const name of ['a.js', 'b.mjs', 'c.ts', 'd.json']) assert.equal(app.require(name).a, 1);
});

test('packages can replace each step of loading', (t) => {
  const app = project({ 'a.js': 'module.exports = require("alias") + WORD', 'b.loud.txt': 'hi' });
  const { _resolveFilename } = Module;
  const { _compile } = Module.prototype;
  t.mock.method(Module, '_resolveFilename', (request, ...rest) =>
    _resolveFilename(request === 'alias' ? './b' : request, ...rest),
  );
  t.mock.method(Module.prototype, '_compile', function (source, filename) {
    return _compile.call(this, source.replace('WORD', '"!"'), filename);
  });
  require.extensions['.loud.txt'] = (module, filename) =>
    (module.exports = fs.readFileSync(filename, 'utf8').toUpperCase());
  t.after(() => delete require.extensions['.loud.txt']);
  assert.equal(app.require('a.js'), 'HI!');
});

test('a replaced fs.readFileSync supplies the source', (t) => {
  const app = project({ 'a.js': 'module.exports = "disk"' });
  t.mock.method(fs, 'readFileSync', () => 'module.exports = "patched"');
  assert.equal(app.require('a.js'), 'patched');
});

test('newer builtins need their prefix', () => {
  assert.equal(require('path'), require('node:path'));
  assert.deepEqual(['test', 'node:test', 'constructor'].map(Module.isBuiltin), [false, true, false]);
  assert.throws(() => require('node:nothing'), { code: 'ERR_UNKNOWN_BUILTIN_MODULE' });
});

test('a syntax error shows its line', () => {
  const app = project({ 'a.js': '1;\nlet let;', 'b.json': '{' });
  assert.throws(
    () => app.require('a.js'),
    ({ stack }) => stack.startsWith(`${app.at('a.js')}:2\nlet let;\n    ^^^\n`),
  );
  assert.throws(
    () => app.require('b.json'),
    ({ message }) => message.startsWith(app.at('b.json')),
  );
});

test('cached code is used only while it is whole and its source is the same', () => {
  const source = (word) => `console.log((() => "${word}")()); //${'-'.repeat(20_000)}`;
  const app = project({ 'main.js': source('one') });
  assert.equal(app.run(['main.js'], { NODE_DISABLE_COMPILE_CACHE: '1' }).stdout, 'one\n');
  assert.equal(fs.existsSync(app.at('cache')), false);
  app.run(['main.js']);
  const pack = app.at(`cache/rondo/code/${fs.readdirSync(app.at('cache/rondo/code'))}`);
  const saved = fs.statSync(pack).ino;
  assert.equal(app.run(['main.js']).stdout, 'one\n');
  assert.equal(fs.statSync(pack).ino, saved, 'a hit writes nothing');
  app.write('main.js', source('two'));
  assert.equal(app.run(['main.js']).stdout, 'two\n');
  fs.writeFileSync(pack, fs.readFileSync(pack, 'latin1').replace('two', 'bad'), 'latin1');
  assert.equal(app.run(['main.js']).stdout, 'two\n');
});

test('coverage that starts at run time is not blunted by cached code', () => {
  const app = project({
    'lib.js': `function pick(a) { if (a) { return 1; } else { return 2; } } pick(1); //${'-'.repeat(20_000)}`,
    'main.js': `
      if (!process.argv[2]) return require('./lib.js');
      const session = new (require('inspector').Session)();
      session.connect();
      session.post('Profiler.enable');
      session.post('Profiler.startPreciseCoverage', { callCount: true, detailed: true });
      require('./lib.js');
      session.post('Profiler.takePreciseCoverage', (_, { result }) => {
        const { functions } = result.find(({ url }) => url.endsWith('lib.js'));
        console.log(functions.find(({ functionName }) => functionName === 'pick').isBlockCoverage);
      });`,
  });
  app.run(['main.js']);
  assert.equal(app.run(['main.js', 'covered']).stdout, 'true\n');
});
