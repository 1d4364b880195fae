PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE entry (
     id INTEGER PRIMARY KEY,
     counter INTEGER NOT NULL,
     time TEXT NOT NULL,
     caller TEXT NOT NULL,
     capability TEXT NOT NULL,
     tableName TEXT,
     foldedName TEXT,
     affected INTEGER NOT NULL,
     details TEXT NOT NULL
   ) STRICT;
INSERT INTO "entry" VALUES(1,0,'2027-01-02T17:21:41.836Z','local','database.table.create','notes','notes',1,'{"columns":[{"name":"text","type":"text"},{"name":"status","type":"choice","choices":["open","done"],"default":"open"}]}');
INSERT INTO "entry" VALUES(2,1,'2027-01-02T17:21:41.852Z','local','database.rows.create','notes','notes',2,'{"data":[{"text":"First"},{"text":"Second"}]}');
INSERT INTO "entry" VALUES(3,2,'2027-01-02T17:21:41.872Z','local','database.row.update','notes','notes',1,'{"rowId":1,"data":{"status":"done"},"before":{"status":"open"}}');
CREATE TABLE retention (startedAt TEXT NOT NULL) STRICT;
INSERT INTO "retention" VALUES('2027-01-02T17:21:41.787Z');
CREATE INDEX entry_by_table ON entry (foldedName);
CREATE INDEX entry_changing_name ON entry (id) WHERE tableName IS NOT NULL
  AND capability IN ('database.table.rename', 'database.table.delete', 'database.sql.execute');
COMMIT;
PRAGMA user_version = 2;
