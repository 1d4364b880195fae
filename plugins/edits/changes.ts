// The changes that can be undone. Each is kept for a day, encrypted, for its own caller.

import {
  type Caller,
  type Context,
  parseJson,
  sha256,
  stringifyJson,
} from '../../runtime/core/index.js';
import type { Envelope } from './record.js';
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
const MAX_LENGTH = 16 * 1024 * 1024;

const makePrefix = async ({ name, owner }: Caller): Promise<string> =>
  `change:${await sha256(owner?.name ?? name)}:`;

/** Gives the change's id, or nothing if it cannot be kept. */
export async function keepChanges(
  context: Context,
  caller: Caller,
  set: ChangeSet,
): Promise<string | undefined> {
  const id = crypto.randomUUID().replaceAll('-', '').slice(0, 12);
  const text = stringifyJson(set);
  if (text.length > MAX_LENGTH) return undefined;
  try {
    await (await context.secretStore()).set((await makePrefix(caller)) + id, text, {
      ttlMs: KEPT_MS,
    });
    return id;
  } catch {
    return undefined;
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
    const [first] = edits;
    if (time && first)
      rows.push({
        changeId,
        time,
        edits: edits.length,
        first: `${first.id} ${stringifyJson(first.address)}`,
      });
  }
  return rows.sort((one, other) => other.time.localeCompare(one.time));
}
