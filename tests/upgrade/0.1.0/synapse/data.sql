PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE IF NOT EXISTS "tasks" ( /* "Work to do" */
  "id" INTEGER PRIMARY KEY AUTOINCREMENT,
  "título" /* "What\u002fwhy" */ TEXT NOT NULL,
  "status" TEXT DEFAULT 'open' CONSTRAINT is_choice CHECK ("status" IS NULL OR "status" IN ('open', 'done')),
  "points" INTEGER CONSTRAINT is_integer CHECK ("points" IS NULL OR typeof("points") = 'integer'),
  "cost" REAL CONSTRAINT is_number CHECK ("cost" IS NULL OR typeof("cost") IN ('real', 'integer')),
  "urgent" INTEGER CONSTRAINT is_boolean CHECK ("urgent" IS NULL OR "urgent" IN (0, 1)),
  "due" TEXT CONSTRAINT is_date CHECK ("due" IS NULL OR julianday("due") IS NOT NULL),
  "extra" TEXT CONSTRAINT is_json CHECK ("extra" IS NULL OR json_valid("extra")));
INSERT INTO tasks VALUES(1,'Año 😀','open',3,1.5,1,'2030-01-31T09:00:00+01:00','{"tags":["a",7]}');
INSERT INTO tasks VALUES(2,'Ship','done',NULL,NULL,NULL,NULL,'"7"');
CREATE TABLE notes (task INTEGER REFERENCES tasks ON DELETE CASCADE, text TEXT);
INSERT INTO notes VALUES(1,'First');
INSERT INTO notes VALUES(NULL,'Once');
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('tasks',3);
CREATE VIEW open_tasks AS SELECT * FROM tasks WHERE status = 'open';
COMMIT;
PRAGMA user_version = 8;
