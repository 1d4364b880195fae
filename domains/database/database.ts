// The user's tables, and the transactions through which every handler but SQL's reaches them.
import type { Statement } from 'better-sqlite3';
import { CapsmithError, type Environment, type HandlerContext } from 'capsmith/runtime';
import { openStore, type Store, whenUnlocked } from '../store.js';
import { abridge, ChangeLog, READ_COUNTER } from './change-log.js';
import { explainSqliteError } from './errors.js';
import { defineFilterFunctions } from './filter.js';
import { findNamed, offerNames } from './names.js';
import { type SideEffect, summarize } from './side-effects.js';
import { readTable, type Table } from './table.js';
import type { Stored } from './values.js';

const MAX_KEPT_STATEMENTS = 200;

/** A change, as its handler reports it. */
export interface Change<Answer> {
  table: Pick<Table, 'name'>;
  answer: Answer;
  /** What the log keeps beside the arguments, however long it is. */
  details?: object;
  sideEffects?: SideEffect[];
}

export interface WriteRequest {
  capability: string;
  input: { tableName: string; preview?: boolean };
  context: HandlerContext;
  /** Set by a change that rebuilds a table. Foreign keys then neither cascade nor follow it. */
  rebuilds?: boolean;
}

interface Schema {
  version: Stored;
  entries: { name: string; type: string }[];
  tables: Map<string, Table>;
}

export class Database {
  readonly store: Store;
  readonly log: ChangeLog;
  readonly #statements = new Map<string, Statement<Stored[][], Stored[]>>();
  #schema: Schema | undefined;

  static async open(env: Environment): Promise<Database> {
    // The log holds the version, so a newer store is refused before its data file is touched.
    const log = await ChangeLog.open(env);
    try {
      return new Database(await openStore(env, 'data.db'), log);
    } catch (error) {
      log.close();
      throw error;
    }
  }

  private constructor(store: Store, log: ChangeLog) {
    this.store = store;
    this.log = log;
    defineFilterFunctions(store);
    // Without it, a row that ON CONFLICT REPLACE deletes would fire no trigger, and go unreported.
    store.pragma('recursive_triggers = ON');
  }

  /** A statement whose rows are lists, with integers as bigints. */
  prepare(sql: string): Statement<Stored[][], Stored[]> {
    let statement = this.#statements.get(sql);
    if (!statement) {
      if (this.#statements.size >= MAX_KEPT_STATEMENTS) this.#statements.clear();
      statement = this.store.prepare<Stored[][], Stored[]>(sql).safeIntegers();
      this.#statements.set(sql, statement.reader ? statement.raw() : statement);
    }
    return statement;
  }

  number(sql: string, values: Stored[] = []): number {
    return Number(this.prepare(sql).get(values)?.[0]);
  }

  /** Differs after any change, whether this connection or another made it. */
  version(): string {
    return `${this.number(READ_COUNTER)} ${this.number('PRAGMA data_version')}`;
  }

  /** Tables and views, by name. A virtual table counts as a view, since only SQL can use it. */
  relations(): { tables: { name: string }[]; views: { name: string }[] } {
    const { entries } = this.#currentSchema();
    return {
      tables: entries.filter(({ type }) => type === 'table'),
      views: entries.filter(({ type }) => type === 'view' || type === 'virtual'),
    };
  }

  table(typed: string): Table {
    const { tables, views } = this.relations();
    const name = findNamed(typed, tables)?.name;
    if (name === undefined) {
      const names = tables.map((table) => table.name);
      const advice = findNamed(typed, views)
        ? ' It is a view, so query it with database.sql.read.'
        : offerNames(typed, names);
      throw new CapsmithError('not_found', `There is no table ${JSON.stringify(typed)}.${advice}`);
    }
    const known = this.#currentSchema().tables;
    const table = known.get(name) ?? readTable(this.store, name);
    known.set(name, table);
    return table;
  }

  /** `work` sees the database as it stood at one moment. */
  read<Answer>({ signal }: HandlerContext, work: () => Answer): Promise<Answer> {
    return this.#explained(() => this.#transaction('BEGIN', work, 'COMMIT'), signal);
  }

  /** Makes the change and logs it, or does neither. A preview is the same change, rolled back. */
  write<Answer extends { affected: number }>(
    request: WriteRequest,
    change: () => Change<Answer>,
  ): Promise<Answer> {
    const { capability, input, context, rebuilds } = request;
    const { tableName, preview, ...given } = input;
    const logged = (): Answer => {
      const { table, answer: direct, details, sideEffects = [] } = change();
      const answer = { ...direct, ...summarize(sideEffects, preview) };
      if (preview || answer.affected === 0) return answer;
      const common = { caller: context.caller.name, capability };
      const entries = [
        // Each table's own log must tell what happened to its rows.
        ...sideEffects.map(({ tableName, change, affected, rows }) => ({
          ...common,
          tableName,
          affected,
          details: { sideEffectOf: table.name, change, ...(rows.length > 0 && { before: rows }) },
        })),
        {
          ...common,
          tableName: table.name,
          affected: answer.affected,
          details: { ...abridge(given), ...details, ...summarize(sideEffects) },
        },
      ];
      this.store.exec(this.log.append(entries, this.number(READ_COUNTER)));
      return answer;
    };
    return this.#explained(() => {
      if (rebuilds) this.store.exec('PRAGMA foreign_keys = OFF; PRAGMA legacy_alter_table = ON');
      try {
        return this.#transaction('BEGIN IMMEDIATE', logged, preview ? 'ROLLBACK' : 'COMMIT');
      } finally {
        if (rebuilds) this.store.exec('PRAGMA foreign_keys = ON; PRAGMA legacy_alter_table = OFF');
      }
    }, context.signal);
  }

  close(): void {
    this.store.close();
    this.log.close();
  }

  async #explained<Answer>(attempt: () => Answer, signal: AbortSignal): Promise<Answer> {
    try {
      return await whenUnlocked(attempt, signal);
    } catch (error) {
      throw explainSqliteError(error);
    }
  }

  #transaction<Answer>(begin: string, work: () => Answer, end: string): Answer {
    this.prepare(begin).run([]);
    try {
      const answer = work();
      this.prepare(end).run([]);
      return answer;
    } catch (error) {
      if (this.store.inTransaction) this.store.exec('ROLLBACK');
      // The schema's version was rolled back too, and will be given to another schema.
      this.#schema = undefined;
      throw error;
    }
  }

  #currentSchema(): Schema {
    const version = this.number('PRAGMA schema_version');
    if (this.#schema?.version !== version) {
      // Reading a table makes the connection notice another's changes to the schema, which a pragma
      // does not.
      this.number('SELECT count(*) FROM sqlite_schema');
      const listed = this.store.pragma('main.table_list') as Schema['entries'];
      const entries = listed
        .filter(({ name }) => !name.startsWith('sqlite_'))
        .sort((one, other) => (one.name < other.name ? -1 : 1));
      this.#schema = { version, entries, tables: new Map() };
    }
    return this.#schema;
  }
}
