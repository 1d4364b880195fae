// The change log. It has a file of its own, so that no SQL can reach it, and yet is atomic with the
// changes that it records.
//
// A writer that holds the data file's lock commits its entries here first. It then commits its
// change together with the next value of a counter in the data file's header. Each entry notes the
// counter as it found it, so if the counter still stands there, the change was never committed:
// readers pass over those entries, and the next writer removes them.
import { type Environment, integerSetting, parseJson, stringifyJson } from 'capsmith/runtime';
import type {
  DatabaseLogListArguments,
  DatabaseLogListOutput,
} from '../../generated/synapse/types.js';
import { openStore, type Store } from '../store.js';
import { fold } from './names.js';
import { type NameChange, spansOf } from './table-history.js';

type Entry = DatabaseLogListOutput['rows'][number];
type StoredEntry = Omit<Entry, 'details'> & { details: string };
export type NewEntry = Omit<Entry, 'id' | 'time' | 'details'> & { details: object };

export const READ_COUNTER = 'PRAGMA user_version';

const MAX_DETAIL_LENGTH = 16_000;
const DAY_MS = 86_400_000;
/** A write removes no more expired entries than this, so that none waits for a long backlog. */
const MAX_TRIMMED_AT_ONCE = 100;

/**
 * The entries that rename or delete a table. The text is part of a migration, so it stays as is.
 */
const CHANGES_NAME = `tableName IS NOT NULL
  AND capability IN ('database.table.rename', 'database.table.delete', 'database.sql.execute')`;

/**
 * Their number is the version of the whole domain's storage, the data file's conventions included.
 * Only ever add to them.
 */
const MIGRATIONS = [
  `CREATE TABLE entry (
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
   CREATE INDEX entry_by_table ON entry (foldedName);`,
  // Older entries were promised for ever, so their retention starts at the upgrade.
  `CREATE TABLE retention (startedAt TEXT NOT NULL) STRICT;
   INSERT INTO retention VALUES (strftime('%Y-%m-%dT%H:%M:%fZ'));
   CREATE INDEX entry_changing_name ON entry (id) WHERE ${CHANGES_NAME};`,
];

const LAST_COMMITTED_ID = `coalesce(
  (SELECT id FROM entry WHERE counter != :counter ORDER BY id DESC LIMIT 1), 0)`;

/** Entries leave only from the two ends, so the ids of those that stay have no gaps. */
const TRIM = `
  DELETE FROM entry
  WHERE (SELECT startedAt FROM retention) < :expiry AND id < (
    SELECT coalesce(min(id) FILTER (WHERE time >= :expiry), max(id))
    FROM (SELECT id, time FROM entry ORDER BY id LIMIT ${MAX_TRIMMED_AT_ONCE + 1}))`;

const IN_SPAN = `foldedName = span.value ->> 'name'
  AND entry.id BETWEEN span.value ->> 'first' AND span.value ->> 'last'`;
const ALL_IN_SPANS = `FROM json_each(:spans) AS span CROSS JOIN entry WHERE ${IN_SPAN}`;

/** Only the newest entries of each span can be on the page, so the rest are never read. */
const PAGE_OF_SPANS = `
  SELECT newest.id FROM json_each(:spans) AS span CROSS JOIN entry AS newest
  WHERE newest.id IN (SELECT id FROM entry WHERE ${IN_SPAN} ORDER BY id DESC LIMIT :offset + :limit)
  ORDER BY newest.id DESC LIMIT :limit OFFSET :offset`;

/** A call's arguments or an entry's details, with a note in place of each long value. */
export function abridge(details: object): Entry['details'] {
  const kept = Object.entries(details).map(([name, value]) => {
    const { length } = stringifyJson(value);
    return [name, length > MAX_DETAIL_LENGTH ? `(${length} characters, left out)` : value];
  });
  return Object.fromEntries(kept);
}

export class ChangeLog {
  readonly #store: Store;
  readonly #append: (entries: NewEntry[], counter: number) => void;

  static async open(env: Environment): Promise<ChangeLog> {
    const days = integerSetting(env, 'SYNAPSE_LOG_DAYS', 90, 1, 36_500);
    return new ChangeLog(await openStore(env, 'changes.db', MIGRATIONS), days);
  }

  private constructor(store: Store, days: number) {
    const discard = store.prepare(`DELETE FROM entry WHERE id > ${LAST_COMMITTED_ID}`);
    const insert = store.prepare(
      `INSERT INTO entry VALUES
       (NULL, :counter, :time, :caller, :capability, :tableName, :foldedName, :affected, :details)`,
    );
    const oldest = store.prepare<[], string>('SELECT time FROM entry ORDER BY id LIMIT 1').pluck();
    const trim = store.prepare(TRIM);
    this.#store = store;
    this.#append = store.transaction((entries: NewEntry[], counter: number) => {
      const now = Date.now();
      discard.run({ counter });
      for (const entry of entries) {
        insert.run({
          ...entry,
          counter,
          foldedName: entry.tableName && fold(entry.tableName),
          time: new Date(now).toISOString(),
          details: stringifyJson(entry.details),
        });
      }
      const expiry = new Date(now - days * DAY_MS).toISOString();
      if ((oldest.get() ?? expiry) < expiry) trim.run({ expiry });
    }).immediate;
  }

  /** Gives the statement that makes the entries count, to be run in the change's transaction. */
  append(entries: NewEntry[], counter: number): string {
    this.#append(entries, counter);
    // The header has room for 32 bits, and wrapping round does no harm.
    return `${READ_COUNTER} = ${(counter + 1) | 0}`;
  }

  /** It must be the first to read `data` in its transaction. */
  list(
    { tableName, limit, offset = 0 }: DatabaseLogListArguments,
    data: Store,
  ): DatabaseLogListOutput {
    const store = this.#store;
    const number = (sql: string, values = {}): number =>
      store.prepare(sql).pluck().get(values) as number;
    return store.transaction(() => {
      // This fixes our view of the log before the counter is read, so only its last change can be
      // in doubt.
      const expired = number('SELECT coalesce(min(id), 1) - 1 FROM entry');
      const counter = data.prepare(READ_COUNTER).pluck().get();
      const last = number(`SELECT ${LAST_COMMITTED_ID}`, { counter });
      const spans = tableName === undefined ? undefined : this.#spans(fold(tableName), last);
      const page = store.prepare<object, StoredEntry>(
        `SELECT id, time, caller, capability, tableName, affected, details FROM entry
         WHERE ${spans ? `id IN (${PAGE_OF_SPANS})` : 'id <= :last - :offset'}
         ORDER BY id DESC LIMIT :limit`,
      );
      return {
        rows: page
          .all({ spans, last, limit, offset })
          .map((entry) => ({ ...entry, details: parseJson(entry.details) as Entry['details'] })),
        total: spans
          ? number(`SELECT count(*) ${ALL_IN_SPANS}`, { spans })
          : Math.max(0, last - expired),
        ...(expired > 0 && { expired }),
      };
    })();
  }

  close(): void {
    this.#store.close();
  }

  /** As JSON. A name given up in a rename keeps its entries until another table takes it. */
  #spans(name: string, last: number): string {
    const changes = this.#store
      .prepare<[number], NameChange>(
        `SELECT id, foldedName AS name, details ->> 'newName' AS newName
         FROM entry WHERE ${CHANGES_NAME} AND id <= ? ORDER BY id`,
      )
      .all(last)
      .map((change) => ({ ...change, newName: change.newName && fold(change.newName) }));
    const spans = JSON.stringify(spansOf(name, changes, last));
    const isUsed = this.#store.prepare(`SELECT 1 ${ALL_IN_SPANS}`).get({ spans });
    return isUsed ? spans : JSON.stringify([{ name, first: 0, last }]);
  }
}
