// Callers' SQL runs in child processes, since nothing but a kill can stop SQLite in the middle of a
// statement.
import { type ChildProcess, spawn } from 'node:child_process';
import { createRequire } from 'node:module';
import { CapsmithError, type Environment, integerSetting } from 'capsmith/runtime';
import { whenUnlocked } from '../store.js';
import { type Outcome, type Reply, type Request, serveStatements } from './sql-child.js';

const MAX_PROCESSES = 8;
const IDLE_MS = 60_000;

export class SqlProcess {
  readonly #child: ChildProcess;
  readonly #limitMs: number;
  #pending: { resolve(outcome: Outcome): void; reject(error: unknown): void } | undefined;
  #end: unknown;

  constructor(limitMs: number) {
    this.#limitMs = limitMs;
    const driver = createRequire(import.meta.url).resolve('better-sqlite3');
    const program = `(${serveStatements})(require, process.argv[1], ${process.pid})`;
    this.#child = spawn(process.execPath, ['--input-type=commonjs', '--eval', program, driver], {
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
      serialization: 'advanced',
      windowsHide: true,
    });
    this.#child.on('message', (reply: Reply) =>
      'error' in reply ? this.#pending?.reject(reply.error) : this.#pending?.resolve(reply.outcome),
    );
    this.#child.on('error', ({ message }) =>
      this.kill(new CapsmithError('internal', `The SQL process failed: ${message}.`)),
    );
    this.#child.on('exit', () =>
      this.kill(new CapsmithError('internal', 'The SQL process died, perhaps for want of memory.')),
    );
    // The deadline's timer keeps the program alive during a call, and nothing should between calls.
    this.#child.unref();
    this.#child.channel?.unref();
  }

  get isAlive(): boolean {
    return this.#end === undefined;
  }

  /** One at a time. */
  ask(request: Request): Promise<Outcome> {
    const attempt = (): Promise<Outcome> =>
      new Promise((resolve, reject) => {
        if (!this.isAlive) return reject(this.#end);
        this.#pending = { resolve, reject };
        this.#child.send(request);
      });
    return whenUnlocked(attempt);
  }

  askInTime(request: Request): Promise<Outcome> {
    const message = `The SQL was stopped at its time limit of ${this.#limitMs / 1000} s, and nothing was changed. Narrow it, or add an index.`;
    const timer = setTimeout(() => this.kill(new CapsmithError('timeout', message)), this.#limitMs);
    return this.ask(request).finally(() => clearTimeout(timer));
  }

  /** Whatever was not committed is rolled back. */
  kill(reason: unknown = new CapsmithError('cancelled', 'Synapse is stopping.')): void {
    this.#end ??= reason;
    this.#child.kill('SIGKILL');
    this.#pending?.reject(this.#end);
  }
}

export class SqlProcesses {
  readonly #idle = new Map<SqlProcess, NodeJS.Timeout>();
  readonly #waiting: (() => void)[] = [];
  readonly #limitMs: number;
  #lent = 0;

  constructor(env: Environment) {
    // Below the 30 s deadline of the whole call, whose error could not say that nothing was
    // changed.
    this.#limitMs = integerSetting(env, 'SYNAPSE_SQL_TIMEOUT_MS', 10_000, 1, 25_000);
  }

  /**
   * Lends a process to `work`. Its connection is closed afterwards, so that nothing carries over to
   * the next call.
   */
  async use<Answer>(
    signal: AbortSignal,
    work: (child: SqlProcess) => Promise<Answer>,
  ): Promise<Answer> {
    if (this.#lent++ >= MAX_PROCESSES)
      await new Promise<void>((resolve) => this.#waiting.push(resolve));
    let child: SqlProcess | undefined;
    const cancel = (): void => child?.kill(signal.reason);
    signal.addEventListener('abort', cancel);
    try {
      signal.throwIfAborted();
      child = this.#takeIdle() ?? new SqlProcess(this.#limitMs);
      return await work(child);
    } finally {
      if (child) await this.#giveBack(child);
      signal.removeEventListener('abort', cancel);
      this.#lent--;
      this.#waiting.shift()?.();
    }
  }

  close(): void {
    for (const child of this.#idle.keys()) this.#dismiss(child);
  }

  #takeIdle(): SqlProcess | undefined {
    const child = [...this.#idle.keys()].findLast(({ isAlive }) => isAlive);
    if (child) this.#forget(child);
    return child;
  }

  async #giveBack(child: SqlProcess): Promise<void> {
    await child.ask({ kind: 'close' }).catch(() => child.kill());
    if (child.isAlive)
      this.#idle.set(child, setTimeout(() => this.#dismiss(child), IDLE_MS).unref());
  }

  #forget(child: SqlProcess): void {
    clearTimeout(this.#idle.get(child));
    this.#idle.delete(child);
  }

  #dismiss(child: SqlProcess): void {
    this.#forget(child);
    child.kill();
  }
}
