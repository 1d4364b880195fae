// The name lock: every id and argument name that an app has ever given out, by method and path.
import { isRecord } from '../../runtime/core/json.js';
import { capabilityIdToServiceMethod } from '../../runtime/core/names.js';
import { argumentNameFault } from '../naming/argument-names.js';
import { idFault } from '../naming/id-rules.js';
import { type Place, ProblemsError, throwProblem } from '../problems.js';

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

export const lockedIds = (lock: Lock, exceptApiKey?: string): string[] =>
  Object.entries(lock)
    .flatMap(([key, entries]) => (key === exceptApiKey ? [] : Object.values(entries)))
    .flatMap(({ id, renamed }) => (renamed ? [id, renamed] : id));

/** `"key": value` for each entry, sorted by `order`. */
const printMembers = <Value>(
  record: Record<string, Value>,
  print: (value: Value) => string,
  order = (key: string): string => key,
): string[] =>
  Object.entries(record)
    .sort(([one], [other]) => (order(one) < order(other) ? -1 : 1))
    .map(([key, value]) => `${JSON.stringify(key)}: ${print(value)}`);

function printEntry({ id, renamed, arguments: names = {} }: LockEntry): string {
  const pairs = printMembers(names, JSON.stringify).join(', ');
  const fields = [
    `"id": "${id}"`,
    renamed && `"renamed": ${JSON.stringify(renamed)}`,
    pairs && `"arguments": { ${pairs} }`,
  ];
  return `{ ${fields.filter(Boolean).join(', ')} }`;
}

/** One line an operation, sorted by path, so that changes merge and review well. */
export function printLock(lock: Lock): string {
  const byPath = (key: string): string => key.replace(/^(\S+) (.*)/s, '$2 $1');
  const indent = (members: string[]): string => members.join(',\n').replace(/[^\n]+/g, '  $&');
  const printApi = (api: ApiLock): string =>
    `{\n${indent(printMembers(api, printEntry, byPath))}\n}`;
  const apis = `"apis": {\n${indent(printMembers(lock, printApi))}\n}`;
  return `{\n${indent([`"version": ${VERSION}`, apis])}\n}\n`;
}

/** `owners` has the key of each earlier entry, by the public name of its id. */
function entryFault(key: string, entry: unknown, owners: Map<string, string>): string | undefined {
  if (
    !isRecord(entry) ||
    typeof entry.id !== 'string' ||
    typeof (entry.renamed ?? '') !== 'string' ||
    !isRecord(entry.arguments ?? {})
  )
    return 'It must be {"id", "arguments"}.';
  const names = Object.values(entry.arguments ?? {});
  if (new Set(names).size < names.length) return 'It gives one name to two parameters.';
  const method = capabilityIdToServiceMethod(entry.id);
  if (owners.has(method))
    return `Its id "${entry.id}" also belongs to ${owners.get(method)}. Remove the newer entry.`;
  owners.set(method, key);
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
  const locate = (offset = 0): Place => {
    const line = text.slice(0, Math.max(offset, 0)).split('\n').length;
    return { file, line, column: 1 };
  };
  const refuse = (why: string, offset?: number): never =>
    throwProblem(`The name lock ${why}`, locate(offset));
  const conflict = text.search(/^<{7}/m);
  if (conflict >= 0) refuse('holds a merge conflict. Keep the entries of both sides.', conflict);
  let data: unknown;
  try {
    data = JSON.parse(text.trimStart());
  } catch (error) {
    refuse(`is not valid JSON (${(error as Error).message}). Restore it from version control.`);
  }
  const { version, apis } = isRecord(data) ? data : ({} as Record<string, unknown>);
  if (typeof version === 'number' && version > VERSION)
    refuse(`has format ${version}, which needs a newer capsmith.`);
  if (version !== VERSION || !isRecord(apis) || !Object.values(apis).every(isRecord))
    refuse('must hold "version" and "apis". Restore it from version control.');

  const owners = new Map<string, string>();
  const entries = Object.values(apis as Lock).flatMap(Object.entries);
  const problems = entries.flatMap(([key, entry]) => {
    const fault = entryFault(key, entry, owners);
    const message = `The name lock's entry for ${key} is wrong. ${fault}`;
    return fault ? { place: locate(text.indexOf(JSON.stringify(key))), message } : [];
  });
  if (problems.length > 0) throw new ProblemsError(problems);
  return apis as Lock;
}
