PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE "notes" (
  "id" INTEGER PRIMARY KEY AUTOINCREMENT,
  "text" TEXT,
  "status" TEXT DEFAULT 'open' CONSTRAINT is_choice CHECK ("status" IS NULL OR "status" IN ('open', 'done')));
INSERT INTO "notes" VALUES(1,'First','done');
INSERT INTO "notes" VALUES(2,'Second','open');
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('notes',2);
COMMIT;
PRAGMA user_version = 3;
