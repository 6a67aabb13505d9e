// The size is a number of rows, in a database in memory.
const { records, sum } = require('../inputs.cjs');

const onTable = (prepare) => (size) => {
  const database = new (require('node:sqlite').DatabaseSync)(':memory:');
  database.exec('CREATE TABLE items (id INTEGER PRIMARY KEY, name TEXT, price REAL)');
  const [rows, insert] = [records(size), database.prepare('INSERT INTO items VALUES (?, ?, ?)')];
  const fill = () => {
    database.exec('BEGIN; DELETE FROM items');
    const changes = sum(rows.map(({ id, name }) => insert.run(id, name, id / 4).changes));
    database.exec('COMMIT');
    return changes;
  };
  fill();
  return prepare({ database, rows, fill });
};

const query = (sql, work) =>
  onTable(({ database, rows }) => {
    const statement = database.prepare(sql);
    return () => work(statement, rows);
  });

exports.sizes = [10, 2000];
exports.cases = {
  insert: onTable(({ fill }) => fill),
  get: query('SELECT * FROM items WHERE id = :id', (find, rows) => sum(rows.map(({ id }) => find.get({ id }).price))),
  prepare: onTable(({ database, rows }) => {
    const priceOf = ({ id }) => database.prepare('SELECT * FROM items WHERE id = ?').get(id).price;
    return () => sum(rows.map(priceOf));
  }),
  all: query('SELECT * FROM items', (list) => list.all().at(-1)),
  iterate: query('SELECT * FROM items', (list) => sum(Array.from(list.iterate(), ({ price }) => price))),
};
