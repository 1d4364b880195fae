// What the model is told when a script ends: its value, or how far it got.
import { CapsmithError, type ErrorCode, isErrorCode } from '../../runtime/core/error.js';
import { parseJson } from '../../runtime/core/json.js';
import type { Meta, Result } from '../../runtime/core/result.js';
import type { ScriptFailure } from './sandbox.js';
import type { ScriptCalls } from './script-calls.js';
import { countsOf, listWrites, type Write } from './write-list.js';

export interface Ending {
  json?: string;
  failure?: ScriptFailure;
  log: string[];
  notes: string[];
  isPreview: boolean;
  /** A preview stopped before the script's end. */
  isHalted: boolean;
}

export interface ScriptMeta extends Meta {
  /** How many writes the script made, by capability. */
  writes?: Record<string, number>;
  /** The writes that a preview would have sent. */
  wouldWrite?: string[];
  /** What the script printed. */
  log?: string[];
}

/** The router shortens an error past 8,000 characters, so a failure's parts together stay below. */
const ROOM = { cause: 1500, done: 3600, uncertain: 1000, log: 1000, preview: 12_000 };

const endOf = (text: string, room: number): string =>
  text.length > room ? `…${text.slice(-room)}` : text;

function section(title: string, writes: Write[], room: number): string[] {
  return writes.length === 0 ? [] : [title, ...listWrites(writes, room).map((line) => `- ${line}`)];
}

/** Asking for confirmation and calling again would run the script a second time. */
function codeOf({ code }: ScriptFailure): ErrorCode {
  if (code === 'confirmation_required') return 'forbidden';
  return isErrorCode(code) ? code : 'invalid_arguments';
}

function errorOf(
  failure: ScriptFailure,
  { log, notes }: Ending,
  calls: ScriptCalls,
): CapsmithError {
  const { message, line } = failure;
  const half = ROOM.cause / 2;
  const cause =
    message.length > ROOM.cause ? message.slice(0, half) + endOf(message, half) : message;
  const writes = [
    ...section('These writes were done, and must not be repeated:', calls.done, ROOM.done),
    ...section(
      'For these the outcome is unknown, so check before repeating them:',
      [...calls.uncertain],
      ROOM.uncertain,
    ),
  ];
  const lines = [
    `The script failed${line ? ` at line ${line}` : ''}: ${cause}`,
    ...(writes.length > 0 ? writes : ['No write was done.']),
    ...section('The preview had skipped these, which may be the cause:', calls.unsent, ROOM.done),
    ...notes,
    ...(log.length > 0 ? ['Log:', endOf(log.join('\n'), ROOM.log)] : []),
  ];
  const error = new CapsmithError(codeOf(failure), lines.join('\n'));
  return writes.length > 0
    ? error.with({ writeOutcome: 'unknown', writeNote: writes.join('\n') })
    : error;
}

/** Throws if the script failed. */
export function reportOf(ending: Ending, calls: ScriptCalls): Result {
  if (ending.failure) throw errorOf(ending.failure, ending, calls);
  const { json = 'null', log, isPreview, isHalted } = ending;
  const notes = [
    ...ending.notes,
    ...section('For these writes the outcome is unknown:', [...calls.uncertain], ROOM.uncertain),
    ...calls.notes,
  ];
  const meta: ScriptMeta = {
    ...(calls.done.length > 0 && { writes: countsOf(calls.done) }),
    ...(isPreview && { wouldWrite: listWrites(calls.unsent, ROOM.preview) }),
    ...(isHalted && { incomplete: true }),
    ...(log.length > 0 && { log }),
    ...(notes.length > 0 && { notes }),
  };
  return {
    kind: 'json',
    data: parseJson(json),
    meta: Object.keys(meta).length > 0 ? meta : undefined,
  };
}
