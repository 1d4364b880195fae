PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE task (
     id INTEGER PRIMARY KEY AUTOINCREMENT,
     name TEXT NOT NULL,
     capability TEXT NOT NULL,
     arguments TEXT NOT NULL,
     cron TEXT,
     intervalSeconds INTEGER,
     at INTEGER,
     timeZone TEXT NOT NULL,
     whenMissed TEXT NOT NULL,
     owner TEXT NOT NULL,
     access TEXT NOT NULL,
     nextRunAt INTEGER,
     createdAt INTEGER NOT NULL
   ) STRICT;
INSERT INTO task VALUES(1,'database.row.create','database.row.create','{"tableName":"notes","data":{"text":"Daily"}}','0 9 * * *',NULL,NULL,'Europe/Madrid','run_once','local','write',1798963200000,1798889548618);
INSERT INTO task VALUES(2,'database.row.create','database.row.create','{"tableName":"notes","data":{"text":"Once"}}',NULL,NULL,1798889550129,'UTC','run_once','local','write',NULL,1798889548631);
INSERT INTO task VALUES(3,'database.row.create','database.row.create','{"tableName":"notes","data":{"text":"Hourly"}}',NULL,3600,NULL,'UTC','run_once','ana','write',1798893152259,1798889552259);
CREATE TABLE run (
     id INTEGER PRIMARY KEY AUTOINCREMENT,
     taskId INTEGER NOT NULL REFERENCES task,
     serverId TEXT NOT NULL,
     status TEXT NOT NULL,
     scheduledAt INTEGER NOT NULL,
     startedAt INTEGER NOT NULL,
     finishedAt INTEGER,
     outcome TEXT
   ) STRICT;
INSERT INTO run VALUES(1,2,'1e5daebf-2118-4b9d-a1f9-940c02a5f327','succeeded',1798889550129,1798889550292,1798889550384,'{"result":{"affected":1,"rowId":2,"row":{"rowId":2,"task":null,"text":"Once"}}}');
CREATE TABLE server (id TEXT PRIMARY KEY, host TEXT NOT NULL, pid INTEGER NOT NULL, startedAt INTEGER NOT NULL, seenAt INTEGER NOT NULL) STRICT;
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('task',3);
INSERT INTO sqlite_sequence VALUES('run',1);
CREATE INDEX task_by_next_run ON task (nextRunAt);
CREATE INDEX run_by_task ON run (taskId);
CREATE INDEX run_in_flight ON run (taskId) WHERE status = 'running';
COMMIT;
PRAGMA user_version = 1;
