PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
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
INSERT INTO "run" VALUES(1,4,'8515e5bd-4acc-470c-9bb9-f306c154afbf','succeeded',1798910503959,1798910504070,1798910504081,'{"result":{"rows":[{"id":1,"text":"First","status":"done"},{"id":2,"text":"Second","status":"open"}],"total":2,"nextCursor":null}}');
CREATE TABLE server (id TEXT PRIMARY KEY, host TEXT NOT NULL, pid INTEGER NOT NULL, startedAt INTEGER NOT NULL, seenAt INTEGER NOT NULL) STRICT;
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
   , claimedRunAt INTEGER, retryAt INTEGER, ownerId TEXT, disabledReason TEXT) STRICT;
INSERT INTO "task" VALUES(1,'database.row.create','database.row.create','{"tableName":"notes","data":{"text":"local"}}',NULL,3600,NULL,'UTC','run_once','local','write',1798914101945,1798910501945,NULL,NULL,'',NULL);
INSERT INTO "task" VALUES(2,'database.row.create','database.row.create','{"tableName":"notes","data":{"text":"ana"}}',NULL,3600,NULL,'UTC','run_once','ana','write',1798914102060,1798910502060,NULL,NULL,'token:9625002a46f0f27f',NULL);
INSERT INTO "task" VALUES(3,'database.row.create','database.row.create','{"tableName":"notes","data":{"text":"cy"}}',NULL,3600,NULL,'UTC','run_once','oauth:cy','write',1798914102087,1798910502087,NULL,NULL,'',NULL);
INSERT INTO "task" VALUES(4,'database.row.list','database.row.list','{"tableName":"notes"}',NULL,NULL,1798910503959,'UTC','run_once','ana','write',NULL,1798910502092,1798910503959,NULL,'token:9625002a46f0f27f',NULL);
CREATE INDEX task_by_next_run ON task (nextRunAt);
CREATE INDEX run_by_task ON run (taskId);
CREATE INDEX run_in_flight ON run (taskId) WHERE status = 'running';
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('task',4);
INSERT INTO "sqlite_sequence" VALUES('run',1);
COMMIT;
PRAGMA user_version = 2;
