// Reading, comparing and changing the values of a record.
import { getJsonType, groupBy, isEqualJson, isRecord } from '../../runtime/core/index.js';
import { WITHHELD } from '../withholding/index.js';

export type Path = string[];

/** An absent value is `undefined`. A list changes as a whole. */
export interface Change {
  path: Path;
  old: unknown;
  new: unknown;
}

const IDENTIFIERS = [/^_?id$/i, /^[ug]u?id$/i, /^(?:key|code|name)$/i];

export const getMember = (value: unknown, key: string | number): unknown =>
  (isRecord(value) || Array.isArray(value)) && Object.hasOwn(value, key)
    ? Reflect.get(value, key)
    : undefined;

export const getAt = (value: unknown, path: Path): unknown => path.reduce(getMember, value);

/** A copy of `target` with `value` at `path`. `undefined` removes the key or the item. */
export function setAt(target: unknown, [key, ...rest]: Path, value: unknown): unknown {
  if (key === undefined) return value;
  const member = setAt(getMember(target, key), rest, value);
  if (Array.isArray(target) && /^\d+$/.test(key))
    return target.toSpliced(Number(key), 1, ...(member === undefined ? [] : [member]));
  const { [key]: _, ...others } = isRecord(target) ? target : {};
  return member === undefined ? others : { ...(isRecord(target) && target), [key]: member };
}

export const mapMembers = (
  record: object,
  change: (value: unknown, key: string) => unknown,
): Record<string, unknown> =>
  Object.fromEntries(
    Object.entries(record)
      .map(([key, value]) => [key, change(value, key)])
      .filter(([, value]) => value !== undefined),
  );

const listBothKeys = (one: object, other: object): string[] => [
  ...new Set([...Object.keys(one), ...Object.keys(other)]),
];

export const isContainer = (value: unknown): value is object =>
  isRecord(value) || Array.isArray(value);

/** It holds nothing that could be lost. */
export const isEmpty = (value: unknown): boolean =>
  value === undefined ||
  value === null ||
  value === '' ||
  (isContainer(value) && Object.values(value).every(isEmpty));

/** Go and Protocol Buffers leave these out of a reply. */
export const isZero = (value: unknown): boolean => value === 0 || value === false;

export const isMark = (value: unknown): value is string =>
  typeof value === 'string' && value.includes(WITHHELD);

export const countMarks = (value: unknown): number =>
  isContainer(value)
    ? Object.values(value).reduce((sum, each) => sum + countMarks(each), 0)
    : Number(isMark(value));

export const holdsMark = (value: unknown): boolean => countMarks(value) > 0;

/** APIs differ in how they show that nothing is there, and a form has only text for a number. */
export function isSame(one: unknown, other: unknown): boolean {
  if (one === undefined || one === null || other === undefined || other === null)
    return isEmpty(one) && isEmpty(other);
  if (getJsonType(one) !== getJsonType(other))
    return !isContainer(one) && !isContainer(other) && `${one}` === `${other}`;
  if (!isContainer(one) || !isContainer(other)) return isEqualJson(one, other);
  if (Array.isArray(one) && one.length !== getMember(other, 'length')) return false;
  return listBothKeys(one, other).every((key) =>
    isSame(getMember(one, key), getMember(other, key)),
  );
}

export function listChanges(before: unknown, after: unknown, path: Path = []): Change[] {
  if (isRecord(after) && (isRecord(before) || before === undefined))
    return listBothKeys(before ?? {}, after).flatMap((key) =>
      listChanges(getMember(before, key), getMember(after, key), [...path, key]),
    );
  return isSame(before, after) ? [] : [{ path, old: before, new: after }];
}

/** The key that tells the items of a list apart, if they have one. */
export function findIdentifier(stored: unknown[], given: unknown[] = stored): string | undefined {
  const keys = isRecord(stored[0]) ? Object.keys(stored[0]) : [];
  return IDENTIFIERS.flatMap((pattern) => keys.filter((key) => pattern.test(key))).find((key) => {
    const values = stored.map((item) => getMember(item, key));
    const isUsable = values.every(
      (value) => !isEmpty(value) && !isContainer(value) && !isMark(value),
    );
    return (
      isUsable &&
      new Set(values).size === values.length &&
      given.some((item) => getMember(item, key) !== undefined)
    );
  });
}

/** Each value that an item shows, with its path. Without `withLists`, a list counts as any other. */
function listShown(item: unknown, withLists: boolean): unknown[] {
  const shown = listChanges(undefined, item).filter((each) => !isMark(each.new));
  const pairs = shown.map(({ path, new: value }) => {
    if (!Array.isArray(value)) return [path, `${value}`];
    return [path, withLists && value.map((inner) => listShown(inner, true))];
  });
  return pairs.sort();
}

/**
 * For each written item, the index of the stored one that it stands for, or -1. Without an
 * identifier, that is the one which shows the same values, or else differs only in its lists, or
 * else is the only one that is left.
 */
export function matchItems(
  given: unknown[],
  stored: unknown[],
  key = findIdentifier(stored, given),
): number[] {
  const matches = given.map(() => -1);
  const free = new Set(stored.keys());
  const matchBy = (identify: (item: unknown) => string): number[] => {
    const candidates = groupBy(free, (index) => identify(stored[index]));
    for (const [place, item] of given.entries())
      if (matches[place] === -1) matches[place] = candidates.get(identify(item))?.shift() ?? -1;
    for (const index of matches) free.delete(index);
    return matches;
  };
  if (key) return matchBy((item) => `${getMember(item, key)}`);
  matchBy((item) => JSON.stringify(listShown(item, true)));
  const outline = (item: unknown): string => JSON.stringify(listShown(item, false));
  // Among several that are alike, a match by place could hand one the secret of another.
  const alike = [...groupBy(free, (index) => outline(stored[index])).values()];
  if (!alike.some((group) => group.length > 1 && holdsMark(group.map((index) => stored[index]))))
    matchBy(outline);
  return given.length === stored.length && free.size === 1 ? matchBy(() => '') : matches;
}

/** The step that names an item in a path: its identifier, or else its place. */
export function nameItem(list: unknown[], index: number, key = findIdentifier(list)): string {
  return `[${key ? getMember(list[index], key) : index}]`;
}

export const printPath = (path: Path): string =>
  path.map((step, index) => (index === 0 || step.startsWith('[') ? step : `.${step}`)).join('');
