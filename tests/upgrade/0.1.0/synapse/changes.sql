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
INSERT INTO entry VALUES(1,0,'2027-01-02T11:32:28.154Z','local','database.table.create','todo','todo',1,'{"description":"Work to do","columns":[{"name":"título","type":"text","required":true,"description":"What/why"},{"name":"status","type":"choice","choices":["open","done"],"default":"open"},{"name":"points","type":"integer"},{"name":"cost","type":"number"},{"name":"urgent","type":"boolean"},{"name":"due","type":"date"},{"name":"extra","type":"json"}]}');
INSERT INTO entry VALUES(2,1,'2027-01-02T11:32:28.177Z','local','database.rows.create','todo','todo',3,'{"data":[{"título":"Año 😀","points":3,"cost":1.5,"urgent":true,"due":"2030-01-31T09:00:00+01:00","extra":{"tags":["a",7]}},{"título":"Ship","status":"done","extra":"7"},{"título":"Gone"}]}');
INSERT INTO entry VALUES(3,2,'2027-01-02T11:32:28.201Z','local','database.row.delete','todo','todo',1,'{"rowId":3,"before":{"id":3,"título":"Gone","status":"open","points":null,"cost":null,"urgent":null,"due":null,"extra":null}}');
INSERT INTO entry VALUES(4,3,'2027-01-02T11:32:28.218Z','local','database.table.rename','todo','todo',1,'{"newName":"tasks"}');
INSERT INTO entry VALUES(5,4,'2027-01-02T11:32:28.459Z','local','database.sql.execute',NULL,NULL,0,'{"sql":"CREATE TABLE notes (task INTEGER REFERENCES tasks ON DELETE CASCADE, text TEXT)"}');
INSERT INTO entry VALUES(6,5,'2027-01-02T11:32:28.506Z','local','database.sql.execute',NULL,NULL,0,'{"sql":"CREATE VIEW open_tasks AS SELECT * FROM tasks WHERE status = ''open''"}');
INSERT INTO entry VALUES(7,6,'2027-01-02T11:32:28.518Z','local','database.row.create','notes','notes',1,'{"data":{"task":1,"text":"First"},"rowId":1}');
INSERT INTO entry VALUES(8,7,'2027-01-02T11:32:30.371Z','task:2','database.row.create','notes','notes',1,'{"data":{"text":"Once"},"rowId":2}');
CREATE INDEX entry_by_table ON entry (foldedName);
COMMIT;
PRAGMA user_version = 1;
