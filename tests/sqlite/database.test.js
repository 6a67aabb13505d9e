const assert = require('node:assert/strict');
const { DatabaseSync, backup, constants } = require('node:sqlite');
const { test } = require('node:test');
const { outputOf, program } = require('../support/programs.js');
const { scratch } = require('../support/scratch.js');

function withTable(path = ':memory:') {
  const database = new DatabaseSync(path);
  database.exec('CREATE TABLE t (k INTEGER PRIMARY KEY, v)');
  return database;
}

const valuesIn = (database) =>
  database
    .prepare('SELECT v FROM t ORDER BY k')
    .all()
    .map(({ v }) => v);

test('each kind of value comes back as it went in', () => {
  using database = withTable();
  const values = [null, 1.5, '', 'é\0📚', new Uint8Array(0), Uint8Array.of(1, 2)];
  for (const v of values) database.prepare('INSERT INTO t (v) VALUES (:v)').run({ v });
  assert.deepEqual(valuesIn(database), values);
  assert.throws(() => database.prepare('SELECT ?').get(2n ** 53n), { code: 'ERR_OUT_OF_RANGE' });
  assert.deepEqual(database.prepare('SELECT ?', { readBigInts: true, returnArrays: true }).get(2n ** 53n), [2n ** 53n]);
  assert.throws(() => database.prepare('SELECT ?').get(Symbol('no')), /cannot be bound to SQLite parameter 1/);
});

test('rows come whole in any number, and follow a change of the table', () => {
  using database = withTable();
  const select = database.prepare('SELECT * FROM t WHERE k <= ?');
  database.exec(
    'WITH RECURSIVE n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n LIMIT 600) INSERT INTO t SELECT i, i FROM n',
  );
  for (const count of [0, 256, 512, 600])
    assert.deepEqual([select.all(count).length, [...select.iterate(count)].length], [count, count]);
  database.exec('ALTER TABLE t ADD COLUMN w');
  assert.deepEqual({ ...select.get(1) }, { k: 1, v: 1, w: null });
  assert.throws(() => database.exec('INSERT INTO t (k) VALUES (1)'), { code: 'ERR_SQLITE_ERROR', errcode: 1555 });
});

test("a callback's error comes through, and it cannot pull the statement from under SQLite", () => {
  using database = withTable();
  let misdeed;
  database.function('f', () => misdeed());
  const statement = database.prepare('SELECT f()');
  for (misdeed of [() => database.close(), () => statement.close(), () => statement.get()]) {
    assert.throws(() => statement.get(), { code: 'ERR_INVALID_STATE' });
  }
  misdeed = () => database.prepare('SELECT 7 AS n').get().n;
  assert.equal(statement.get()['f()'], 7);
});

test('aggregates, windows and the authorizer', () => {
  using database = withTable();
  database.exec('INSERT INTO t (v) VALUES (1), (2), (4)');
  database.aggregate('add_up', { start: 0, step: (sum, v) => sum + v, inverse: (sum, v) => sum - v });
  assert.deepEqual(
    database
      .prepare('SELECT add_up(v) OVER (ROWS 1 PRECEDING) AS n FROM t')
      .all()
      .map(({ n }) => n),
    [1, 3, 6],
  );
  database.setAuthorizer((action) =>
    action === constants.SQLITE_DELETE ? constants.SQLITE_DENY : constants.SQLITE_OK,
  );
  assert.throws(() => database.exec('DELETE FROM t'), /not authorized/);
});

test('tagged values stay values', () => {
  using database = withTable();
  const sql = database.createTagStore();
  assert.equal(sql.run`INSERT INTO t (v) VALUES (${"'); DROP TABLE t; --"})`.changes, 1);
  assert.deepEqual(valuesIn(database), ["'); DROP TABLE t; --"]);
});

test('changesets, serializing and backups carry the data over', async (t) => {
  const at = scratch(t);
  const [source, patched, restored] = [withTable(), withTable(), withTable()];
  const session = source.createSession();
  source.exec("INSERT INTO t VALUES (1, 'a')");
  assert.deepEqual(
    [patched.applyChangeset(session.changeset()), patched.applyChangeset(session.changeset())],
    [true, false],
  );
  restored.deserialize(source.serialize());
  await backup(source, at('copy.db'), { rate: 1 });
  using copy = new DatabaseSync(at('copy.db'), { readOnly: true });
  assert.deepEqual([patched, restored, copy].map(valuesIn), [['a'], ['a'], ['a']]);
});

test('the extensions that Node has are compiled in', () => {
  const database = new DatabaseSync(':memory:');
  database.exec('create virtual table words using fts5(word); create virtual table shapes using geopoly(name)');
  const { root, middle } = database
    .prepare("select sqrt(16) root, median(value) middle from json_each('[1,5,9]')")
    .get();
  assert.deepStrictEqual([root, middle], [4, 5]);
});

test('rows follow their columns, whatever the names and however the table changes', () => {
  using database = withTable();
  database.exec("INSERT INTO t VALUES (1, 1), (2, 2.5), (3, NULL), (4, 'text'), (5, 5)");
  const everything = database.prepare('SELECT * FROM t');
  const rows = [1, 2.5, null, 'text', 5].map((v, index) => ({ __proto__: null, k: index + 1, v }));
  assert.deepEqual([everything.all(), [...everything.iterate()]], [rows, rows]);
  for (const name of ['é', '__proto__', '7']) {
    const [last] = everything.columns().slice(-1);
    database.exec(`ALTER TABLE t RENAME "${last.name}" TO "${name}"`);
    assert.deepEqual(everything.all().at(-1), { __proto__: null, k: 5, [name]: 5 });
    everything.resetStats();
  }
  assert.deepEqual(database.prepare('SELECT 0 AS a, k AS a FROM t').all().at(-1), { __proto__: null, a: 5 });
  const many = 'WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?) SELECT i FROM n';
  for (const count of [255, 256, 257, 512]) assert.equal(database.prepare(many).all(count).length, count);
});

test('forgotten statements and databases are freed while a loop runs, and kept ones are not', (t) => {
  const body = () => {
    const { DatabaseSync } = require('node:sqlite');
    const database = new DatabaseSync(process.argv[1]);
    database.exec('CREATE TABLE t (v); INSERT INTO t VALUES (1), (2)');
    const kept = database.prepare('SELECT count(*) AS n FROM t');
    // A statement that is half read, or an open transaction, holds a lock until it is freed.
    const forgetters = [
      () => void database.prepare('SELECT * FROM t').iterate().next(),
      () => void new DatabaseSync(process.argv[1]).exec('BEGIN IMMEDIATE'),
    ];
    for (const forget of forgetters) {
      forget();
      globalThis.gc();
      new DatabaseSync(process.argv[1]).exec('INSERT INTO t VALUES (3)');
    }
    console.log(kept.get().n);
  };
  assert.equal(outputOf(['--expose-gc', '-e', `(${body})()`, scratch(t)('db')]), '4\n');
});

test('a function that is defined again lets go of the old one, and of no other', () => {
  const body = async () => {
    const database = new (require('node:sqlite').DatabaseSync)(':memory:');
    const define = (body) => (database.function('f', body), new WeakRef(body));
    const [old] = [define(() => 'old'), define((value) => value), define(() => 'new')];
    await new Promise(setImmediate);
    globalThis.gc();
    console.log(old.deref(), ...Object.values(database.prepare("SELECT f(), f('other')").get()));
  };
  const { stdout, stderr } = program(body, ['--expose-gc']);
  assert.equal(stdout, 'undefined new other\n', stderr);
});
