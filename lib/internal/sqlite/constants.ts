// SQLite's numbers: each list counts up from its first.

const LISTS: [first: number, names: string][] = [
  [0, 'CHANGESET_OMIT CHANGESET_REPLACE CHANGESET_ABORT'],
  [1, 'CHANGESET_DATA CHANGESET_NOTFOUND CHANGESET_CONFLICT CHANGESET_CONSTRAINT CHANGESET_FOREIGN_KEY'],
  [0, 'OK DENY IGNORE'],
  [0, 'COPY CREATE_INDEX CREATE_TABLE CREATE_TEMP_INDEX CREATE_TEMP_TABLE CREATE_TEMP_TRIGGER CREATE_TEMP_VIEW'],
  [7, 'CREATE_TRIGGER CREATE_VIEW DELETE DROP_INDEX DROP_TABLE DROP_TEMP_INDEX DROP_TEMP_TABLE DROP_TEMP_TRIGGER'],
  [15, 'DROP_TEMP_VIEW DROP_TRIGGER DROP_VIEW INSERT PRAGMA READ SELECT TRANSACTION UPDATE ATTACH DETACH ALTER_TABLE'],
  [27, 'REINDEX ANALYZE CREATE_VTABLE DROP_VTABLE FUNCTION SAVEPOINT RECURSIVE'],
];

export const constants: Record<string, number> = Object.fromEntries(
  LISTS.flatMap(([first, names]) => names.split(' ').map((name, index) => [`SQLITE_${name}`, first + index])),
);

/** In the order of SQLite's numbers for them. */
export const LIMITS =
  'length sqlLength column exprDepth compoundSelect vdbeOp functionArg attach likePatternLength variableNumber triggerDepth'.split(
    ' ',
  );
