// What runs in an SQL process: one connection, which runs the statements that it is sent.
import type Sqlite from 'better-sqlite3';
import type { Stored } from './values.js';

export type Bindings = Stored[] | Record<string, Stored>;

export type Request =
  | { kind: 'open'; file: string; readonly: boolean }
  | { kind: 'parse'; sql: string }
  | { kind: 'run'; sql: string; bindings?: Bindings; mostRows?: number }
  | { kind: 'close' };

export interface Outcome {
  columns: string[];
  rows: Stored[][];
  truncated: boolean;
}

export type Reply = { outcome: Outcome } | { error: { code: string; message: string } };

/**
 * Goes to the process as text, so that it runs alike from source and from any bundle. It may
 * therefore use nothing from outside itself, and name no inner function, which a bundler might
 * decorate.
 */
export function serveStatements(load: NodeJS.Require, driver: string, parent: number): void {
  const maxBytes = 16 * 2 ** 20;
  const Connection: typeof Sqlite = load(driver);
  let connection: Sqlite.Database;

  // While SQLite holds this thread, only another can notice that the parent is gone.
  const watch = `setInterval(() => process.ppid === ${parent} || process.kill(process.pid, 'SIGKILL'), 250)`;
  new (load('node:worker_threads').Worker)(watch, { eval: true }).unref();
  // A terminal signals the whole group, but the parent finishes its calls first.
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => {});

  process.on('message', (request: Request) => {
    const outcome: Outcome = { columns: [], rows: [], truncated: false };
    try {
      if (request.kind === 'open')
        connection = new Connection(request.file, {
          readonly: request.readonly,
          fileMustExist: true,
          timeout: 0,
        });
      if (request.kind === 'parse') connection.prepare(request.sql);
      if (request.kind === 'close') connection?.close();
      if (request.kind === 'run') {
        const { sql, bindings = [], mostRows = 1 } = request;
        const statement = connection.prepare<[Bindings], Stored[]>(sql).safeIntegers();
        if (!statement.reader) statement.run(bindings);
        else {
          outcome.columns = statement.columns().map(({ name }) => name);
          let bytes = 0;
          // A statement with RETURNING has made all its changes by its first row, so stopping early
          // loses none.
          for (const row of statement.raw().iterate(bindings)) {
            for (const value of row) bytes += (value as { length?: number } | null)?.length ?? 8;
            outcome.truncated = outcome.rows.length === mostRows || bytes > maxBytes;
            if (outcome.truncated) break;
            outcome.rows.push(row);
          }
        }
      }
      process.send?.({ outcome } satisfies Reply);
    } catch (thrown) {
      // The driver's own refusals, such as of a missing parameter, have no code.
      const { code = 'SQLITE_ERROR', message } = thrown as { code?: string; message: string };
      process.send?.({ error: { code, message } } satisfies Reply);
    }
  });
}
