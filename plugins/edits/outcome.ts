// What an edit changes, as a person or a model may be told it.
import { type Capability, isRecord, joinSome, stringifyJson } from '../../runtime/core/index.js';
import { loadWithholding, WITHHELD } from '../withholding/index.js';
import type { KeptEdit } from './changes.js';
import type { Envelope } from './envelope.js';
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
import type { Write } from './write.js';

/** What an edit is about to do to the record that was read. */
export interface Plan {
  capability: Capability;
  reader: Capability;
  envelope: Envelope;
  before: unknown;
  write: Write;
  /** The record as it should be afterwards. */
  expected: unknown;
  intended: Change[];
}

interface Outcome {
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
export async function withholdChanges(changes: Change[], plan: Plan): Promise<Change[]> {
  const { capability, reader, before } = plan;
  const { withholdData } = await loadWithholding();
  const changed = changes.reduce((all, change) => setAt(all, change.path, change.new), before);
  const record = withholdData(withholdData(changed, capability), reader);
  const show = ({ path, old, new: value }: Change): unknown => {
    if (value === undefined) return undefined;
    return isMark(old) ? WITHHELD : (getAt(record, path) ?? (value === null ? null : WITHHELD));
  };
  return changes.map((change) => ({ ...change, new: show(change) }));
}

/** A request may give an id or a name where the reply shows the whole object. */
const isReference = (sent: unknown, shown: unknown): boolean =>
  [sent].flat().every((each) => !isContainer(each)) && [shown].flat().some(isRecord);

/** The key by which a request names the objects of a change, if it does not give them whole. */
function findReference(change: Change, write: Write): string | undefined {
  const [sent, shape] = [getAt(write.body, change.path), write.shape.at(change.path)];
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
export function showsAll(after: unknown, { before, expected, write }: Plan): boolean {
  const lacks = ({ path, old, new: value }: Change): boolean =>
    value === undefined &&
    !isEmpty(getAt(expected, path)) &&
    !isEmpty(old) &&
    write.shape.isWritableAt(path);
  // Where the record was empty, a mere receipt would lack nothing.
  const isRelated = Object.keys(Object(expected)).some(
    (key) => getMember(after, key) !== undefined,
  );
  return isRelated && !listChanges(before, after).some(lacks);
}

/** The withheld values inside a list that a change replaces, since the list shows no difference. */
function listOverwritten({ path, old, new: value }: Change): Change[] {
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
function compareRecord(after: unknown, { before, intended, write }: Plan): Outcome {
  const { body, shape } = write;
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

/** For the result, each path with its old and its new value in a few tokens. For an undo, all. */
export async function describeOutcome(
  after: unknown,
  plan: Plan,
): Promise<{ changed: object; notes: string[]; kept: KeptEdit['changes'] }> {
  const { intended, write } = plan;
  const { changes, ignored, cleared, unconfirmed }: Outcome = after
    ? compareRecord(after, plan)
    : { changes: intended, ignored: [], cleared: [], unconfirmed: intended };
  const shown = [...(await withholdChanges(changes, plan)), ...intended.flatMap(listOverwritten)];
  // An undo must also account for what the record does not show.
  const unseen = after ? await withholdChanges(unconfirmed, plan) : [];
  const kept = [...shown, ...unseen].map((each) => ({ ...each, by: findReference(each, write) }));
  const all = detailChanges(shown);
  const pairs = all
    .slice(0, MAX_REPORTED)
    .map((each) => [printPath(each.path), [shorten(each.old), shorten(each.new)]]);
  const list = (some: Change[]): string =>
    joinSome(
      some.map(({ path }) => printPath(path)),
      MAX_REPORTED,
    );
  const notes = [
    all.length > MAX_REPORTED && `${all.length - MAX_REPORTED} more values changed.`,
    ignored.length > 0 &&
      `The API answered with success, but seems to have ignored ${list(ignored)}. The record still shows the old value.`,
    cleared.length > 0 && `The API also cleared ${list(cleared)}, which you did not send.`,
    unconfirmed.length > 0 && `The API does not show whether it took ${list(unconfirmed)}.`,
  ];
  return {
    changed: Object.fromEntries(pairs),
    notes: notes.filter((note) => note !== false),
    kept,
  };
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
