// The name lock: every id and argument name that an app has ever given out, by method and path.
import { isRecord } from '../../runtime/core/json.js';
import { capabilityIdToServiceMethod } from '../../runtime/core/names.js';
import { argumentNameFault } from '../naming/argument-names.js';
import { idFault } from '../naming/id-rules.js';
import { type Problem, ProblemsError } from '../problems.js';

export const LOCK_FILE = 'names.lock.json';
const VERSION = 1;

export interface LockEntry {
  id: string;
  /** The id that the manifest last gave it instead. */
  renamed?: string;
  /**
   * By input key. Those of removed parameters and of the manifest's renames stay, so that no other
   * parameter takes them.
   */
  arguments?: Record<string, string>;
}

/** By `METHOD /path`. Removed operations stay, so that no other operation takes their ids. */
export type ApiLock = Record<string, LockEntry>;
/** By the API's key. */
export type Lock = Record<string, ApiLock>;

export function lockedIds(lock: Lock, exceptApiKey?: string): string[] {
  return Object.entries(lock).flatMap(([key, entries]) =>
    key === exceptApiKey
      ? []
      : Object.values(entries).flatMap(({ id, renamed }) => (renamed ? [id, renamed] : id)),
  );
}

function sortedEntries<T>(
  record: Record<string, T>,
  order = (key: string): string => key,
): [string, T][] {
  return Object.entries(record).sort(([one], [other]) => (order(one) < order(other) ? -1 : 1));
}

/** One line an operation, sorted by path, so that changes merge and review well. */
export function printLock(lock: Lock): string {
  const byPath = (key: string): string => key.replace(/^(\S+) (.*)/s, '$2 $1');
  const printEntry = ([key, { id, renamed, arguments: names = {} }]: [
    string,
    LockEntry,
  ]): string => {
    const pairs = sortedEntries(names).map(
      ([input, name]) => `${JSON.stringify(input)}: "${name}"`,
    );
    const fields = [
      `"id": "${id}"`,
      renamed && `"renamed": ${JSON.stringify(renamed)}`,
      pairs.length > 0 && `"arguments": { ${pairs.join(', ')} }`,
    ];
    return `      ${JSON.stringify(key)}: { ${fields.filter(Boolean).join(', ')} }`;
  };
  const apis = sortedEntries(lock).map(
    ([key, entries]) =>
      `    ${JSON.stringify(key)}: {\n${sortedEntries(entries, byPath).map(printEntry).join(',\n')}\n    }`,
  );
  return `{\n  "version": ${VERSION},\n  "apis": {\n${apis.join(',\n')}\n  }\n}\n`;
}

function entryFault(entry: unknown): string | undefined {
  if (
    !isRecord(entry) ||
    typeof entry.id !== 'string' ||
    typeof (entry.renamed ?? '') !== 'string' ||
    !isRecord(entry.arguments ?? {})
  )
    return 'It must be {"id", "arguments"}.';
  const names = Object.values(entry.arguments ?? {});
  if (new Set(names).size < names.length) return 'It gives one name to two parameters.';
  return (
    idFault(entry.id) ??
    names.map((name) => argumentNameFault(typeof name === 'string' ? name : '')).find(Boolean)
  );
}

/**
 * A damaged lock is an error: starting afresh could hand a name, with its approval, to another
 * operation.
 */
export function parseLock(text: string, file: string): Lock {
  const locateProblem = (offset: number, message: string): Problem => ({
    place: { file, line: text.slice(0, Math.max(offset, 0)).split('\n').length, column: 1 },
    message,
  });
  const refuse = (offset: number, message: string): never => {
    throw new ProblemsError([locateProblem(offset, message)]);
  };
  const conflict = text.search(/^<{7}/m);
  if (conflict >= 0)
    refuse(conflict, 'The name lock holds a merge conflict. Keep the entries of both sides.');
  let data: unknown;
  try {
    data = JSON.parse(text.trimStart());
  } catch (error) {
    refuse(
      0,
      `The name lock is not valid JSON (${(error as Error).message}). Restore it from version control.`,
    );
  }
  const { version, apis } = isRecord(data) ? data : ({} as Record<string, unknown>);
  if (typeof version === 'number' && version > VERSION)
    refuse(0, `The name lock has format ${version}, which needs a newer capsmith.`);
  if (version !== VERSION || !isRecord(apis) || !Object.values(apis).every(isRecord))
    refuse(0, 'The name lock must hold "version" and "apis". Restore it from version control.');

  const problems: Problem[] = [];
  const owners = new Map<string, string>();
  for (const [key, entry] of Object.values(apis as Lock).flatMap((entries) =>
    Object.entries(entries),
  )) {
    let fault = entryFault(entry);
    if (!fault) {
      const name = capabilityIdToServiceMethod(entry.id);
      if (owners.has(name))
        fault = `Its id "${entry.id}" also belongs to ${owners.get(name)}. Remove the newer entry.`;
      owners.set(name, key);
    }
    if (fault)
      problems.push(
        locateProblem(
          text.indexOf(JSON.stringify(key)),
          `The name lock's entry for ${key} is wrong. ${fault}`,
        ),
      );
  }
  if (problems.length > 0) throw new ProblemsError(problems);
  return apis as Lock;
}
