import { needsNew } from '../internal/errors/common.ts';
import { backup } from '../internal/sqlite/backup.ts';
import { Session } from '../internal/sqlite/changesets.ts';
import { constants } from '../internal/sqlite/constants.ts';
import { Database as DatabaseClass } from '../internal/sqlite/database.ts';
import { Statement } from '../internal/sqlite/statement.ts';

// A class that is called throws an error without a code.
const Database = new Proxy(DatabaseClass, {
  apply() {
    throw needsNew();
  },
});
DatabaseClass.prototype.constructor = Database;

export default { Database, DatabaseSync: Database, Statement, StatementSync: Statement, Session, constants, backup };
