// Fires the tasks that are due, for as long as a server runs.
import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { CapsmithError, type DomainContext, stringifyJson } from 'capsmith/runtime';
import { type Store, whenUnlocked } from '../store.js';
import { argumentsOf, type Run, type TaskRecord } from './records.js';
import { actionsOf } from './rights.js';
import { nextRun } from './schedule.js';
import { dismissServers, HEARTBEAT_MS, isAlive, signIn } from './servers.js';

/** A run that starts later than this counts as missed. */
export const GRACE_MS = 30_000;

/** Polling, unlike a timer for each task, notices the tasks that other processes make. */
const POLL_MS = 200;
const RETRY_MS = 1000;
const MAX_RUNS_AT_ONCE = 32;
const KEPT_RUNS = 1000;
const MAX_RESULT_LENGTH = 16_000;

/**
 * A task's runs never overlap. A server leaves to others the tasks whose calls it may not make, as
 * under MCP_ACCESS=read.
 */
const DUE = `
  SELECT * FROM task
  WHERE nextRunAt <= :now
    AND (retryAt IS NULL OR :now NOT BETWEEN retryAt - ${RETRY_MS} AND retryAt)
    AND capability IN (SELECT value FROM json_each(:capabilities))
    AND NOT EXISTS (SELECT 1 FROM run WHERE taskId = task.id AND status = 'running')
  ORDER BY nextRunAt LIMIT :room`;

interface Claim {
  runId: number;
  task: TaskRecord;
}

export class Runner {
  readonly #store: Store;
  readonly #domain: DomainContext;
  readonly #server = {
    id: randomUUID(),
    host: hostname(),
    pid: process.pid,
    startedAt: Date.now(),
    seenAt: 0,
  };
  readonly #stopping = new AbortController();
  readonly #runs = new Set<Promise<void>>();
  #loop: Promise<void> | undefined;

  constructor(store: Store, domain: DomainContext) {
    this.#store = store;
    this.#domain = domain;
  }

  async start(): Promise<void> {
    const actions = await actionsOf(this.#domain, { name: 'scheduler', access: 'write' });
    await this.#showAlive();
    this.#loop = this.#poll(JSON.stringify(actions.map(({ id }) => id)));
  }

  /** Starts no more runs, and waits for those that have begun. */
  async stop(): Promise<void> {
    if (!this.#loop) return;
    this.#stopping.abort();
    await this.#loop;
    await Promise.all(this.#runs);
    await this.#write((now) =>
      dismissServers(this.#store, ({ id }) => id === this.#server.id, now),
    );
  }

  async #poll(capabilities: string): Promise<void> {
    const { signal } = this.#stopping;
    const statement = this.#store.prepare<object, TaskRecord>(DUE);
    const due = (now: number): TaskRecord[] =>
      statement.all({ now, capabilities, room: MAX_RUNS_AT_ONCE - this.#runs.size });
    let lastFault = '';
    while (!signal.aborted) {
      let isBusy = false;
      try {
        if (Math.abs(Date.now() - this.#server.seenAt) >= HEARTBEAT_MS) await this.#showAlive();
        isBusy = (await whenUnlocked(() => due(Date.now()))).length > 0;
        // Asked again under the lock, so that of two servers only one finds a task still due.
        const claims = isBusy
          ? await this.#write((now) => due(now).flatMap((task) => this.#claim(task, now)))
          : [];
        for (const claim of claims) this.#track(this.#fire(claim));
        lastFault = '';
      } catch (error) {
        const { message } = CapsmithError.from(error);
        if (message !== lastFault)
          this.#domain.log(`The scheduler cannot fire tasks, and will keep trying: ${message}`);
        [lastFault, isBusy] = [message, false];
      }
      await sleep(isBusy ? 0 : POLL_MS, undefined, { signal, ref: false }).catch(() => {});
    }
  }

  #write<Answer>(work: (now: number) => Answer): Promise<Answer> {
    return whenUnlocked(() => this.#store.transaction(() => work(Date.now())).immediate());
  }

  async #showAlive(): Promise<void> {
    this.#server.seenAt = await this.#write((now) => {
      signIn(this.#store, { ...this.#server, seenAt: now });
      dismissServers(this.#store, (server) => !isAlive(server, now), now);
      return now;
    });
  }

  /** Records the run and moves the task on before the call is made, so that no run fires twice. */
  #claim(task: TaskRecord, now: number): Claim[] {
    const store = this.#store;
    const scheduledAt = task.nextRunAt ?? now;
    const isSkipped = task.whenMissed === 'skip' && now - scheduledAt > GRACE_MS;
    store
      .prepare('UPDATE task SET nextRunAt = ?, claimedRunAt = ?, retryAt = NULL WHERE id = ?')
      .run(nextRun(task, now, scheduledAt), scheduledAt, task.id);
    // This attempt stands for the earlier ones, which would otherwise crowd out the history.
    store
      .prepare("DELETE FROM run WHERE taskId = ? AND status = 'postponed' AND scheduledAt = ?")
      .run(task.id, scheduledAt);
    const { lastInsertRowid } = store
      .prepare(
        'INSERT INTO run (taskId, serverId, status, scheduledAt, startedAt, finishedAt) VALUES (?, ?, ?, ?, ?, ?)',
      )
      .run(
        task.id,
        this.#server.id,
        isSkipped ? 'missed' : 'running',
        scheduledAt,
        now,
        isSkipped ? now : null,
      );
    store
      .prepare(
        `DELETE FROM run WHERE id IN (SELECT id FROM run WHERE taskId = ? ORDER BY id DESC LIMIT -1 OFFSET ${KEPT_RUNS})`,
      )
      .run(task.id);
    return isSkipped ? [] : [{ runId: Number(lastInsertRowid), task }];
  }

  #track(run: Promise<void>): void {
    this.#runs.add(run);
    void run.then(() => this.#runs.delete(run));
  }

  async #call(task: TaskRecord): Promise<Pick<Run, 'result' | 'error'>> {
    try {
      const result = await this.#domain.call(task.capability, argumentsOf(task), {
        name: `task:${task.id}`,
        access: task.access,
      });
      const { length } = stringifyJson(result);
      return { result: length > MAX_RESULT_LENGTH ? `(${length} characters, left out)` : result };
    } catch (thrown) {
      const { code, message } = CapsmithError.from(thrown);
      return { error: { code, message } };
    }
  }

  /** Makes the claimed run due again, unless the task was disabled or rescheduled meanwhile. */
  #postpone({ id }: TaskRecord, now: number): boolean {
    const restore = this.#store.prepare(
      'UPDATE task SET nextRunAt = claimedRunAt, retryAt = ? WHERE id = ? AND claimedRunAt NOT NULL',
    );
    return restore.run(now + RETRY_MS, id).changes > 0;
  }

  async #fire({ runId, task }: Claim): Promise<void> {
    const outcome = await this.#call(task);
    const record = (now: number): void => {
      // Synapse answers `overloaded` only when it has changed nothing, so trying again is safe.
      const isPostponed = outcome.error?.code === 'overloaded' && this.#postpone(task, now);
      const status = isPostponed ? 'postponed' : outcome.error ? 'failed' : 'succeeded';
      this.#store
        .prepare('UPDATE run SET status = ?, finishedAt = ?, outcome = ? WHERE id = ?')
        .run(status, now, stringifyJson(outcome), runId);
    };
    // Until it is recorded the task cannot run again, so a full disk must not be the end of it.
    for (let attempt = 0; attempt === 0 || !this.#stopping.signal.aborted; attempt++) {
      try {
        await this.#write(record);
        return;
      } catch (error) {
        if (attempt === 0)
          this.#domain.log(
            `The scheduler cannot record run:${runId}, and will keep trying: ${CapsmithError.from(error).message}`,
          );
        await sleep(POLL_MS);
      }
    }
  }
}
