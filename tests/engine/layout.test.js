// The rules of docs/architecture.md for lib/, checked from its text.
const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');

const LIB = path.join(__dirname, '../../lib');
const sources = new Map(
  fs.globSync('**/*.ts', { cwd: LIB }).map((file) => [file, fs.readFileSync(path.join(LIB, file), 'utf8')]),
);

/** Programs that come with the runtime, and use it as any other program does. */
const PROGRAMS = /^internal\/(bootstrap\/(?!loader)|repl\/|test\/|tools\/)/;
/** Packages replace members of these, and expect the rest of the library to notice. */
const PATCHED = /^node\/(buffer|dns|fs|net|tls)\.ts$/;

function importsOf(file) {
  return Array.from(sources.get(file).matchAll(/^(?:import|export) (?:[^;]* from )?'([^']+)';$/gm), ([, name]) =>
    name.startsWith('binding:') ? `bindings/${name.slice(8)}.d.ts` : path.join(path.dirname(file), name),
  );
}

function levelOf(file) {
  if (file.startsWith('web/')) return 3;
  if (file.startsWith('node/') || PROGRAMS.test(file)) return 2;
  return file.startsWith('bindings/') ? 0 : 1;
}

test('imports point down: web, then node, then whatwg and internal, then bindings', () => {
  const isAllowed = (file, target) => levelOf(target) <= levelOf(file) || (levelOf(file) === 1 && PATCHED.test(target));
  const upward = sources
    .keys()
    .flatMap((file) => importsOf(file).flatMap((to) => (isAllowed(file, to) ? [] : `${file} -> ${to}`)));
  assert.deepEqual([...upward], []);
});

test('every function of a binding is named by a module that imports it', () => {
  const imports = new Map(sources.keys().map((file) => [file, importsOf(file)]));
  const unused = [];
  for (const [binding, text] of sources) {
    if (!binding.startsWith('bindings/')) continue;
    const users = sources.keys().filter((file) => imports.get(file).includes(binding));
    const words = new Set(users.flatMap((file) => sources.get(file).match(/\w+/g)));
    for (const [, name] of text.matchAll(/^export function (\w+)/gm))
      if (!words.has(name)) unused.push(`${binding}: ${name}`);
  }
  assert.deepEqual(unused, []);
});
