// What a record will be after a write and what it will have lost, if the API does as the write's
// kind says.
import { isRecord } from '../../runtime/core/index.js';
import { findLosses, type Loss } from './erasure.js';
import type { Shape } from './fields.js';
import { applyPatch } from './json-patch.js';
import {
  findIdentifier,
  getAt,
  getMember,
  mapMembers,
  matchItems,
  nameItem,
  type Path,
  setAt,
} from './tree.js';
import type { Write } from './write.js';

export interface Prediction {
  record: unknown;
  losses: Loss[];
}

/** RFC 7396. With `lists`, it is Kubernetes' strategic merge, whose directives begin with `$`. */
function merge(record: unknown, { body, shape }: Write, lists?: Write['mergedLists']): Prediction {
  const losses: Loss[] = [];
  const getDirective = (patch: unknown): unknown => lists && getMember(patch, '$patch');
  const mergeList = (stored: unknown[], patch: unknown[], own: Shape, path: Path): unknown[] => {
    const names = path.filter((step) => !step.startsWith('[')).slice(-2);
    const key = getMember(lists, names.join('.')) ?? getMember(lists, names.at(-1) ?? '');
    if (typeof key !== 'string' || patch.some((item) => getDirective(item) === 'replace')) {
      const items = patch.filter((item) => !getDirective(item));
      losses.push(...findLosses(stored, items, own, path));
      return items;
    }
    const merged = [...stored];
    for (const [place, index] of matchItems(patch, stored, key).entries()) {
      const at = [...path, nameItem(stored, index, key)];
      merged[index < 0 ? merged.length : index] = walk(stored[index], patch[place], own.items, at);
    }
    return merged.filter((item) => item !== undefined);
  };
  const walk = (stored: unknown, patch: unknown, own: Shape, path: Path): unknown => {
    if (Array.isArray(stored) && Array.isArray(patch)) return mergeList(stored, patch, own, path);
    if (!isRecord(patch)) return patch ?? undefined;
    const directive = getDirective(patch);
    if (directive === 'delete') return undefined;
    if (directive === 'replace') losses.push(...findLosses(stored, patch, own, path));
    const base = isRecord(stored) && directive !== 'replace' ? stored : {};
    return mapMembers({ ...base, ...patch }, (value, key) => {
      if (!Object.hasOwn(patch, key)) return value;
      if (lists && key.startsWith('$')) return undefined;
      return walk(getMember(base, key), value, own.member(key), [...path, key]);
    });
  };
  return { record: walk(record, body, shape, []), losses };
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
function completeFields(stored: unknown, body: unknown, shape: Shape): unknown {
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

export function predict(stored: unknown, write: Write): Prediction {
  const { kind, body, shape, mergedLists = {} } = write;
  if (kind === 'steps') {
    const { record, steps } = applyPatch(stored, body);
    const losses = steps.flatMap(({ replaced, value, path }) =>
      findLosses(replaced, value, shape.member(''), path),
    );
    return { record, losses };
  }
  if (kind === 'merge') return merge(stored, write);
  if (kind === 'strategic') return merge(stored, write, mergedLists);
  // What an apply removes depends on who set each field, which only the server knows.
  if (kind === 'apply') return { ...merge(stored, write, mergedLists), losses: [] };
  const whole = kind === 'fields' ? completeFields(stored, body, shape) : body;
  return { record: replace(stored, whole, shape), losses: findLosses(stored, whole, shape, []) };
}
