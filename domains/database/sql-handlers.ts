// Callers' own SQL. It gets a fresh connection to the data file alone, for one statement.
import { CapsmithError } from 'capsmith/runtime';
import type { DatabaseHandlers } from '../../generated/synapse/handlers.js';
import type {
  DatabaseSqlReadArguments,
  DatabaseSqlReadOutput,
} from '../../generated/synapse/types.js';
import { CONNECTION_SETTINGS, whenUnlocked } from '../store.js';
import { abridge, READ_COUNTER } from './change-log.js';
import type { Database } from './database.js';
import { explainSqliteError } from './errors.js';
import { HAS_ACTION } from './side-effects.js';
import type { Bindings, Outcome } from './sql-child.js';
import type { SqlProcess, SqlProcesses } from './sql-processes.js';
import { isWord, tokensOf } from './sql-text.js';
import { fromStored, toBound } from './values.js';

type SqlHandlers = Pick<DatabaseHandlers, 'databaseSqlRead' | 'databaseSqlExecute'>;

/**
 * The statements that stay within the data file and their transaction. A trigger would later run
 * with no time limit and no log.
 */
const ALLOWED =
  /^(?:SELECT|VALUES|WITH|INSERT|REPLACE|UPDATE|DELETE|ALTER|DROP|ANALYZE|REINDEX|CREATE (?:TABLE|VIEW|INDEX|UNIQUE|VIRTUAL))\b/i;
const ONLY_QUERIES =
  "database.sql.read runs one SELECT and nothing else. To read a pragma, use SELECT * FROM pragma_table_info('tasks').";
const ONLY_CHANGES =
  'database.sql.execute runs one SELECT, INSERT, UPDATE, DELETE, ALTER, DROP, or CREATE of a table, index or view. It runs no ATTACH, VACUUM or PRAGMA, makes no trigger or temporary table, and is its own transaction.';

const TABLE_NAMES = "SELECT name FROM sqlite_schema WHERE type = 'table'";
const HAS_CASCADES = `
  SELECT count(*) FROM (${TABLE_NAMES}) AS tables, pragma_foreign_key_list(tables.name)
  WHERE ${HAS_ACTION}`;

function openingOf(sql: string): string {
  return tokensOf(sql).filter(isWord).slice(0, 2).join(' ');
}

/** Text that SQLite's parser accepts only if `sql` is a query, or the EXPLAIN of one. */
function asSubquery(sql: string): string {
  const tokens = tokensOf(sql.replace(/^\s*EXPLAIN(?:\s+QUERY\s+PLAN)?\s/i, ''));
  const last = tokens.findLastIndex((token) => isWord(token) && token !== ';');
  return `SELECT EXISTS (${tokens.slice(0, last + 1).join('')})`;
}

function bindingsOf({ sql, params = [] }: DatabaseSqlReadArguments): Bindings {
  if (!Array.isArray(params)) {
    return Object.fromEntries(
      Object.entries(params).map(([name, value]) => [name.replace(/^[:@$?]/, ''), toBound(value)]),
    );
  }
  // The driver takes ?1 and $1 for names.
  const isNumbered = tokensOf(sql).some((token) => /^[?$]\d+$/.test(token));
  return isNumbered
    ? Object.fromEntries(params.map((value, at) => [at + 1, toBound(value)]))
    : params.map(toBound);
}

function toResult({ columns: names, rows, truncated }: Outcome): DatabaseSqlReadOutput {
  // A join may give two columns one name, and neither may hide the other.
  const distinct = new Set<string>();
  for (const name of names) {
    let free = name;
    for (let copy = 2; distinct.has(free); copy++) free = `${name}:${copy}`;
    distinct.add(free);
  }
  const columns = [...distinct];
  const objects = rows.map((row) =>
    Object.fromEntries(columns.map((name, at) => [name, fromStored('any', row[at] ?? null)])),
  );
  return { columns, rows: objects, total: rows.length, truncated };
}

export function createSqlHandlers(database: Database, processes: SqlProcesses): SqlHandlers {
  const runStatement = async (
    child: SqlProcess,
    input: DatabaseSqlReadArguments,
  ): Promise<DatabaseSqlReadOutput> =>
    toResult(
      await child.askInTime({
        kind: 'run',
        sql: input.sql,
        bindings: bindingsOf(input),
        mostRows: input.limit,
      }),
    );

  const connected = <Answer>(
    signal: AbortSignal,
    readonly: boolean,
    work: (child: SqlProcess) => Promise<Answer>,
  ): Promise<Answer> =>
    processes
      .use(signal, async (child) => {
        await child.ask({ kind: 'open', file: database.store.name, readonly });
        return work(child);
      })
      .catch((error) => Promise.reject(explainSqliteError(error)));

  /** SQLite's objection to `sql` as a query, if it has one. */
  const objectionTo = (child: SqlProcess, sql: string): Promise<string | undefined> =>
    child.askInTime({ kind: 'parse', sql: asSubquery(sql) }).then(
      () => undefined,
      (error) => (error.code === 'SQLITE_ERROR' ? error.message : Promise.reject(error)),
    );

  return {
    databaseSqlRead: (input, { signal }) =>
      connected(signal, true, async (child) => {
        const objection = await objectionTo(child, input.sql);
        if (objection === undefined) return runStatement(child, input);
        const advice = objection.includes('syntax error')
          ? ONLY_QUERIES
          : 'database.overview.get gives the names.';
        throw new CapsmithError('invalid_arguments', `SQLite refused it: ${objection}. ${advice}`);
      }),

    databaseSqlExecute: (input, { signal, caller }) =>
      connected(signal, false, async (child) => {
        // A query takes no lock, so even a runaway one holds up no writer.
        if ((await objectionTo(child, input.sql)) === undefined)
          return { affected: 0, ...(await runStatement(child, input)) };
        if (!ALLOWED.test(openingOf(input.sql)))
          throw new CapsmithError('invalid_arguments', ONLY_CHANGES);

        const run = async (sql: string): Promise<number> =>
          Number((await child.ask({ kind: 'run', sql })).rows[0]?.[0]);
        for (const setting of CONNECTION_SETTINGS) await run(`PRAGMA ${setting}`);
        await run('BEGIN IMMEDIATE');
        const tableNames = async (): Promise<string[]> =>
          /^(?:ALTER|DROP) TABLE/i.test(openingOf(input.sql))
            ? (await child.ask({ kind: 'run', sql: TABLE_NAMES, mostRows: Infinity })).rows.map(
                String,
              )
            : [];
        const before = await tableNames();
        const hasCascades = await run(HAS_CASCADES);
        const result = await runStatement(child, input);
        const affected = await run('SELECT changes()');
        const indirect = hasCascades && (await run('SELECT total_changes()')) - affected;
        const counts = { affected, ...(indirect > 0 && { alsoAffected: indirect }) };
        const after = await tableNames();
        // The log follows a table that SQL renames or drops, as it does for the table capabilities.
        const tableName = before.find((name) => !after.includes(name)) ?? null;
        const newName = after.find((name) => !before.includes(name));
        const counter = await run(READ_COUNTER);
        const entry = {
          caller: caller.name,
          capability: 'database.sql.execute',
          tableName,
          affected,
          details: {
            ...abridge({ sql: input.sql, params: input.params }),
            alsoAffected: counts.alsoAffected,
            newName,
          },
        };
        await run(await whenUnlocked(() => database.log.append([entry], counter), signal));
        await run('COMMIT');
        return { ...counts, ...result };
      }),
  };
}
