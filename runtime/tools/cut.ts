// Shortens JSON data to a number of characters, at whole items, and records what was left out.
import { isRecord, stringifyJson } from '../core/json.js';
import { withoutHalfPair } from '../core/text.js';

export interface Omission {
  /** A JMESPath expression for the value that was shortened. */
  path: string;
  unit: 'items' | 'properties' | 'characters';
  kept: number;
  total: number;
}

/** With less room than this for each large property, an object is treated as a list of entries. */
const MIN_USEFUL_SHARE = 400;
const MAX_CUT_DEPTH = 16;
const MANY_KEYS = 1000;

const manyKeys = new WeakMap<object, string[]>();

/** Listing a million keys takes most of a second, and each level above the object asks again. */
function keysOf(record: object): string[] {
  const keys = manyKeys.get(record) ?? Object.keys(record);
  if (keys.length > MANY_KEYS) manyKeys.set(record, keys);
  return keys;
}

/** The length of `value` as JSON, or any number over `most` once that is passed. */
function sizeOf(value: unknown, most: number): number {
  if (typeof value === 'string' && value.length > most) return value.length;
  if (typeof value !== 'object' || value === null) return stringifyJson(value).length;
  let size = 2;
  const pending: object[] = [value];
  // A loop, since a reply may nest deeper than the stack.
  for (let next = pending.pop(); next && size <= most; next = pending.pop()) {
    for (const key of Array.isArray(next) ? next.keys() : keysOf(next)) {
      const item = (next as Record<string | number, unknown>)[key];
      const isNested = typeof item === 'object' && item !== null;
      size +=
        1 +
        (typeof key === 'string' ? JSON.stringify(key).length + 1 : 0) +
        (isNested ? 2 : sizeOf(item, most));
      if (isNested) pending.push(item);
      if (size > most) break;
    }
  }
  return size;
}

/** How many of the first `items` fit in `room`. */
function countFitting(items: unknown[], room: number): number {
  let left = room - 2;
  const first = items.findIndex((item) => {
    left -= sizeOf(item, left) + 1;
    return left < 0;
  });
  return first < 0 ? items.length : first;
}

function cutText(text: string, room: number): string {
  let kept = text.slice(0, Math.max(0, room - 2));
  while (kept && JSON.stringify(kept).length > room)
    kept = kept.slice(0, Math.floor((kept.length * (room - 2)) / JSON.stringify(kept).length));
  const lineEnd = kept.lastIndexOf('\n') + 1;
  return lineEnd > kept.length / 2 ? kept.slice(0, lineEnd) : withoutHalfPair(kept);
}

/** The largest size such that everything fits when each larger entry is cut down to it. */
function fairShare(sizes: number[], room: number): number {
  let left = room;
  for (const [index, size] of sizes.toSorted((one, other) => one - other).entries()) {
    const share = Math.floor(left / (sizes.length - index));
    if (size > share) return share;
    left -= size;
  }
  return room;
}

export function cutToFit(
  data: unknown,
  characters: number,
): { data: unknown; omissions: Omission[] } {
  const omissions: Omission[] = [];
  const fit = (value: unknown, room: number, path: string, depth: number): unknown => {
    if (sizeOf(value, room) <= room) return value;
    const record = (unit: Omission['unit'], kept: number, total: number): void => {
      if (kept < total) omissions.push({ path: path || '@', unit, kept, total });
    };
    if (typeof value === 'string') {
      const kept = cutText(value, room);
      record('characters', kept.length, value.length);
      return kept;
    }
    if (Array.isArray(value)) {
      const whole = countFitting(value, room);
      const intoFirst = whole === 0 && depth < MAX_CUT_DEPTH;
      record('items', intoFirst ? 1 : whole, value.length);
      return intoFirst ? [fit(value[0], room - 2, `${path}[0]`, depth + 1)] : value.slice(0, whole);
    }
    if (!isRecord(value)) return value;
    const keys = keysOf(value);
    const entries = keys
      .slice(0, Math.max(0, room))
      .map((key): [string, unknown] => [key, value[key]]);
    const roomForValues = room - sizeOf(keys, room) - keys.length;
    const share =
      roomForValues > 0 && depth < MAX_CUT_DEPTH
        ? fairShare(
            entries.map(([, item]) => sizeOf(item, room)),
            roomForValues,
          )
        : 0;
    if (share >= MIN_USEFUL_SHARE) {
      const pathTo = (key: string): string =>
        (path ? `${path}.` : '') + (/^[A-Za-z_]\w*$/.test(key) ? key : JSON.stringify(key));
      return Object.fromEntries(
        entries.map(([key, item]) => [key, fit(item, share, pathTo(key), depth + 1)]),
      );
    }
    const whole = countFitting(entries, room);
    record('properties', whole, keys.length);
    return Object.fromEntries(entries.slice(0, whole));
  };
  return { data: fit(data, characters, '', 0), omissions };
}
