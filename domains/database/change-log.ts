// The change log. It has a file of its own, so that no SQL can reach it, and yet is atomic with the changes that it records.
//
// A writer that holds the data file's lock commits its entry here first. It then commits its change together with the next
// value of a counter in the data file's header. Each entry notes the counter as it found it, so if the counter still stands
// there, the change was never committed: readers pass over that entry, and the next writer removes it.
import { type Environment, parseJson, stringifyJson } from 'capsmith/runtime';
import type {
  DatabaseLogListArguments,
  DatabaseLogListOutput,
} from '../../generated/synapse/types.js';
import { openStore, type Store } from '../store.js';
import { fold } from './names.js';

type Entry = DatabaseLogListOutput['rows'][number];
export type NewEntry = Omit<Entry, 'id' | 'time' | 'details'> & { details: object };

export const READ_COUNTER = 'PRAGMA user_version';

const MAX_DETAIL_LENGTH = 16_000;

/** Their number is the version of the whole domain's storage, the data file's conventions included. Only ever add to them. */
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
];

const UNCOMMITTED = '(id = (SELECT max(id) FROM entry) AND counter = :counter)';

function printDetails(details: object): string {
  const kept = Object.entries(details).map(([name, value]) => {
    const { length } = stringifyJson(value);
    return [name, length > MAX_DETAIL_LENGTH ? `(${length} characters, left out)` : value];
  });
  return stringifyJson(Object.fromEntries(kept));
}

export class ChangeLog {
  readonly #store: Store;
  readonly #append: (values: object) => void;

  static async open(env: Environment): Promise<ChangeLog> {
    return new ChangeLog(await openStore(env, 'changes.db', MIGRATIONS));
  }

  private constructor(store: Store) {
    const discard = store.prepare(`DELETE FROM entry WHERE ${UNCOMMITTED}`);
    const insert = store.prepare(
      'INSERT INTO entry VALUES (NULL, :counter, :time, :caller, :capability, :tableName, :foldedName, :affected, :details)',
    );
    this.#store = store;
    this.#append = store.transaction((values: object) => {
      discard.run(values);
      insert.run(values);
    }).immediate;
  }

  /** Gives the statement that makes the entry count, to be run in the change's own transaction. */
  append(entry: NewEntry, counter: number): string {
    const foldedName = entry.tableName && fold(entry.tableName);
    this.#append({
      ...entry,
      counter,
      foldedName,
      time: new Date().toISOString(),
      details: printDetails(entry.details),
    });
    // The header has room for 32 bits, and wrapping round does no harm.
    return `${READ_COUNTER} = ${(counter + 1) | 0}`;
  }

  list(
    { tableName, limit, offset = 0 }: DatabaseLogListArguments,
    data: Store,
  ): DatabaseLogListOutput {
    const store = this.#store;
    return store.transaction(() => {
      // This fixes our view of the log before the counter is read, so only its last entry can be in doubt.
      store.prepare('SELECT max(id) FROM entry').get();
      const values = {
        counter: data.prepare(READ_COUNTER).pluck().get(),
        name: tableName && fold(tableName),
        limit,
        offset,
      };
      const source = `FROM entry WHERE NOT ${UNCOMMITTED} ${tableName === undefined ? '' : 'AND foldedName = :name'}`;
      const page = store.prepare<object, Omit<Entry, 'details'> & { details: string }>(
        `SELECT id, time, caller, capability, tableName, affected, details ${source} ORDER BY id DESC LIMIT :limit OFFSET :offset`,
      );
      return {
        rows: page
          .all(values)
          .map((entry) => ({ ...entry, details: parseJson(entry.details) as Entry['details'] })),
        total: store.prepare(`SELECT count(*) ${source}`).pluck().get(values) as number,
      };
    })();
  }

  close(): void {
    this.#store.close();
  }
}
