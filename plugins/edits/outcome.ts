// What an edit changes, as a person or a model may be told it.
import { type Capability, isRecord, stringifyJson } from '../../runtime/core/index.js';
import { loadWithholding, WITHHELD } from '../withholding/index.js';
import type { Shape } from './fields.js';
import type { Write } from './predict.js';
import {
  type Change,
  findIdentifier,
  getAt,
  getMember,
  isContainer,
  isEmpty,
  isMark,
  isSame,
  isZero,
  listChanges,
  matchItems,
  nameItem,
  printPath,
  setAt,
} from './tree.js';

export interface Outcome {
  changes: Change[];
  /** Sent, and still at their old values. */
  ignored: Change[];
  /** Not sent, and gone. */
  cleared: Change[];
  /** Sent, and not in the record. */
  unconfirmed: Change[];
}

const MAX_REPORTED = 12;
const MAX_VALUE_LENGTH = 80;

/** The write and its read may each withhold fields, also by what stands beside them. */
export async function withholdChanges(
  changes: Change[],
  { capability }: { capability: Capability },
  { reader, before }: { reader: Capability; before: unknown },
): Promise<Change[]> {
  const { withholdData } = await loadWithholding();
  const changed = changes.reduce((all, change) => setAt(all, change.path, change.new), before);
  const record = withholdData(withholdData(changed, capability), reader);
  const show = ({ path, old, new: value }: Change): unknown =>
    value === undefined
      ? undefined
      : isMark(old)
        ? WITHHELD
        : (getAt(record, path) ?? (value === null ? null : WITHHELD));
  return changes.map((change) => ({ ...change, new: show(change) }));
}

/** A request may give an id or a name where the reply shows the whole object. */
const isReference = (sent: unknown, shown: unknown): boolean =>
  [sent].flat().every((each) => !isContainer(each)) && [shown].flat().some(isRecord);

/** The key by which a request names the objects of a change, if it does not give them whole. */
export function findReference(sent: unknown, change: Change, shape: Shape): string | undefined {
  const [first] = [sent].flat();
  const keys = [change.new].flat().filter(isRecord).flatMap(Object.entries);
  const used = isReference(sent, change.new) && keys.find(([, value]) => value === first)?.[0];
  const [own, [old]] = [Array.isArray(change.old) ? shape.items : shape, [change.old].flat()];
  if (used || own.takes('object')) return used || undefined;
  // An edit that cleared the field has sent no example.
  const names = own.takes('string') ? ['login', 'username', 'slug', 'name', 'id'] : ['id'];
  return names.find((name) => getMember(old, name) !== undefined);
}

/** Whether a reply has each writable value that the write was to keep. Some give only a few. */
export function showsAll(
  after: unknown,
  before: unknown,
  expected: unknown,
  shape: Shape,
): boolean {
  const lacks = ({ path, old, new: value }: Change): boolean =>
    value === undefined &&
    !isEmpty(getAt(expected, path)) &&
    !isEmpty(old) &&
    shape.isWritableAt(path);
  // Where the record was empty, a mere receipt would lack nothing.
  const isRelated = Object.keys(Object(expected)).some(
    (key) => getMember(after, key) !== undefined,
  );
  return isRelated && !listChanges(before, after).some(lacks);
}

/** The withheld values inside a list that a change replaces, since the list shows no difference. */
export function listOverwritten({ path, old, new: value }: Change): Change[] {
  const enter = (key: string, stored: unknown, given: unknown): Change[] => {
    const inner = { path: [...path, key], old: stored, new: given };
    if (!isMark(stored)) return listOverwritten(inner);
    return given === undefined || given === stored ? [] : [{ ...inner, new: WITHHELD }];
  };
  if (Array.isArray(old) && Array.isArray(value))
    return matchItems(value, old).flatMap((index, place) =>
      index < 0 ? [] : enter(nameItem(old, index), old[index], value[place]),
    );
  return isRecord(old) && isRecord(value)
    ? Object.keys(old).flatMap((key) => enter(key, old[key], value[key]))
    : [];
}

/** Whether `stored` has all that `meant` gives. A server adds ids and defaults to a list's items. */
function includes(stored: unknown, meant: unknown): boolean {
  if (isMark(stored) || !isContainer(meant)) return isMark(stored) || isSame(stored, meant);
  if (Array.isArray(meant) && Reflect.get(Object(stored), 'length') !== meant.length) return false;
  return Object.entries(meant).every(([key, value]) => includes(getMember(stored, key), value));
}

/** Holds what was meant against the record as it is afterwards. */
export function compareRecord(
  before: unknown,
  after: unknown,
  intended: Change[],
  { body, shape }: Write,
): Outcome {
  const outcome: Outcome = { changes: [], ignored: [], cleared: [], unconfirmed: [] };
  for (const change of intended) {
    const { path, old, new: meant } = change;
    const value = getAt(after, path);
    const wasNamed = getAt(body, path) !== undefined || Array.isArray(body);
    // The record showed this field before, so that its absence now stands for the zero.
    if (value === undefined && isZero(meant) && old !== undefined) outcome.changes.push(change);
    else if (value === undefined && !isEmpty(meant)) outcome.unconfirmed.push(change);
    else if (!isSame(old, value) || (isMark(old) && wasNamed))
      outcome.changes.push({ path, old, new: value });
    else if (wasNamed && !isReference(meant, value) && !(meant && includes(value, meant)))
      outcome.ignored.push(change);
  }
  // An API may replace an object where it was expected to merge it, or clear what it was not sent.
  const known = new Set(intended.map(({ path }) => printPath(path)));
  outcome.cleared = listChanges(before, after).filter(
    ({ path, new: value }) =>
      isEmpty(value) &&
      shape.isWritableAt(path) &&
      isRecord(getAt(body, path.slice(0, -1))) &&
      !known.has(printPath(path)),
  );
  return { ...outcome, changes: [...outcome.changes, ...outcome.cleared] };
}

/** The same changes, with those of a list told item by item where its items have names. */
export function detailChanges(changes: Change[]): Change[] {
  return changes.flatMap((change) => {
    const { path, old, new: value } = change;
    const key = Array.isArray(old) && Array.isArray(value) && findIdentifier(old, value);
    if (!key) return change;
    const matches = matchItems(value, old, key);
    const kept = matches.flatMap((index, place) =>
      listChanges(old[index] ?? null, value[place], [...path, nameItem(value, place, key)]),
    );
    const gone = old.flatMap((item, index) =>
      matches.includes(index)
        ? []
        : { path: [...path, nameItem(old, index, key)], old: item, new: undefined },
    );
    return kept.length + gone.length > 0 ? detailChanges([...kept, ...gone]) : change;
  });
}

function shorten(value: unknown): unknown {
  const text = typeof value === 'string' ? value : stringifyJson(value);
  if (text.length <= MAX_VALUE_LENGTH) return value ?? null;
  // A cut text could hold half of a secret, or be written back as the value.
  const titles = [value].flat().map(findTitle);
  const names = titles.includes(undefined) ? '' : titles.join(', ');
  if (names && names.length <= MAX_VALUE_LENGTH) return `(${names})`;
  return Array.isArray(value) ? `(${value.length} items)` : `(${text.length} characters)`;
}

/** In a few tokens: each path with its old and its new value. */
export function reportOutcome({ changes, ignored, cleared, unconfirmed }: Outcome): {
  changed: object;
  notes: string[];
} {
  const all = detailChanges(changes);
  const pairs = all
    .slice(0, MAX_REPORTED)
    .map((each) => [printPath(each.path), [shorten(each.old), shorten(each.new)]]);
  const list = (some: Change[]): string =>
    some
      .slice(0, MAX_REPORTED)
      .map(({ path }) => printPath(path))
      .join(', ');
  const notes = [
    all.length > MAX_REPORTED && `${all.length - MAX_REPORTED} more values changed.`,
    ignored.length > 0 &&
      `The API answered with success, but seems to have ignored ${list(ignored)}. The record still shows the old value.`,
    cleared.length > 0 && `The API also cleared ${list(cleared)}, which you did not send.`,
    unconfirmed.length > 0 && `The API does not show whether it took ${list(unconfirmed)}.`,
  ];
  return { changed: Object.fromEntries(pairs), notes: notes.filter((note) => note !== false) };
}

const TITLES = [
  'title',
  'full_name',
  'displayName',
  'display_name',
  'name',
  'subject',
  'summary',
  'login',
  'username',
  'email',
];

/** What a person calls the record. It may be one level down, as in an envelope or under `metadata`. */
export function findTitle(record: unknown): string | undefined {
  const inner = isRecord(record) ? Object.values(record).filter(isRecord) : [];
  const holders = [
    record,
    getMember(record, 'metadata'),
    inner.length === 1 ? inner[0] : undefined,
  ];
  const values = holders.flatMap((holder) => TITLES.map((key) => getMember(holder, key)));
  return values.find(
    (value): value is string => typeof value === 'string' && value !== '' && !isMark(value),
  );
}
