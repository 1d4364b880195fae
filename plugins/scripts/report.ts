// What follows a script's end: its value, how far it got, or a question for a person.
import {
  CapsmithError,
  isErrorCode,
  isRefusal,
  jsonResult,
  type Meta,
  parseJson,
  type Result,
} from '../../runtime/core/index.js';
import type { SavedJournal } from './journal.js';
import type { ScriptFailure } from './sandbox.js';
import type { ScriptCalls } from './script-calls.js';
import { countWrites, listWrites, type Write } from './write-list.js';

export interface Ending {
  json?: string;
  failure?: ScriptFailure;
  log: string[];
  notes: string[];
  /** How many calls were never sent, because the script ended first. */
  dropped?: number;
  /** A preview stopped before the script's end. */
  isHalted?: boolean;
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
const TOO_LARGE_TO_REPEAT =
  'A call waits for a person, and the script has read too much to be taken up again after its writes. Run the rest as a script of its own.';

const keepEnd = (text: string, room: number): string =>
  text.length > room ? `…${text.slice(-room)}` : text;

function section(title: string, writes: Write[], room: number): string[] {
  return writes.length === 0 ? [] : [title, ...listWrites(writes, room).map((line) => `- ${line}`)];
}

const describeWrites = ({ done, uncertain }: ScriptCalls): string =>
  [
    ...section('These writes were done, and must not be repeated:', done, ROOM.done),
    ...section(
      'For these the outcome is unknown, so check before repeating them:',
      uncertain,
      ROOM.uncertain,
    ),
  ].join('\n');

function toError(
  { code, message, line }: ScriptFailure,
  ending: Ending,
  calls: ScriptCalls,
): CapsmithError {
  const { log, notes, dropped } = ending;
  const half = ROOM.cause / 2;
  const cause =
    message.length > ROOM.cause ? message.slice(0, half) + keepEnd(message, half) : message;
  const writeNote = describeWrites(calls);
  const lines = [
    `The script failed${line ? ` at line ${line}` : ''}: ${cause}`,
    writeNote || 'No write was done.',
    ...section('The preview had skipped these, which may be the cause:', calls.unsent, ROOM.done),
    ...notes,
    ...(dropped
      ? [`${dropped} more ${dropped === 1 ? 'call was' : 'calls were'} waiting, and not sent.`]
      : []),
    ...(log.length > 0 ? ['Log:', keepEnd(log.join('\n'), ROOM.log)] : []),
  ];
  // A script can throw any code, but it cannot say that it waits for a person.
  const isKept = isErrorCode(code) && code !== 'confirmation_required';
  const error = new CapsmithError(isKept ? code : 'invalid_arguments', lines.join('\n'));
  return writeNote ? error.with({ writeOutcome: 'unknown', writeNote }) : error;
}

function toResult({ json = 'null', log, isHalted, ...ending }: Ending, calls: ScriptCalls): Result {
  const notes = [
    ...ending.notes,
    ...section('For these writes the outcome is unknown:', calls.uncertain, ROOM.uncertain),
    ...calls.notes,
  ];
  const meta: ScriptMeta = {
    ...(calls.done.length > 0 && { writes: countWrites(calls.done) }),
    ...(calls.isPreview && { wouldWrite: listWrites(calls.unsent, ROOM.preview) }),
    ...(isHalted && { incomplete: true }),
    ...(log.length > 0 && { log }),
    ...(notes.length > 0 && { notes }),
  };
  return { ...jsonResult(parseJson(json)), meta: Object.keys(meta).length > 0 ? meta : undefined };
}

function saveJournal(
  { journal, files, notes }: ScriptCalls,
  hasFailed: boolean,
): SavedJournal | undefined {
  const entries = journal.listEntries(hasFailed);
  if (!entries) return undefined;
  const saved = entries.flatMap(({ file }) => (file ? [[file, files.readBase64(file)]] : []));
  const { chance, times } = journal;
  return { seed: chance.seed, times, entries, files: Object.fromEntries(saved), notes: [...notes] };
}

/** Throws if the script failed, or waits for a person. */
export async function reportEnding(ending: Ending, calls: ScriptCalls): Promise<Result> {
  const { batch } = calls;
  const { failure } = ending;
  if (!failure && !batch.hasQuestion) return batch.close().then(() => toResult(ending, calls));
  const error = toError(
    failure ?? { code: 'too_large', message: TOO_LARGE_TO_REPEAT },
    ending,
    calls,
  );
  // Nobody is asked about a script that is sure to be refused later on.
  const isHopeless =
    failure?.code === 'cancelled' || (batch.isExact && failure?.code && isRefusal(error));
  const asks = batch.hasQuestion && !isHopeless;
  const journal = saveJournal(calls, !asks);
  if (asks && journal)
    throw await batch.ask({
      journal,
      writeNote: describeWrites(calls),
      isPartial: Boolean(failure),
    });
  await batch.close({ journal: journal?.entries.length ? journal : undefined });
  throw error;
}
