// The stored values that a write would wipe without naming them.
import {
  type Capability,
  CapsmithError,
  isRecord,
  stringifyJson,
} from '../../runtime/core/index.js';
import type { Shape } from './fields.js';
import { findPatchType, type Kind } from './kinds.js';
import { findIdentifier, isEmpty, isSame, nameItem, type Path, printPath } from './tree.js';

export interface Loss {
  path: Path;
  value: unknown;
}

const MAX_LISTED = 40;
const MAX_VALUE_LENGTH = 4000;

/** `given` takes the place of `stored` whole. */
export function findLosses(stored: unknown, given: unknown, shape: Shape, path: Path): Loss[] {
  if (stored === given) return [];
  if (isRecord(stored) && isRecord(given))
    return Object.entries(stored).flatMap(([key, value]) => {
      if (!shape.isErasable(key) || isEmpty(value)) return [];
      const member = shape.member(key);
      if (given[key] !== undefined) return findLosses(value, given[key], member, [...path, key]);
      return isSame(value, member.default) ? [] : { path: [...path, key], value };
    });
  if (!Array.isArray(stored) || !Array.isArray(given)) return [];
  const { items } = shape;
  // A list of names or numbers says all that it means, even where the reply shows objects for them.
  if (!stored.every(isRecord) || !given.every(isRecord) || !items.takes('object')) return [];
  const written = new Map(items.match(given, stored).map((index, place) => [index, given[place]]));
  const key = findIdentifier(stored);
  return stored.flatMap((value, index) => {
    const at = [...path, nameItem(stored, index, key)];
    return written.has(index)
      ? findLosses(value, written.get(index), items, at)
      : { path: at, value };
  });
}

function advise(capability: Capability, kind: Kind): string {
  const { edit, patch } = capability;
  const merging = kind !== 'strategic' && findPatchType(capability, 'strategic');
  const other = merging
    ? `, or set ${patch?.argument} to ${merging}, which merges most lists by their items' names`
    : '';
  return `To keep them, send them too${other}. To remove them, list their paths in ${edit?.allowErase}.`;
}

/** A path in `allowed` covers all that lies below it. */
export function refuseErasure(
  capability: Capability,
  kind: Kind,
  all: Loss[],
  allowed: string[],
): void {
  const isAllowed = (path: Path): boolean =>
    path.some((_, index) => allowed.includes(printPath(path.slice(0, index + 1))));
  const losses = all.filter(({ path }) => !isAllowed(path));
  if (losses.length === 0) return;
  const erased = losses
    .slice(0, MAX_LISTED)
    .map(({ path, value }) => ({ path: printPath(path), value }));
  const lines = erased.map(({ path, value }) => {
    const text = stringifyJson(value);
    return `${path}: ${text.length > MAX_VALUE_LENGTH ? `(${text.length} characters: read the record)` : text}`;
  });
  const more = losses.length > erased.length ? [`and ${losses.length - erased.length} more`] : [];
  const message = [
    `${capability.id} would erase these stored values, so nothing was sent:`,
    ...lines,
    ...more,
    advise(capability, kind),
  ];
  throw new CapsmithError('would_erase', message.join('\n')).with({ details: { erased } });
}
