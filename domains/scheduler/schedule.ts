// When a task runs. Times are milliseconds since the epoch.
import { CapsmithError } from 'capsmith/runtime';
import { Cron, CronDate } from 'croner';

/** Exactly one of the first three is set. */
export interface Schedule {
  cron: string | null;
  intervalSeconds: number | null;
  at: number | null;
  timeZone: string;
}

export interface ScheduleInput {
  cron?: string;
  intervalSeconds?: number;
  at?: string;
  timeZone?: string;
}

const TIME =
  /^(\d{4}-\d\d-\d\d)[T ]((?:[01]\d|2[0-3]):[0-5]\d)(:[0-5]\d(?:\.\d+)?)?(Z|[+-]\d\d:\d\d)?$/;
/**
 * So `30 2,14 * * *`, like `30 2 * * *`, runs once for each of its times on a day when the clocks
 * change.
 */
const CRON_OPTIONS = { fixedTimeRule: 'no-wildcard' } as const;

function refuse(message: string): never {
  throw new CapsmithError('invalid_arguments', message);
}

function checkTimeZone(timeZone: string): void {
  try {
    new Intl.DateTimeFormat('en', { timeZone });
  } catch {
    refuse(
      `timeZone ${JSON.stringify(timeZone)} is not known. Use an IANA name, such as Europe/Madrid or UTC.`,
    );
  }
}

function checkCron(cron: string): void {
  // Croner would take a date for a single time.
  const verdict = cron.includes(':')
    ? { valid: false, message: 'for a single time, use at' }
    : Cron.validate(cron, CRON_OPTIONS);
  if ('message' in verdict)
    refuse(
      `cron ${JSON.stringify(cron)} is not valid (${verdict.message}). For 9:00 daily, write "0 9 * * *".`,
    );
}

function parseTime(text: string, timeZone: string): number {
  const [, day = '', minute, second = ':00', offset] = TIME.exec(text) ?? [];
  const local = `${day}T${minute}${second}`;
  // Date.parse rolls 30 February over into March.
  const isReal = new Date(day).toJSON()?.startsWith(day);
  const time = !isReal
    ? Number.NaN
    : offset
      ? Date.parse(local + offset)
      : new CronDate(local, timeZone).getTime();
  return Number.isNaN(time)
    ? refuse(`at ${JSON.stringify(text)} is not an ISO 8601 time, such as "2030-01-31T09:00:00Z".`)
    : time;
}

/** The schedule that `input` gives, or makes of `old`. */
export function readSchedule(
  { cron, intervalSeconds, at, timeZone: zone }: ScheduleInput,
  old?: Schedule,
): Schedule {
  const timeZone = zone ?? old?.timeZone ?? 'UTC';
  checkTimeZone(timeZone);
  const given = [cron, intervalSeconds, at].filter((kind) => kind !== undefined).length;
  if (given === 0 && old)
    return { cron: old.cron, intervalSeconds: old.intervalSeconds, at: old.at, timeZone };
  if (given !== 1) refuse('Give exactly one of cron, intervalSeconds and at.');
  if (cron !== undefined) checkCron(cron);
  return {
    cron: cron ?? null,
    intervalSeconds: intervalSeconds ?? null,
    at: at === undefined ? null : parseTime(at, timeZone),
    timeZone,
  };
}

/**
 * The first run after `now`, if there is one. An interval keeps to the beat of `last`, however late
 * that run was.
 */
export function nextRun(
  { cron, intervalSeconds, at, timeZone }: Schedule,
  now: number,
  last = now,
): number | null {
  if (cron !== null)
    return (
      new Cron(cron, { ...CRON_OPTIONS, timezone: timeZone }).nextRun(new Date(now))?.getTime() ??
      null
    );
  if (intervalSeconds === null) return at !== null && at > now ? at : null;
  const interval = intervalSeconds * 1000;
  return last + (Math.floor((now - last) / interval) + 1) * interval;
}

export function firstRun(schedule: Schedule, now: number): number {
  const cause =
    schedule.at === null
      ? 'its cron expression matches no time to come'
      : `${new Date(schedule.at).toISOString()} has passed`;
  return (
    nextRun(schedule, now) ??
    refuse(`The task would never run, since ${cause}. Give it another schedule.`)
  );
}
