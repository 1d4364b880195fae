// What a record will be after a write, if the API does as the write's kind says.
import { isRecord, keyInPointer } from '../../runtime/core/index.js';
import type { Shape } from './fields.js';
import type { Kind } from './kinds.js';
import {
  findIdentifier,
  getAt,
  getMember,
  mapMembers,
  matchItems,
  type Path,
  setAt,
} from './tree.js';

export interface Write {
  kind: Kind;
  body: unknown;
  shape: Shape;
  /** For a strategic merge: the key by which a list's items are merged, by `name` or `parent.name`. */
  mergedLists?: Record<string, string>;
}

type MergedLists = Write['mergedLists'];

/** `names` are the keys that lead to the list. */
export const findMergeKey = (lists: MergedLists, names: string[]): string | undefined =>
  (getMember(lists, names.slice(-2).join('.')) ?? getMember(lists, names.at(-1) ?? '')) as
    | string
    | undefined;

function mergeList(
  stored: unknown[],
  patch: unknown[],
  key: string,
  lists: MergedLists,
  names: string[],
): unknown[] {
  const isDirective = (item: unknown): boolean => getMember(item, '$patch') !== undefined;
  if (patch.some((item) => getMember(item, '$patch') === 'replace'))
    return patch.filter((item) => !isDirective(item));
  const merged = [...stored];
  for (const [place, index] of matchItems(patch, stored, key).entries()) {
    const item = isDirective(patch[place])
      ? undefined
      : merge(stored[index], patch[place], lists, names);
    if (index < 0) merged.push(item);
    else merged[index] = item;
  }
  return merged.filter((item) => item !== undefined);
}

/** RFC 7396. With `lists`, it is Kubernetes' strategic merge, whose directives begin with `$`. */
function merge(
  stored: unknown,
  patch: unknown,
  lists?: MergedLists,
  names: string[] = [],
): unknown {
  if (!isRecord(patch)) return patch ?? undefined;
  const directive = lists && patch.$patch;
  if (directive === 'delete') return undefined;
  const base = isRecord(stored) && directive !== 'replace' ? stored : {};
  return mapMembers({ ...base, ...patch }, (value, name) => {
    if (lists && name.startsWith('$')) return undefined;
    if (!Object.hasOwn(patch, name)) return value;
    const below = [...names, name];
    const [key, old] = [findMergeKey(lists, below), getMember(base, name)];
    return key && Array.isArray(value) && Array.isArray(old)
      ? mergeList(old, value, key, lists, below)
      : merge(old, value, lists, below);
  });
}

export const readPointer = (pointer: unknown): Path =>
  `${pointer}`.split('/').slice(1).map(keyInPointer);

function changeAt(target: unknown, [key, ...rest]: Path, op: unknown, value: unknown): unknown {
  if (key === undefined) return op === 'remove' ? undefined : value;
  if (!Array.isArray(target))
    return setAt(target, [key], changeAt(getMember(target, key), rest, op, value));
  const index = key === '-' ? target.length : Number(key);
  if (rest.length === 0 && op === 'remove') return target.toSpliced(index, 1);
  return target.toSpliced(
    index,
    rest.length === 0 && op === 'add' ? 0 : 1,
    changeAt(target[index], rest, op, value),
  );
}

/** One step of RFC 6902. */
export function applyStep(record: unknown, step: unknown): unknown {
  const { op, path, from, value } = isRecord(step)
    ? step
    : ({ op: 'test' } as Record<string, unknown>);
  if (op === 'test') return record;
  if (op !== 'move' && op !== 'copy') return changeAt(record, readPointer(path), op, value);
  const moved = getAt(record, readPointer(from));
  const rest = op === 'move' ? changeAt(record, readPointer(from), 'remove', undefined) : record;
  return changeAt(rest, readPointer(path), 'add', moved);
}

/** The fields that cannot be written stay, since they are the server's. */
function replace(stored: unknown, given: unknown, shape: Shape): unknown {
  if (!isRecord(stored) || !isRecord(given)) return given;
  return mapMembers({ ...stored, ...given }, (value, key) => {
    if (Object.hasOwn(given, key)) return replace(getMember(stored, key), value, shape.member(key));
    return shape.isErasable(key) && shape.member(key).default !== value ? undefined : value;
  });
}

/**
 * A write of some fields, with the stored ones that it keeps. A request may hold its fields in an
 * envelope, such as `{kiln: …}` or JSON:API's `{data: {attributes: …}}`.
 */
export function completeFields(stored: unknown, body: unknown, shape: Shape): unknown {
  const [wrapper = '', other] = shape.properties.keys();
  // A record that has its own id or name is no envelope.
  const isEnvelope =
    !other && shape.member(wrapper).properties.size > 0 && !findIdentifier([stored]);
  const inner = wrapper === 'data' ? ['attributes', 'relationships'] : [];
  const levels = isEnvelope ? [[], [wrapper], ...inner.map((key) => [wrapper, key])] : [[]];
  return levels.reduce((whole, path) => {
    const [old, given] = [getAt(stored, path), getAt(whole, path)];
    return isRecord(old) && isRecord(given) ? setAt(whole, path, { ...old, ...given }) : whole;
  }, body);
}

export function predict(stored: unknown, { kind, body, shape, mergedLists = {} }: Write): unknown {
  if (kind === 'replace') return replace(stored, body, shape);
  if (kind === 'fields' && isRecord(body))
    return replace(stored, completeFields(stored, body, shape), shape);
  if (kind === 'steps') return (body as unknown[]).reduce(applyStep, stored);
  return merge(stored, body, kind === 'strategic' || kind === 'apply' ? mergedLists : undefined);
}
