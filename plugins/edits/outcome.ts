// What an edit changes, as a person or a model may be told it.
import { type Capability, isRecord, stringifyJson } from '../../runtime/core/index.js';
import { loadWithholding, WITHHELD } from '../withholding/index.js';
import type { Shape } from './fields.js';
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
  type Path,
  printPath,
  setAt,
} from './tree.js';

export interface Outcome {
  changes: Change[];
  /** Sent, and still at their old values. */
  ignored: Path[];
  /** Sent, and not in the reply. */
  unconfirmed: Path[];
}

const MAX_REPORTED = 12;
const MAX_VALUE_LENGTH = 80;

/** `capabilities` are the write and its read, each of which may withhold fields. */
export async function withholdChanges(
  changes: Change[],
  capabilities: Capability[],
): Promise<Change[]> {
  const { withholdData } = await loadWithholding();
  let record = changes.reduce((all, change) => setAt(all, change.path, change.new), {} as unknown);
  for (const capability of capabilities) record = withholdData(record, capability, true);
  const show = ({ path, old, new: value }: Change): unknown =>
    value === undefined
      ? undefined
      : isMark(old)
        ? WITHHELD
        : (getAt(record, path) ?? (value === null ? null : WITHHELD));
  return changes.map((change) => ({ ...change, new: show(change) }));
}

/** A request may give an id or a name where the reply shows the whole object. */
export const isReference = (sent: unknown, shown: unknown): boolean =>
  [sent].flat().every((each) => !isContainer(each)) && [shown].flat().some(isRecord);

/** Holds what was meant against the record that the API answered with. */
export function compareReply(
  before: unknown,
  after: unknown,
  intended: Change[],
  body: unknown,
  shape: Shape,
): Outcome {
  const outcome: Outcome = { changes: [], ignored: [], unconfirmed: [] };
  for (const { path, old, new: meant } of intended) {
    const value = getAt(after, path);
    const wasNamed = getAt(body, path) !== undefined || Array.isArray(body);
    // The record showed this field before, so that its absence now stands for the zero.
    if (value === undefined && isZero(meant) && old !== undefined)
      outcome.changes.push({ path, old, new: meant });
    else if (value === undefined && !isEmpty(meant)) outcome.unconfirmed.push(path);
    else if (!isSame(old, value) || (isMark(old) && wasNamed))
      outcome.changes.push({ path, old, new: value });
    else if (wasNamed && !isReference(meant, value)) outcome.ignored.push(path);
  }
  // An API may replace an object where it was expected to merge it, or clear what it was not sent.
  const known = new Set(intended.map(({ path }) => printPath(path)));
  const lost = listChanges(before, after).filter(({ path, old, new: value }) => {
    const parent = path.slice(0, -1);
    const isWritable = parent
      .reduce((own, key) => own.member(key), shape)
      .isWritable(path.at(-1) ?? '');
    const isCleared = value === undefined ? parent.length > 0 : isEmpty(value);
    return (
      isCleared &&
      isWritable &&
      isRecord(getAt(body, parent)) &&
      !isMark(old) &&
      !known.has(printPath(path))
    );
  });
  return { ...outcome, changes: [...outcome.changes, ...lost] };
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
  return Array.isArray(value) ? `(${value.length} items)` : `(${text.length} characters)`;
}

/** In a few tokens: each path with its old and its new value. */
export function reportOutcome({ changes, ignored, unconfirmed }: Outcome): {
  changed: object;
  notes: string[];
} {
  const all = detailChanges(changes);
  const pairs = all
    .slice(0, MAX_REPORTED)
    .map((each) => [printPath(each.path), [shorten(each.old), shorten(each.new)]]);
  const list = (paths: Path[]): string => paths.slice(0, MAX_REPORTED).map(printPath).join(', ');
  const notes = [
    all.length > MAX_REPORTED && `${all.length - MAX_REPORTED} more values changed.`,
    ignored.length > 0 &&
      `The API answered with success, but ignored ${list(ignored)}, which kept the old value.`,
    unconfirmed.length > 0 && `The API's reply does not show whether it took ${list(unconfirmed)}.`,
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
