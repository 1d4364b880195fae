// The stored values that a write would wipe without naming them.
import {
  type Capability,
  CapsmithError,
  isRecord,
  stringifyJson,
} from '../../runtime/core/index.js';
import type { Shape } from './fields.js';
import { classifyPatch } from './kinds.js';
import { applyStep, completeFields, findMergeKey, readPointer, type Write } from './predict.js';
import {
  findIdentifier,
  getAt,
  getMember,
  isEmpty,
  isSame,
  matchItems,
  nameItem,
  type Path,
  printPath,
} from './tree.js';

interface Loss {
  path: Path;
  value: unknown;
}

const MAX_LISTED = 40;
const MAX_VALUE_LENGTH = 4000;

/** `given` takes the place of `stored` whole. */
function findReplaced(stored: unknown, given: unknown, shape: Shape, path: Path): Loss[] {
  if (stored === given) return [];
  if (isRecord(stored) && isRecord(given))
    return Object.entries(stored).flatMap(([key, value]) => {
      if (!shape.isErasable(key) || isEmpty(value)) return [];
      const member = shape.member(key);
      if (given[key] !== undefined) return findReplaced(value, given[key], member, [...path, key]);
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
      ? findReplaced(value, written.get(index), items, at)
      : { path: at, value };
  });
}

/** Objects are merged, and so are the lists that `lists` names. Any other list is replaced. */
function findMerged(
  stored: unknown,
  given: unknown,
  shape: Shape,
  path: Path,
  lists?: Write['mergedLists'],
  names: string[] = [],
): Loss[] {
  if (isRecord(given))
    return Object.keys(given).flatMap((key) =>
      findMerged(getMember(stored, key), given[key], shape.member(key), [...path, key], lists, [
        ...names,
        key,
      ]),
    );
  const key = findMergeKey(lists, names);
  if (!key || !Array.isArray(stored) || !Array.isArray(given))
    return findReplaced(stored, given, shape, path);
  return matchItems(given, stored, key).flatMap((index, place) =>
    findMerged(
      stored[index],
      given[place],
      shape.items,
      [...path, nameItem(stored, index, key)],
      lists,
      names,
    ),
  );
}

function findLosses(stored: unknown, { kind, body, shape, mergedLists }: Write): Loss[] {
  if (kind === 'replace') return findReplaced(stored, body, shape, []);
  if (kind === 'fields')
    return findReplaced(stored, completeFields(stored, body, shape), shape, []);
  // What an apply removes depends on who set each field, which only the server knows.
  if (kind === 'apply') return [];
  if (kind !== 'steps')
    return findMerged(stored, body, shape, [], kind === 'strategic' ? mergedLists : undefined);
  let record = stored;
  return (body as unknown[]).flatMap((step) => {
    const [op, path] = [getMember(step, 'op'), readPointer(getMember(step, 'path'))];
    const inserts = op === 'add' && Array.isArray(getAt(record, path.slice(0, -1)));
    const old = op === 'test' || inserts ? undefined : getAt(record, path);
    record = applyStep(record, step);
    return findReplaced(old, getMember(step, 'value'), shape.member(''), path);
  });
}

function advise({ edit, patch }: Capability, { kind }: Write): string {
  const merging =
    kind !== 'strategic' && patch?.types.find((type) => classifyPatch(type) === 'strategic');
  const other = merging
    ? `, or set ${patch?.argument} to ${merging}, which merges most lists by their items' names`
    : '';
  return `To keep them, send them too${other}. To remove them, list their paths in ${edit?.allowErase}.`;
}

/** A path in `allowed` covers all that lies below it. */
export function refuseErasure(
  capability: Capability,
  stored: unknown,
  write: Write,
  allowed: string[],
): void {
  const isAllowed = (path: Path): boolean =>
    allowed.includes('*') ||
    path.some((_, index) => allowed.includes(printPath(path.slice(0, index + 1))));
  const losses = findLosses(stored, write).filter(({ path }) => !isAllowed(path));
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
    advise(capability, write),
  ];
  throw new CapsmithError('would_erase', message.join('\n')).with({ details: { erased } });
}
