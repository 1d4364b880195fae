// What the scheduler stores, and how callers see it.
import { type Access, parseJson } from 'capsmith/runtime';
import type {
  SchedulerRunListOutput,
  SchedulerTaskGetOutput,
} from '../../generated/synapse/types.js';
import type { Schedule } from './schedule.js';

export type Task = SchedulerTaskGetOutput;
export type Run = SchedulerRunListOutput['rows'][number];

/** Their number is the store's version. Only ever add to them. */
export const MIGRATIONS = [
  `CREATE TABLE task (
     id INTEGER PRIMARY KEY AUTOINCREMENT,
     name TEXT NOT NULL,
     capability TEXT NOT NULL,
     arguments TEXT NOT NULL,
     cron TEXT,
     intervalSeconds INTEGER,
     at INTEGER,
     timeZone TEXT NOT NULL,
     whenMissed TEXT NOT NULL,
     owner TEXT NOT NULL,
     access TEXT NOT NULL,
     nextRunAt INTEGER,
     createdAt INTEGER NOT NULL
   ) STRICT;
   CREATE INDEX task_by_next_run ON task (nextRunAt);
   CREATE TABLE run (
     id INTEGER PRIMARY KEY AUTOINCREMENT,
     taskId INTEGER NOT NULL REFERENCES task,
     serverId TEXT NOT NULL,
     status TEXT NOT NULL,
     scheduledAt INTEGER NOT NULL,
     startedAt INTEGER NOT NULL,
     finishedAt INTEGER,
     outcome TEXT
   ) STRICT;
   CREATE INDEX run_by_task ON run (taskId);
   CREATE INDEX run_in_flight ON run (taskId) WHERE status = 'running';
   CREATE TABLE server (id TEXT PRIMARY KEY, host TEXT NOT NULL, pid INTEGER NOT NULL, startedAt INTEGER NOT NULL, seenAt INTEGER NOT NULL) STRICT;`,
  `ALTER TABLE task ADD COLUMN claimedRunAt INTEGER;
   ALTER TABLE task ADD COLUMN retryAt INTEGER;
   ALTER TABLE task ADD COLUMN ownerId TEXT;
   ALTER TABLE task ADD COLUMN disabledReason TEXT;`,
  `ALTER TABLE task ADD COLUMN ownerClaims TEXT NOT NULL DEFAULT '{}';
   UPDATE task SET ownerId = 'issuer:' || owner WHERE owner GLOB 'oauth:*';
   ALTER TABLE run ADD COLUMN reader TEXT NOT NULL DEFAULT '';
   UPDATE run SET reader = (
     SELECT iif(owner GLOB 'token-[0-9]*' AND ownerId <> '', ownerId, owner) FROM task WHERE id = taskId
   );`,
];

export interface TaskRecord
  extends Schedule,
    Pick<Task, 'name' | 'capability' | 'whenMissed' | 'owner'> {
  id: number;
  /** JSON. */
  arguments: string;
  /** The fingerprint of the owner's token. A task from version 0.1 has null, and only the name. */
  ownerId: string | null;
  /** JSON of what the owner's token said: its groups, issuer and end. */
  ownerClaims: string;
  access: Access;
  disabledReason: string | null;
  /** A task is enabled exactly when it has one. */
  nextRunAt: number | null;
  /** The time of the last claimed run, to go back to if it is postponed. Disabling clears it. */
  claimedRunAt: number | null;
  /** A postponed run waits until then. */
  retryAt: number | null;
  createdAt: number;
}

export interface RunRecord extends Pick<Run, 'status'> {
  id: number;
  taskId: number;
  scheduledAt: number;
  startedAt: number;
  finishedAt: number | null;
  /** JSON of `{result}` or `{error}`. */
  outcome: string | null;
  /** Whose rights it ran with, and so who may read its outcome. */
  reader: string;
}

export function isoTime<Time extends number | null>(
  time: Time,
): Time extends number ? string : null {
  return (time === null ? null : new Date(time).toISOString()) as Time extends number
    ? string
    : null;
}

export function argumentsOf(task: Pick<TaskRecord, 'arguments'>): Task['arguments'] {
  return parseJson(task.arguments) as Task['arguments'];
}

export function toTask(record: TaskRecord, lastStatus: Task['lastStatus']): Task {
  const { name, capability, timeZone, whenMissed, owner } = record;
  return {
    id: `task:${record.id}`,
    name,
    capability,
    arguments: argumentsOf(record),
    cron: record.cron ?? undefined,
    intervalSeconds: record.intervalSeconds ?? undefined,
    at: isoTime(record.at) ?? undefined,
    timeZone,
    whenMissed,
    enabled: record.nextRunAt !== null,
    disabledReason: record.disabledReason ?? undefined,
    owner,
    nextRunAt: isoTime(record.nextRunAt),
    lastStatus,
    createdAt: isoTime(record.createdAt),
  };
}

export function toRun(record: RunRecord, isOwn: boolean): Run {
  const { id, taskId, status, scheduledAt, startedAt, finishedAt, outcome } = record;
  return {
    id: `run:${id}`,
    taskId: `task:${taskId}`,
    status,
    scheduledAt: isoTime(scheduledAt),
    startedAt: isoTime(startedAt),
    finishedAt: isoTime(finishedAt),
    ...(isOwn
      ? (parseJson(outcome ?? '{}') as Pick<Run, 'result' | 'error'>)
      : { isPrivate: true }),
  };
}
