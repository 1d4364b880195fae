// Shortens data to a number of characters of JSON, at whole items, and records what was left out.
import { createRecord, isRecord, type JsonRecord, listKeys } from '../core/json.js';
import { withoutHalfPair } from '../core/text.js';
import { stringifyWithin } from '../core/write-json.js';

export interface Omission {
  /** A JMESPath expression for the value that was shortened. */
  path: string;
  unit: 'items' | 'properties' | 'characters';
  kept: number;
  total: number;
}

export interface Cut {
  data: unknown;
  omissions: Omission[];
}

/** With less room than this for each large property, an object is treated as a list of entries. */
const MIN_USEFUL_SHARE = 400;
const MAX_CUT_DEPTH = 16;

/** The length of a value's JSON. Anything that does not fit `room` counts as just over it. */
const measure = (value: unknown, room: number): number =>
  stringifyWithin(value, room)?.length ?? room + 1;

function cutText(text: string, room: number): string {
  let kept = text.slice(0, Math.max(0, room - 2));
  while (kept && JSON.stringify(kept).length > room)
    kept = kept.slice(0, Math.floor((kept.length * (room - 2)) / JSON.stringify(kept).length));
  const lineEnd = kept.lastIndexOf('\n') + 1;
  return lineEnd > kept.length / 2 ? kept.slice(0, lineEnd) : withoutHalfPair(kept);
}

/** How many of the first members fit in `room`, with their brackets and commas. */
function countFitting<Member>(
  members: Member[],
  room: number,
  size: (member: Member) => number,
): number {
  let left = room - 1;
  const first = members.findIndex((member) => {
    left -= size(member) + 1;
    return left < 0;
  });
  return first < 0 ? members.length : first;
}

/** The largest size such that every value fits when each larger one is cut down to it. */
function findFairShare(record: JsonRecord, keys: string[], room: number): number {
  // Each property takes at least five characters, so a huge object need not be measured.
  if (keys.length * 5 > room) return 0;
  let left = keys.reduce((rest, key) => rest - JSON.stringify(key).length - 2, room - 1);
  const sizes = keys.map((key) => measure(record[key], room)).sort((one, other) => one - other);
  for (const [index, size] of sizes.entries()) {
    const share = Math.floor(left / (sizes.length - index));
    if (size > share) return share;
    left -= size;
  }
  return room;
}

export function cutData(data: unknown, limit: number): Cut {
  const omissions: Omission[] = [];

  function fit(value: unknown, room: number, path: string, depth: number): unknown {
    const record = (unit: Omission['unit'], kept: number, total: number): void => {
      if (kept < total) omissions.push({ path: path || '@', unit, kept, total });
    };
    if (measure(value, room) <= room) return value;
    if (typeof value === 'string') {
      const kept = cutText(value, room);
      record('characters', kept.length, value.length);
      return kept;
    }
    if (Array.isArray(value)) {
      const whole = countFitting(value, room, (item) => measure(item, room));
      const cutsFirst = whole === 0 && value.length > 0 && depth < MAX_CUT_DEPTH;
      record('items', cutsFirst ? 1 : whole, value.length);
      return cutsFirst ? [fit(value[0], room - 2, `${path}[0]`, depth + 1)] : value.slice(0, whole);
    }
    if (!isRecord(value)) return value;
    const keys = listKeys(value);
    const share = depth < MAX_CUT_DEPTH ? findFairShare(value, keys, room) : 0;
    if (share >= MIN_USEFUL_SHARE)
      return createRecord(
        keys.map((key) => {
          const step = /^[A-Za-z_]\w*$/.test(key) ? key : JSON.stringify(key);
          return [key, fit(value[key], share, path ? `${path}.${step}` : step, depth + 1)];
        }),
      );
    const whole = countFitting(
      keys,
      room,
      (key) => measure(key, room) + 1 + measure(value[key], room),
    );
    record('properties', whole, keys.length);
    return createRecord(keys.slice(0, whole).map((key) => [key, value[key]]));
  }

  return { data: fit(data, limit, '', 0), omissions };
}
