// Gives each operation of today's document its id: the lock's, or else a new one.

import { getDomain } from '../../runtime/core/names.js';
import type { ApiManifest, Locate } from '../manifest/format.js';
import type { Selectable } from '../model/selector.js';
import { inputKey } from '../naming/argument-names.js';
import { chooseIds } from '../naming/ids.js';
import { listPlaceholders, pathPattern } from '../naming/route.js';
import { readWordings, type Wording } from '../naming/wording.js';
import { toWords } from '../naming/words.js';
import type { ApiDocument, Operation } from '../openapi/document.js';
import type { Problem } from '../problems.js';
import { type ApiLock, type LockEntry, lockedIds } from './lock.js';
import { findOverrides, type Override } from './selectors.js';

export interface NamedOperation extends Selectable {
  /** `METHOD /path`. */
  key: string;
  operation: Operation;
  wording: Wording;
  pinned: LockEntry;
  override?: Override;
}

interface NamingSources {
  key: string;
  app?: string;
  document: ApiDocument;
  manifest: ApiManifest;
  locate?: Locate;
  lock?: ApiLock;
  takenIds?: Iterable<string>;
}

const operationKey = ({ method, path }: Operation): string => `${method} ${path}`;

/** A placeholder's name never reaches the API, so its argument follows its position. */
function withPlaceholdersRenamed(entry: LockEntry, oldKey: string, newKey: string): LockEntry {
  const [before, after] = [oldKey, newKey].map((key) =>
    listPlaceholders(key).map((name) => inputKey({ in: 'path', name })),
  );
  const names = Object.entries(entry.arguments ?? {}).map(([input, name]) => [
    after?.[before?.indexOf(input) ?? -1] ?? input,
    name,
  ]);
  return { ...entry, arguments: Object.fromEntries(names) };
}

/**
 * The lock, with the entry of each operation whose placeholders were renamed moved to its new key.
 */
function followRenamedPlaceholders(lock: ApiLock, operations: Operation[]): ApiLock {
  const keys = new Set(operations.map(operationKey));
  const changes = new Map<string, { gone: string[]; added: string[] }>();
  const findChange = (key: string): { gone: string[]; added: string[] } => {
    const change = changes.get(pathPattern(key)) ?? { gone: [], added: [] };
    changes.set(pathPattern(key), change);
    return change;
  };
  for (const key of Object.keys(lock)) if (!keys.has(key)) findChange(key).gone.push(key);
  if (changes.size > 0) for (const key of keys) if (!lock[key]) findChange(key).added.push(key);

  const followed = { ...lock };
  for (const { gone, added } of changes.values()) {
    const [oldKey, newKey] = [gone[0], added[0]];
    // With more than one on either side, nothing says which became which.
    if (!oldKey || !newKey || gone.length + added.length > 2) continue;
    followed[newKey] = withPlaceholdersRenamed(lock[oldKey] as LockEntry, oldKey, newKey);
    delete followed[oldKey];
  }
  return followed;
}

/**
 * Excluded operations are named too, so that curating changes no name. `pins` is the lock with the
 * new ids in it.
 */
export function nameOperations(
  sources: NamingSources,
  problems: Problem[],
): { operations: NamedOperation[]; pins: ApiLock } {
  const { key: api, document, manifest, locate, lock = {} } = sources;
  const pins = followRenamedPlaceholders(lock, document.operations);
  const wordings = readWordings(document.operations);
  const unnamed = new Set(wordings.filter(({ operation }) => !pins[operationKey(operation)]));
  const renames = Object.values(manifest.operations ?? {}).flatMap(({ id }) => id ?? []);
  const otherIds = [...(sources.takenIds ?? [])];
  const otherDomains = new Set(api === 'main' ? [] : otherIds.map(getDomain));
  const neighbours = {
    takenIds: [...otherIds, ...renames, ...lockedIds({ pins })],
    app: sources.app,
    qualifier: (domain: string) => (otherDomains.has(domain) ? toWords(api) : []),
  };
  for (const [{ operation }, id] of chooseIds(wordings, unnamed, neighbours))
    pins[operationKey(operation)] = { id };

  const entries = wordings.map((wording) => {
    const key = operationKey(wording.operation);
    return { key, wording, operation: wording.operation, pinned: pins[key] as LockEntry };
  });
  const overrides = findOverrides(
    new Map(entries.map(({ key, pinned }) => [key, pinned.id])),
    pins,
    manifest,
    locate,
    problems,
  );
  const operations = entries.map((entry) => {
    const override = overrides.get(entry.key);
    return {
      ...entry,
      override,
      ids: override?.settings.id ? [entry.pinned.id, override.settings.id] : [entry.pinned.id],
    };
  });
  return { operations, pins };
}
