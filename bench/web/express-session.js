// express-session on SQLite, with the journal settings of rondo:web's store. It has no `touch`, which
// spares Express a write for each request that only reads.

const { DatabaseSync } = require('node:sqlite');
const session = require('express-session');

module.exports = (file) => {
  const database = new DatabaseSync(file);
  database.exec(`PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
    CREATE TABLE IF NOT EXISTS sessions (id TEXT PRIMARY KEY, expires INTEGER, data TEXT) WITHOUT ROWID`);
  const load = database.prepare('SELECT data FROM sessions WHERE id = ? AND expires > ?');
  const save = database.prepare('INSERT OR REPLACE INTO sessions VALUES (?, ?, ?)');
  const remove = database.prepare('DELETE FROM sessions WHERE id = ?');
  const store = Object.assign(new session.Store(), {
    get: (id, done) => done(null, JSON.parse(load.get(id, Date.now())?.data ?? 'null')),
    set: (id, data, done) => done(void save.run(id, Date.now() + 864e5, JSON.stringify(data))),
    destroy: (id, done) => done(void remove.run(id)),
  });
  return session({ secret: 'bench', store, resave: false, saveUninitialized: false });
};
