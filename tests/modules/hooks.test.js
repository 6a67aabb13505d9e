const assert = require('node:assert/strict');
const { SourceMap, registerHooks } = require('node:module');
const { test } = require('node:test');
const project = require('./fixtures/project.js');

test('registerHooks serves require and import until it is removed', async () => {
  const hooks = registerHooks({
    resolve: (specifier, _, next) =>
      specifier.startsWith('made:') ? { url: specifier, shortCircuit: true } : next(specifier),
    load(url, _, next) {
      if (!url.startsWith('made:')) return next(url);
      const source = url === 'made:module' ? 'export default 1' : 'module.exports = require("node:path").sep';
      return { format: url.slice('made:'.length), source, shortCircuit: true };
    },
  });
  assert.equal(require('made:commonjs'), '/');
  assert.equal((await import('made:module')).default, 1);
  hooks.deregister();
  assert.throws(() => require('made:other'), { code: 'MODULE_NOT_FOUND' });
});

test('a hook must call the next or say that it does not', (t) => {
  t.after(registerHooks({ resolve: () => ({ url: 'node:fs' }) }).deregister);
  assert.throws(() => require('anything'), { code: 'ERR_INVALID_RETURN_PROPERTY_VALUE' });
});

test('the hooks of register can talk to the program while it imports', () => {
  const app = project({
    'hooks.mjs': `
      let port;
      export const initialize = (data) => { port = data; };
      export async function load(url, context, next) {
        if (!url.endsWith('.txt')) return next(url);
        port.postMessage('what?');
        const word = await new Promise((resolve) => port.once('message', resolve));
        return { format: 'module', source: 'export default ' + JSON.stringify(word), shortCircuit: true };
      }`,
    'a.txt': '',
    'main.mjs': `
      import { register } from 'node:module';
      const { port1, port2 } = new MessageChannel();
      register('./hooks.mjs', import.meta.url, { data: port2, transferList: [port2] });
      port1.once('message', () => port1.postMessage('asked'));
      console.log((await import('./a.txt')).default, await import('./none.js').catch((error) => error.code));`,
  });
  const { stdout, status } = app.run(['main.mjs']);
  assert.deepEqual([stdout, status], ['asked ERR_MODULE_NOT_FOUND\n', 0]);
});

test('what a hook prints is not lost when the program ends at once', () => {
  const app = project({
    'hooks.mjs': `export function initialize() { console.log('said'); process.emitWarning('warned'); }`,
    'main.cjs': `require('node:module').register('./hooks.mjs', require('node:url').pathToFileURL(__filename));`,
  });
  const { stdout, stderr } = app.run(['main.cjs']);
  assert.equal(stdout, 'said\n');
  assert.match(stderr, /Warning: warned/);
});

const payload = { version: 3, sources: ['origin.ts'], sourcesContent: ['\n\n  boom()'], names: [], mappings: 'AAEE' };

test('a source map is searched by position', () => {
  const origin = { name: undefined, fileName: 'origin.ts', lineNumber: 3, columnNumber: 7 };
  assert.deepEqual(new SourceMap(payload).findOrigin(1, 5), origin);
  const sections = [{ offset: { line: 4, column: 0 }, map: payload }];
  assert.deepEqual(new SourceMap({ sections }).findOrigin(5, 5), origin);
  assert.deepEqual(new SourceMap({ sections }).findEntry(0, 0), {});
});

test('--enable-source-maps maps the stack and the line shown; a broken map is ignored', () => {
  const thrower = (map) => `throw new Error("x");\n//# sourceMappingURL=${map}`;
  const app = project({
    'a.js': thrower('a.map'),
    'a.map': JSON.stringify(payload),
    'b.mjs': thrower('b.map'),
    'b.map': '{',
  });
  const { stderr } = app.run(['--enable-source-maps', 'a.js']);
  assert.ok(stderr.startsWith(`${app.at('origin.ts')}:3\n  boom()\n  ^\n`), stderr);
  assert.ok(stderr.includes(`(${app.at('origin.ts')}:3:3)`), stderr);
  assert.match(app.run(['--enable-source-maps', 'b.mjs']).stderr, /b\.mjs:1:7/);
});
