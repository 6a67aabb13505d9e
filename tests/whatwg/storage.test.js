const assert = require('node:assert/strict');
const { DatabaseSync } = require('node:sqlite');
const { test } = require('node:test');
const { outputOf, rondo } = require('../support/programs.js');
const { scratch } = require('../support/scratch.js');

const withFile = (file, source) => outputOf([`--localstorage-file=${file}`, '-p', source]).trim();

/** It runs from its source too, so it can use nothing around it. */
function exercise(storage) {
  const assert = require('node:assert/strict');
  storage.setItem('a', 1);
  storage.b = '\ud800';
  storage.setItem('', '');
  storage.setItem('getItem', 'hidden');
  assert.deepEqual(
    [storage.a, storage.getItem('b'), storage.getItem(''), storage.getItem('c')],
    ['1', '\ud800', '', null],
  );
  assert.equal(storage.getItem('getItem'), 'hidden');
  assert.deepEqual(Object.keys(storage).sort(), ['', 'a', 'b']);
  delete storage.a;
  storage.c = 3;
  assert.deepEqual([0, 1, 2, 3, 4].map((index) => storage.key(index)).sort(), ['', 'b', 'c', 'getItem', null]);
  assert.equal('a' in storage, false);

  const half = 'x'.repeat(3 << 20);
  storage.big = half;
  storage.big = half;
  assert.throws(() => storage.setItem('b', half), { name: 'QuotaExceededError' });
  assert.equal(storage.b, '\ud800');
  storage.clear();
  storage.other = half;
  assert.throws(() => storage.getItem(), { code: 'ERR_MISSING_ARGS' });
  return storage.length;
}

test('sessionStorage keeps items within its quota', () => {
  assert.ok(sessionStorage instanceof Storage);
  assert.equal(exercise(sessionStorage), 1);
});

test('localStorage does the same, and outlives its process', (t) => {
  const file = scratch(t)('storage.db');
  assert.equal(withFile(file, `(${exercise})(localStorage)`), '1');
  assert.equal(withFile(file, 'localStorage.other.length'), `${3 << 20}`);
});

test("a file with only Node's table opens with its items, and shows what others write", (t) => {
  const file = scratch(t)('storage.db');
  using database = new DatabaseSync(file);
  database.exec(`CREATE TABLE nodejs_webstorage (key BLOB PRIMARY KEY, value BLOB);
    INSERT INTO nodejs_webstorage VALUES (x'6100', x'e900')`);
  const source = `const before = JSON.stringify(localStorage);
    new (require('node:sqlite').DatabaseSync)(${JSON.stringify(file)}).exec("UPDATE nodejs_webstorage SET key = x'6200'");
    before + JSON.stringify(localStorage) + localStorage.length`;
  assert.equal(withFile(file, source), '{"a":"é"}{"b":"é"}1');
});

test('without a file there is no localStorage, and a flag removes all three globals', () => {
  const { stdout, stderr } = rondo(['-p', 'typeof localStorage']);
  assert.deepEqual([stdout, stderr], ['undefined\n', '']);
  assert.equal(outputOf(['--no-webstorage', '-p', 'typeof Storage + typeof sessionStorage']), 'undefinedundefined\n');
});
