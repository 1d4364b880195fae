// The one walk over parsed data, by which it is masked and withheld.
import { createRecord, isRecord, type JsonRecord, listEntries, listKeys, setOwn } from './json.js';
import { SLICE_LENGTH, type Sliced } from './slices.js';

/** Where a value is. The walk reuses it for the next member, so it must not be kept. */
export interface Place {
  holder: JsonRecord | unknown[];
  /** The value's key. An item of a list has the list's own, and the top has none. */
  key: string | undefined;
  /** The holder's place. The top is the one item of a list that has none. */
  parent: Place | undefined;
}

interface Frame extends Place {
  parent: Frame | undefined;
  keys: string[] | undefined;
  index: number;
  /** The holder with the changes so far, once there is one. */
  copy: Place['holder'] | undefined;
}

/** Gives the value itself, another in its place, or sliced work that ends in one of those. */
export type Change = (value: unknown, place: Place) => unknown;

/** Visiting a value takes about as long as searching this many characters. */
const VISIT_COST = 32;
const SLICED_WORK_COST = 4096;
/** Searching is several times faster than parsing, and each pause may cost a millisecond. */
const WORK_IN_A_SLICE = 4 * SLICE_LENGTH;

const isWork = (value: unknown): value is Sliced<unknown> =>
  typeof (value as Sliced<unknown> | null)?.next === 'function';

function enter(holder: Place['holder'], parent: Frame | undefined): Frame {
  const keys = Array.isArray(holder) ? undefined : listKeys(holder);
  return { holder, key: parent?.key, parent, keys, index: -1, copy: undefined };
}

function put(frame: Frame, value: unknown): void {
  const { holder, keys, index } = frame;
  frame.copy ??= Array.isArray(holder) ? [...holder] : createRecord(listEntries(holder));
  setOwn(frame.copy, keys?.[index] ?? index, value);
}

/**
 * Shows `change` each value, a list or an object before its members. Only what holds a changed value
 * is copied, so data with no change is given back as it is.
 */
export function* mapJson(data: unknown, change: Change): Sliced<unknown> {
  let frame = enter([data], undefined);
  for (let work = 0; ; work += VISIT_COST) {
    if (work > WORK_IN_A_SLICE) {
      work = 0;
      yield;
    }
    const { holder, keys, parent, copy } = frame;
    const index = ++frame.index;
    if (index === (keys ?? holder).length) {
      if (!parent) return copy ? (copy as unknown[])[0] : data;
      if (copy) put(parent, copy);
      frame = parent;
      continue;
    }
    if (keys) frame.key = keys[index];
    const given = keys ? (holder as JsonRecord)[frame.key as string] : (holder as unknown[])[index];
    let value = change(given, frame);
    if (value !== given && isWork(value)) {
      work += SLICED_WORK_COST;
      value = yield* value;
    }
    if (value !== given) put(frame, value);
    if (typeof value === 'string') work += value.length;
    else if (Array.isArray(value) || isRecord(value)) frame = enter(value, frame);
  }
}
