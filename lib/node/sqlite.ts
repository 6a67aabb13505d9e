import { defineError } from '../internal/errors/coded.ts';
import { backup } from '../internal/sqlite/backup.ts';
import { Session } from '../internal/sqlite/changesets.ts';
import { constants } from '../internal/sqlite/constants.ts';
import { Database as DatabaseClass } from '../internal/sqlite/database.ts';
import { Statement } from '../internal/sqlite/statement.ts';

const needsNew = defineError(TypeError, 'ERR_CONSTRUCT_CALL_REQUIRED', 'Cannot call constructor without `new`');

// A class that is called throws an error without a code.
const Database = new Proxy(DatabaseClass, {
  apply() {
    throw needsNew();
  },
});
DatabaseClass.prototype.constructor = Database;

export default { Database, DatabaseSync: Database, Statement, StatementSync: Statement, Session, constants, backup };
