// Fires the tasks that are due, for as long as a server runs.
import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { CapsmithError, type DomainContext, stringifyJson } from 'capsmith/runtime';
import { type Store, whenUnlocked } from '../store.js';
import { findTaskRights, nameReader, type Rights } from './owners.js';
import { argumentsOf, type Run, type TaskRecord } from './records.js';
import { actionsOf } from './rights.js';
import { nextRun } from './schedule.js';
import { dismissServers, HEARTBEAT_MS, isAlive, signIn } from './servers.js';

/** A run that starts later than this counts as missed. */
export const GRACE_MS = 30_000;

/** Polling, unlike a timer for each task, notices the tasks that other processes make. */
const POLL_MS = 200;
const RETRY_MS = 1000;
/** Synapse gives these errors only when it has changed nothing, so trying again is safe. */
const NOT_RUN = new Set<string | undefined>(['overloaded', 'unavailable']);
const MAX_RUNS_AT_ONCE = 32;
const KEPT_RUNS = 1000;
const MAX_RESULT_LENGTH = 16_000;

/**
 * A task's runs never overlap. A server leaves to others the tasks whose calls it may not make, as
 * under MCP_ACCESS=read, and those whose owners' tokens it cannot check.
 */
const DUE = `
  SELECT * FROM task
  WHERE nextRunAt <= :now
    AND (retryAt IS NULL OR :now NOT BETWEEN retryAt - ${RETRY_MS} AND retryAt)
    AND capability IN (SELECT value FROM json_each(:capabilities))
    AND NOT EXISTS (SELECT 1 FROM json_each(:uncheckedOwners) WHERE value = ownerId)
    AND NOT EXISTS (SELECT 1 FROM run WHERE taskId = task.id AND status = 'running')
  ORDER BY nextRunAt LIMIT :room`;

interface Claim {
  runId: number;
  task: TaskRecord & Rights;
}

/** A task that changes hands between its review and its claim waits for the next review. */
const rightsKey = ({ owner, ownerId, ownerClaims, access }: TaskRecord): string =>
  JSON.stringify([owner, ownerId, ownerClaims, access]);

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
  readonly #uncheckedOwners = new Set<string | null>();
  #loop: Promise<void> | undefined;

  constructor(store: Store, domain: DomainContext) {
    this.#store = store;
    this.#domain = domain;
  }

  async start(): Promise<void> {
    const actions = await actionsOf(this.#domain, { name: 'scheduler', access: 'write' });
    await this.#showAlive();
    // Tokens change only with a restart, so this shows a revocation long before a task is due.
    const enabled = this.#store.prepare<[], TaskRecord>(
      'SELECT * FROM task WHERE nextRunAt NOT NULL',
    );
    await this.#review(await whenUnlocked(() => enabled.all()));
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
      statement.all({
        now,
        capabilities,
        uncheckedOwners: JSON.stringify([...this.#uncheckedOwners]),
        room: MAX_RUNS_AT_ONCE - this.#runs.size,
      });
    let lastFault = '';
    while (!signal.aborted) {
      let isBusy = false;
      try {
        if (Math.abs(Date.now() - this.#server.seenAt) >= HEARTBEAT_MS) await this.#showAlive();
        const allowed = await this.#review(await whenUnlocked(() => due(Date.now())));
        isBusy = allowed.size > 0;
        // Asked again under the lock, so that of two servers only one finds a task still due.
        const claimAll = (now: number): Claim[] =>
          due(now).flatMap((task) => {
            const rights = allowed.get(rightsKey(task));
            return rights ? this.#claim({ ...task, ...rights }, now) : [];
          });
        const claims = isBusy ? await this.#write(claimAll) : [];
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

  /** Stops the tasks of revoked tokens, and gives the rights of those that may run here. */
  async #review(tasks: TaskRecord[]): Promise<Map<string, Rights>> {
    const allowed = new Map<string, Rights>();
    for (const task of tasks) {
      const verdict = await findTaskRights(this.#domain, task);
      if (verdict === 'revoked') await this.#revoke(task);
      else if (verdict !== 'elsewhere') allowed.set(rightsKey(task), verdict);
      else if (!this.#uncheckedOwners.has(task.ownerId)) {
        this.#uncheckedOwners.add(task.ownerId);
        this.#domain.log(
          `The tasks of ${task.owner} wait for a server that has MCP_BEARER_TOKEN, MCP_OAUTH_ISSUER or MCP_SIGN_IN, since this one cannot tell whether their token was revoked.`,
        );
      }
    }
    return allowed;
  }

  async #revoke({ id, owner, ownerId, ownerClaims }: TaskRecord): Promise<void> {
    const reason = `The token of its owner, ${owner}, is no longer in MCP_BEARER_TOKEN, has expired or is of another issuer, or their sign-in has ended. Enable the task to run it with your own rights.`;
    const disable = this.#store.prepare(
      `UPDATE task SET nextRunAt = NULL, claimedRunAt = NULL, disabledReason = :reason
       WHERE id = :id AND owner = :owner AND ownerId IS :ownerId AND ownerClaims = :ownerClaims
         AND nextRunAt NOT NULL`,
    );
    const { changes } = await this.#write(() =>
      disable.run({ id, owner, ownerId, ownerClaims, reason }),
    );
    if (changes > 0) this.#domain.log(`The scheduler disabled task:${id}. ${reason}`);
  }

  /** Records the run and moves the task on before the call is made, so that no run fires twice. */
  #claim(task: Claim['task'], now: number): Claim[] {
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
        'INSERT INTO run (taskId, serverId, status, scheduledAt, startedAt, finishedAt, reader) VALUES (?, ?, ?, ?, ?, ?, ?)',
      )
      .run(
        task.id,
        this.#server.id,
        isSkipped ? 'missed' : 'running',
        scheduledAt,
        now,
        isSkipped ? now : null,
        nameReader({ name: task.owner, id: task.ownerId }),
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

  async #call(task: Claim['task']): Promise<Pick<Run, 'result' | 'error'>> {
    try {
      const result = await this.#domain.call(task.capability, argumentsOf(task), {
        name: `task:${task.id}`,
        access: task.access,
        groups: task.groups,
        owner: { name: task.owner, id: task.ownerId || undefined },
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
      const isPostponed = NOT_RUN.has(outcome.error?.code) && this.#postpone(task, now);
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
