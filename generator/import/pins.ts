// Gives each operation of today's document its id: the lock's, or else a new one.

import { groupBy } from '../../runtime/core/collections.js';
import { getDomain } from '../../runtime/core/names.js';
import { type Effect, judgeEffects } from '../effects/effect.js';
import type { Layer } from '../model/flags.js';
import type { Selectable } from '../model/selector.js';
import { inputKey } from '../naming/argument-names.js';
import { getAction } from '../naming/id-rules.js';
import { chooseIds } from '../naming/ids.js';
import { listPlaceholders, pathPattern } from '../naming/route.js';
import { readWordings, type Wording } from '../naming/wording.js';
import { toWords } from '../naming/words.js';
import type { Operation } from '../openapi/document.js';
import type { Problem } from '../problems.js';
import { type ApiLock, type LockEntry, lockedIds } from './lock.js';
import type { ImportOptions } from './outline.js';
import { findOverrides } from './selectors.js';

export interface NamedOperation extends Selectable {
  /** `METHOD /path`. */
  key: string;
  operation: Operation;
  wording: Wording;
  pinned: LockEntry;
  effect: Effect;
  /** Its entry under `operations`. */
  own?: Layer;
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

/** Moves the entry of each operation whose placeholders were renamed to its new key. */
function followRenamedPlaceholders(lock: ApiLock, operations: Operation[]): ApiLock {
  const keys = new Set(operations.map(operationKey));
  const gone = Object.keys(lock).filter((key) => !keys.has(key));
  const added = groupBy(gone[0] ? [...keys].filter((key) => !lock[key]) : [], pathPattern);
  const followed = { ...lock };
  for (const [pattern, [oldKey, ...others]] of groupBy(gone, pathPattern)) {
    const [newKey, ...rivals] = added.get(pattern) ?? [];
    // With more than one on either side, nothing says which became which.
    if (!oldKey || !newKey || others.length + rivals.length > 0) continue;
    followed[newKey] = withPlaceholdersRenamed(lock[oldKey] as LockEntry, oldKey, newKey);
    delete followed[oldKey];
  }
  return followed;
}

/**
 * Excluded operations are named and judged too, so that curating changes no name, and since a twin
 * shares their flags. `pins` is the lock with the new ids in it.
 */
export function nameOperations(
  options: ImportOptions,
  problems: Problem[],
): { operations: NamedOperation[]; pins: ApiLock } {
  const { key: api, app, document, manifest, lock = {}, takenIds = [] } = options;
  const pins = followRenamedPlaceholders(lock, document.operations);
  const wordings = readWordings(document.operations);
  const unnamed = new Set(wordings.filter(({ operation }) => !pins[operationKey(operation)]));
  const renames = Object.values(manifest.operations ?? {}).flatMap(({ id }) => id ?? []);
  const otherDomains = new Set(api === 'main' ? [] : takenIds.map(getDomain));
  const neighbours = {
    takenIds: [...takenIds, ...renames, ...lockedIds({ pins })],
    app,
    qualifier: (domain: string) => (otherDomains.has(domain) ? toWords(api) : []),
  };
  for (const [{ operation }, id] of chooseIds(wordings, unnamed, neighbours))
    pins[operationKey(operation)] = { id };

  const getPin = ({ operation }: Wording): LockEntry => pins[operationKey(operation)] as LockEntry;
  // The pinned id counts beside a new one, so that no rename lowers a flag.
  const effects = judgeEffects(
    wordings.map((wording) => ({ wording, action: getAction(getPin(wording).id) })),
  );
  const overrides = findOverrides(document.operations.map(operationKey), pins, options, problems);
  const operations = wordings.map((wording, index) => {
    const { operation } = wording;
    const [key, pinned] = [operationKey(operation), getPin(wording)];
    const own = overrides.get(key);
    const ids = own?.settings.id ? [pinned.id, own.settings.id] : [pinned.id];
    return { key, operation, wording, pinned, effect: effects[index] as Effect, own, ids };
  });
  return { operations, pins };
}
