const assert = require('node:assert/strict');
const { matchesGlob, posix, win32 } = require('node:path');
const { test } = require('node:test');
const { seeded } = require('../support/random.js');

test('the way from one POSIX path to another', () => {
  const pairs = [
    ['/', '/a'],
    ['/a/b', '/'],
    ['/a/b', '/a/bc'],
    ['/a/bc', '/a/b/c'],
    ['/a', '/a/b/c'],
    ['/a/b/c', '/a'],
  ];
  assert.deepEqual(
    pairs.map((pair) => posix.relative(...pair)),
    ['a', '../..', '../bc', '../b/c', 'b/c', '../..'],
  );
});

test('POSIX paths', () => {
  assert.deepEqual(['', '/..//a/./', '../a/../..', 'a/.../b'].map(posix.normalize), ['.', '/a/', '../..', 'a/.../b']);
  const hidden = ['/.a/.b', '/.a/.', '/.a/..', '/.a/./..b', 'a/.b/../.c/'];
  assert.deepEqual(hidden.map(posix.normalize), ['/.a/.b', '/.a', '/', '/.a/..b', 'a/.c/']);
  assert.equal(posix.join('a', '', '../b', 'c/'), 'b/c/');
  assert.equal(posix.resolve('/x', 'y', '/a/b', '../c/'), '/a/c');
  assert.equal(posix.resolve(), process.cwd());
  assert.equal(posix.relative('/a/bb/c', '/a/b'), '../../b');
  assert.deepEqual(posix.parse('/a/.b.c/'), { root: '/', dir: '/a', base: '.b.c', ext: '.c', name: '.b' });
  assert.equal(posix.format({ dir: 'a', name: 'b', ext: 'c' }), 'a/b.c');
  assert.throws(() => posix.join('a', 1), { code: 'ERR_INVALID_ARG_TYPE' });
});

test('any path is normalised as a stack of its segments would have it', () => {
  const { below } = seeded('paths');
  const words = ['', '.', '..', '..', 'a', '...', '.b', 'é', 'x'.repeat(700)];
  for (let round = 0; round < 3000; round++) {
    const choice = round % 3 ? words : [...words, '字\ud800'];
    const segments = Array.from({ length: 2 + below(8) }, () => choice[below(choice.length)]);
    const [root, tail] = [segments[0], segments.at(-1)].map((segment) => (segment === '' ? '/' : ''));
    const kept = [];
    for (const segment of segments.filter((it) => it !== '' && it !== '.')) {
      if (segment === '..' && kept.length > 0 && kept.at(-1) !== '..') kept.pop();
      else if (segment !== '..' || !root) kept.push(segment);
    }
    const expected = kept.length > 0 ? root + kept.join('/') + tail : root || `.${tail}`;
    assert.equal(posix.normalize(segments.join('/')), expected);
    if (!root) assert.equal(win32.normalize(segments.join(round % 2 ? '/' : '\\')), expected.replaceAll('/', '\\'));
  }
});

test('Windows paths', () => {
  assert.equal(win32.resolve('c:/a', 'd:/b', 'C:x'), 'C:\\a\\x');
  assert.equal(win32.normalize('//server/share/../a'), '\\\\server\\share\\a');
  assert.equal(win32.relative('C:\\A\\b', 'c:\\a\\c'), '..\\c');
  assert.equal(win32.toNamespacedPath('C:\\a'), '\\\\?\\C:\\a');
});

test('a relative Windows path never turns into a drive or a device', () => {
  assert.equal(win32.normalize('a/../C:/b'), '.\\C:\\b');
  assert.equal(win32.normalize('CON:../x'), '.\\CON:..\\x');
});

test('globs', () => {
  const matching = {
    'a/b/c.js': '**/*.{js,ts}',
    f07: 'f{01..10}',
    ab: '+([a-b])',
    'x.md': '!(*.js)',
    é: '[[:alpha:]]',
  };
  for (const [path, pattern] of Object.entries(matching)) assert.ok(matchesGlob(path, pattern), pattern);
  const others = { '.hidden': '*', 'a/.git/c': 'a/**', 'a/b': '*', 'x.js': '!(*.js)', a: 'a/**' };
  for (const [path, pattern] of Object.entries(others)) assert.ok(!matchesGlob(path, pattern), pattern);
});

test('hostile globs end quickly or are refused', () => {
  assert.equal(matchesGlob('a'.repeat(200), `${'*a'.repeat(40)}b`), false);
  assert.throws(() => matchesGlob('a', '{a,b}'.repeat(40)), /too many alternatives/);
});
