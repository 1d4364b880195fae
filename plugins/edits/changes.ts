// The changes that can be undone. Each is kept for a day, encrypted, for its own caller.

import {
  type Caller,
  type Context,
  canonicalJson,
  parseJson,
  type RoutedCall,
  sha256,
  stringifyJson,
} from '../../runtime/core/index.js';
import type { Envelope } from './envelope.js';
import type { Change } from './tree.js';

export interface KeptEdit {
  id: string;
  /** The arguments that say which record it was. */
  address: Record<string, unknown>;
  envelope: Envelope;
  /** `by` is the key by which a request names an object that the reply shows whole. */
  changes: (Change & { by?: string })[];
}

/** All that one call wrote, which for a script is many writes. */
export interface ChangeSet {
  version: 1;
  time: string;
  edits: KeptEdit[];
  /** How many writes of each capability cannot be undone. */
  others: Record<string, number>;
}

const KEPT_MS = 86_400_000;
/** A question waits for an hour, and so does its approval. */
const PAUSED_MS = 7_200_000;
const MAX_LENGTH = 16 * 1024 * 1024;

const makePrefix = async (caller: Caller): Promise<string> =>
  `change:${await sha256((caller.owner ?? caller).name)}:`;

function join(earlier: ChangeSet | undefined, later: ChangeSet): ChangeSet {
  const others = { ...earlier?.others };
  for (const [id, count] of Object.entries(later.others)) others[id] = (others[id] ?? 0) + count;
  return { ...later, edits: [...(earlier?.edits ?? []), ...later.edits], others };
}

/**
 * Gives what the call's result says of an undo. A script that `waits` for a person goes on in a
 * later call, whose writes join the same change.
 */
export async function keepChanges(
  context: Context,
  { id, caller, builtIn, arguments: values }: RoutedCall,
  own: ChangeSet,
  waits: boolean,
): Promise<{ changeId?: string; notes?: string[] }> {
  if (own.edits.length === 0 && !builtIn) return {};
  try {
    const [store, prefix] = [await context.secretStore(), await makePrefix(caller)];
    const pausedKey = builtIn && `paused-${prefix}${await sha256(canonicalJson([id, values]))}`;
    const pausedId = pausedKey && (await store.get(pausedKey));
    const set = join(pausedId ? await findChanges(context, caller, pausedId) : undefined, own);
    if (set.edits.length + Object.keys(set.others).length === 0) return {};
    const changeId = pausedId || crypto.randomUUID().replaceAll('-', '').slice(0, 12);
    const text = stringifyJson(set);
    if (text.length > MAX_LENGTH) return { notes: ['This is too large to be undone.'] };
    if (waits || set.edits.length > 0)
      await store.set(prefix + changeId, text, { ttlMs: KEPT_MS, mayBeLost: true });
    if (pausedKey && waits) await store.set(pausedKey, changeId, { ttlMs: PAUSED_MS });
    else if (pausedKey && pausedId) await store.delete(pausedKey);
    return set.edits.length > 0 ? { changeId } : {};
  } catch (error) {
    if (own.edits.length === 0) return {};
    context.log(`An edit cannot be undone. ${(error as Error).message}`);
    return { notes: ['This cannot be undone, since the store could not keep the old values.'] };
  }
}

export async function findChanges(
  context: Context,
  caller: Caller,
  id: string,
): Promise<ChangeSet | undefined> {
  const text = await (await context.secretStore()).get((await makePrefix(caller)) + id);
  const set = text === undefined ? undefined : (parseJson(text) as ChangeSet);
  return set?.version === 1 ? set : undefined;
}

/** The newest comes first. */
export async function listChangeSets(context: Context, caller: Caller): Promise<object[]> {
  const prefix = await makePrefix(caller);
  const rows = [];
  for (const key of await (await context.secretStore()).keys(prefix)) {
    const changeId = key.slice(prefix.length);
    const { time, edits = [] } = (await findChanges(context, caller, changeId)) ?? {};
    const first = edits[0] && `${edits[0].id} ${stringifyJson(edits[0].address)}`;
    if (time && first) rows.push({ changeId, time, edits: edits.length, first });
  }
  return rows.sort((one, other) => other.time.localeCompare(one.time));
}
