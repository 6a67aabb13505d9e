// A statement that was let go of may serve the next `prepare` of its text. No script can tell.
const assert = require('node:assert/strict');
const { DatabaseSync, constants } = require('node:sqlite');
const { test } = require('node:test');
const { scratch } = require('../support/scratch.js');

const QUERY = 'SELECT * FROM t WHERE k >= ?';

function withTable(file = ':memory:') {
  const database = new DatabaseSync(file);
  database.exec("CREATE TABLE t (k INTEGER PRIMARY KEY, v); INSERT INTO t VALUES (1, 'one'), (2, 'two')");
  return database;
}

/** Leaves a statement that is ready to be used again. */
function wear(database, sql = QUERY, use = (statement) => statement.all(1)) {
  for (let round = 0; round < 4; round++) {
    using statement = database.prepare(sql);
    use(statement);
  }
}

function columnsOf(database) {
  using statement = database.prepare(QUERY);
  return statement.columns().map(({ name }) => name);
}

test('it starts with no values, no counts and no rows under way', () => {
  using database = withTable();
  wear(database, QUERY, (statement) => statement.iterate(1).next());
  const [one, other] = [database.prepare(QUERY), database.prepare(QUERY, { returnArrays: true })];
  assert.equal(one.expandedSQL, 'SELECT * FROM t WHERE k >= NULL');
  assert.deepEqual([one.stat('run'), one.stat('vmStep')], [0, 0]);
  const rows = one.iterate(1);
  assert.equal(rows.next().value.v, 'one');
  assert.deepEqual(other.all(2), [[2, 'two']]);
  assert.equal(rows.next().value.v, 'two');
});

test('one that was let go of half way holds no lock', () => {
  using database = withTable();
  const select = (statement) => statement.iterate(1).next();
  wear(database, QUERY, select);
  database.exec('DROP TABLE t');
  assert.throws(() => database.prepare(QUERY), /no such table: t/);
});

const ALTER = 'ALTER TABLE t ADD w';
const CHANGES = {
  exec: (database) => database.exec(ALTER),
  'exec after BEGIN': (database) => database.exec(`BEGIN; ${ALTER}; COMMIT`),
  run: (database) => database.prepare(ALTER).run(),
  'a statement from before'(database) {
    const alter = database.prepare(`/* why */ ${ALTER}`);
    wear(database);
    alter.all();
  },
  'a script that calls back'(database) {
    database.function('wear', () => wear(database) ?? null);
    database.exec(`SELECT wear(); ${ALTER}`);
  },
  deserialize(database) {
    using other = withTable();
    other.exec(ALTER);
    database.deserialize(other.serialize());
  },
};

for (const [name, change] of Object.entries(CHANGES)) {
  test(`prepare sees a column added by ${name}`, () => {
    using database = withTable();
    wear(database);
    change(database);
    assert.deepEqual(columnsOf(database), ['k', 'v', 'w']);
  });
}

test('prepare sees a change that a conflict has rolled back', () => {
  using database = withTable();
  database.exec(`BEGIN; ${ALTER}`);
  wear(database);
  assert.throws(() => database.prepare('INSERT OR ROLLBACK INTO t (k) VALUES (1)').run(), /UNIQUE/);
  assert.deepEqual(columnsOf(database), ['k', 'v']);
});

const DISCOVERIES = {
  'running a query': (database) => database.prepare('SELECT k FROM t').all(),
  'preparing a query of a new table': (database) => database.prepare('SELECT * FROM later'),
  'a query of a dropped table': (database) => assert.throws(() => database.prepare('SELECT * FROM gone').all()),
};

for (const [name, discover] of Object.entries(DISCOVERIES)) {
  test(`prepare sees another connection's change once it has met it by ${name}`, (t) => {
    const file = scratch(t)('shared.db');
    using database = withTable(file);
    using other = new DatabaseSync(file);
    database.exec('CREATE TABLE gone (k)');
    wear(database);
    other.exec(`${ALTER}; CREATE TABLE later (k); DROP TABLE gone`);
    discover(database);
    assert.deepEqual(columnsOf(database), ['k', 'v', 'w']);
  });
}

test('prepare heeds a new function, limit or authorizer', () => {
  using database = withTable();
  wear(database, 'SELECT abs(?) AS n');
  database.function('abs', { varargs: true }, () => 7);
  assert.equal(database.prepare('SELECT abs(?) AS n').get(-1).n, 7);

  wear(database);
  database.limits.sqlLength = 10;
  assert.throws(() => database.prepare(QUERY), /too long|too big/);
  database.limits.sqlLength = Infinity;

  let verdict = constants.SQLITE_OK;
  wear(database);
  database.setAuthorizer(() => verdict);
  wear(database);
  verdict = constants.SQLITE_DENY;
  assert.throws(() => database.prepare(QUERY), /not authorized/);
});
