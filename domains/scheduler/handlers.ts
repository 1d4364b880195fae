import { type Caller, CapsmithError, type DomainContext, stringifyJson } from 'capsmith/runtime';
import type { SchedulerHandlers } from '../../generated/synapse/handlers.js';
import type {
  SchedulerTaskCreateOutput,
  SchedulerTaskUpdateArguments,
} from '../../generated/synapse/types.js';
import { type Store, whenUnlocked } from '../store.js';
import { mayRead, type Owner, recordOwner } from './owners.js';
import { isoTime, type RunRecord, type Task, type TaskRecord, toRun, toTask } from './records.js';
import { actionsOf, checkCall, taskAccessOf } from './rights.js';
import { GRACE_MS } from './runner.js';
import { firstRun, readSchedule } from './schedule.js';
import { isAlive, listServers } from './servers.js';

type Rights = Owner & Pick<TaskRecord, 'access'>;
type Changes = Omit<SchedulerTaskUpdateArguments, 'taskId'>;

const SETTINGS =
  `name capability arguments cron intervalSeconds at timeZone whenMissed owner ownerId
  ownerClaims access nextRunAt claimedRunAt disabledReason createdAt`.split(/\s+/);
const INSERT = `INSERT INTO task (${SETTINGS.join(', ')}) VALUES (${SETTINGS.map((name) => `:${name}`).join(', ')}) RETURNING *`;
const UPDATE = `UPDATE task SET ${SETTINGS.map((name) => `${name} = :${name}`).join(', ')} WHERE id = :id RETURNING *`;

function withCall(
  task: TaskRecord,
  { capability = task.capability, arguments: given }: Changes,
): TaskRecord {
  return { ...task, capability, arguments: given ? stringifyJson(given) : task.arguments };
}

export function createHandlers(store: Store, domain: DomainContext): SchedulerHandlers {
  const read = <Answer>(work: () => Answer): Promise<Answer> =>
    whenUnlocked(() => store.transaction(work)());
  const count = (source: string, values = {}): number =>
    store.prepare(`SELECT count(*) FROM ${source}`).pluck().get(values) as number;
  const lastStatus = store
    .prepare<[number], Task['lastStatus']>(
      'SELECT status FROM run WHERE taskId = ? ORDER BY id DESC LIMIT 1',
    )
    .pluck();
  const show = (task: TaskRecord): Task => toTask(task, lastStatus.get(task.id) ?? null);

  const find = (taskId: string): TaskRecord => {
    const task = store
      .prepare<[string], TaskRecord>('SELECT * FROM task WHERE id = ?')
      .get(/^(?:task:)?(\d+)$/.exec(taskId)?.[1] ?? '');
    if (task) return task;
    throw new CapsmithError(
      'not_found',
      `There is no task ${JSON.stringify(taskId)}. scheduler.task.list gives the ids, such as task:1.`,
    );
  };

  const save = async (
    sql: string,
    signal: AbortSignal,
    make: () => Omit<TaskRecord, 'id' | 'retryAt'>,
  ): Promise<SchedulerTaskCreateOutput> => {
    const write = store.transaction(() => show(store.prepare(sql).get(make()) as TaskRecord));
    const task = await whenUnlocked(() => write.immediate(), signal);
    return { affected: 1, taskId: task.id, task };
  };

  /** A task that changes a task passes on its own owner, or it could outlive that owner's token. */
  const findRights = async (caller: Caller): Promise<Rights> => {
    const { owner, ownerId, ownerClaims } = /^task:\d+$/.test(caller.name)
      ? await read(() => find(caller.name))
      : await recordOwner(domain, caller);
    return { owner, ownerId, ownerClaims, access: taskAccessOf(caller) };
  };

  /** Whoever changes or enables a task answers for its call, and lends it only their rights. */
  const takeOver = async (
    taskId: string,
    changes: Changes,
    { caller, signal }: { caller: Caller; signal: AbortSignal },
    findNextRun: (task: TaskRecord) => number | null,
  ): Promise<SchedulerTaskCreateOutput> => {
    const checked = withCall(await read(() => find(taskId)), changes);
    await checkCall(domain, checked, caller);
    const rights = await findRights(caller);
    return save(UPDATE, signal, () => {
      const old = withCall(find(taskId), changes);
      if (old.capability !== checked.capability || old.arguments !== checked.arguments) {
        throw new CapsmithError(
          'conflict',
          `Another caller has just changed what ${taskId} calls. Get the task, and try again.`,
        );
      }
      const { name = old.name, whenMissed = old.whenMissed } = changes;
      const task = { ...old, name, whenMissed, ...readSchedule(changes, old), ...rights };
      const nextRunAt = findNextRun(task);
      const isMoved = nextRunAt !== old.nextRunAt || task.at !== old.at;
      return {
        ...task,
        nextRunAt,
        claimedRunAt: isMoved ? null : old.claimedRunAt,
        disabledReason: nextRunAt === null ? old.disabledReason : null,
      };
    });
  };

  return {
    schedulerTaskList: ({ enabled, limit, offset = 0 }) =>
      read(() => {
        const source = `task ${enabled === undefined ? '' : `WHERE nextRunAt ${enabled ? 'IS NOT' : 'IS'} NULL`}`;
        const page = store.prepare<object, TaskRecord>(
          `SELECT * FROM ${source} ORDER BY id LIMIT :limit OFFSET :offset`,
        );
        return { rows: page.all({ limit, offset }).map(show), total: count(source) };
      }),

    schedulerTaskGet: ({ taskId }) => read(() => show(find(taskId))),

    schedulerTaskCreate: async (input, { caller, signal }) => {
      const { capability, name = capability, whenMissed = 'run_once', enabled } = input;
      const task = {
        name,
        capability,
        arguments: stringifyJson(input.arguments ?? {}),
        whenMissed,
        ...readSchedule(input),
        ...(await findRights(caller)),
        disabledReason: null,
      };
      await checkCall(domain, task, caller);
      return save(INSERT, signal, () => {
        const createdAt = Date.now();
        const first = firstRun(task, createdAt);
        return { ...task, createdAt, nextRunAt: enabled ? first : null, claimedRunAt: null };
      });
    },

    schedulerTaskUpdate: ({ taskId, ...changes }, context) =>
      takeOver(taskId, changes, context, (task) => {
        if (Object.keys(changes).length === 0)
          throw new CapsmithError('invalid_arguments', 'Give at least one setting to change.');
        const { cron, intervalSeconds, at, timeZone } = changes;
        const isRescheduled =
          (cron ?? intervalSeconds ?? at ?? (task.cron === null ? undefined : timeZone)) !==
          undefined;
        const next = isRescheduled ? firstRun(task, Date.now()) : task.nextRunAt;
        return task.nextRunAt === null ? null : next;
      }),

    schedulerTaskEnable: ({ taskId }, context) =>
      takeOver(taskId, {}, context, (task) => task.nextRunAt ?? firstRun(task, Date.now())),

    schedulerTaskDisable: ({ taskId }, { signal }) =>
      save(UPDATE, signal, () => ({ ...find(taskId), nextRunAt: null, claimedRunAt: null })),

    schedulerRunList: ({ taskId, status = null, limit, offset = 0 }, { caller }) =>
      read(() => {
        const values = {
          taskId: taskId === undefined ? null : find(taskId).id,
          status,
          limit,
          offset,
        };
        const source = `run WHERE (:status IS NULL OR status = :status) ${taskId === undefined ? '' : 'AND taskId = :taskId'}`;
        const page = store.prepare<object, RunRecord>(
          `SELECT * FROM ${source} ORDER BY id DESC LIMIT :limit OFFSET :offset`,
        );
        const rows = page.all(values).map((run) => toRun(run, mayRead(caller, run.reader)));
        return { rows, total: count(source, values) };
      }),

    schedulerRuntimeInspect: () =>
      read(() => {
        const now = Date.now();
        const servers = listServers(store).filter((server) => isAlive(server, now));
        return {
          firing: servers.length > 0,
          servers: servers.map(({ host, pid, startedAt }) => ({
            host,
            pid,
            startedAt: isoTime(startedAt),
          })),
          tasks: count('task'),
          enabledTasks: count('task WHERE nextRunAt IS NOT NULL'),
          overdueTasks: count('task WHERE nextRunAt < :since', { since: now - GRACE_MS }),
          revokedTasks: count('task WHERE disabledReason IS NOT NULL'),
          runningRuns: count("run WHERE status = 'running'"),
          nextRunAt: isoTime(
            store.prepare('SELECT min(nextRunAt) FROM task').pluck().get() as number | null,
          ),
        };
      }),

    schedulerActionTypeList: async (_, { caller }) => {
      const rows = (await actionsOf(domain, caller)).map(
        ({ id, mutates, destructive, input: { properties = {}, required = [] } }) => ({
          id,
          mutates,
          destructive,
          requiredArguments: required,
          optionalArguments: Object.keys(properties).filter((name) => !required.includes(name)),
        }),
      );
      return { rows, total: rows.length };
    },
  };
}
