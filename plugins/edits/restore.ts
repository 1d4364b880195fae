// Keeps a withheld value when a caller writes back a record that it could not see whole.
import {
  type Capability,
  CapsmithError,
  distinctBy,
  isForAgent,
  isRecord,
  type RoutedCall,
} from '../../runtime/core/index.js';
import { loadWithholding, WITHHELD } from '../withholding/index.js';
import { findEnvelope, unwrap } from './envelope.js';
import type { Shape } from './fields.js';
import { applyPatch } from './json-patch.js';
import type { Reading, Stored } from './record.js';
import {
  findIdentifier,
  getAt,
  getMember,
  holdsMark,
  isEmpty,
  isMark,
  isSame,
  mapMembers,
  type Path,
  printPath,
  setAt,
} from './tree.js';
import type { Write } from './write.js';

/** What an API shows in place of a secret that it keeps to itself. */
const REDACTED = /\*{3}|•{3}|^\W?(?:redacted|hidden|filtered)\W?$/i;

const enter = ({ real, shown }: Stored, key: string | number): Stored => ({
  real: getMember(real, key),
  shown: getMember(shown, key),
});

/** An object that shows nothing but marks is as easily left out as one mark. */
const isAllWithheld = (shown: unknown): boolean =>
  isRecord(shown)
    ? !isEmpty(shown) && Object.values(shown).every(isAllWithheld)
    : shown === WITHHELD;

/** Some APIs clear what a PATCH leaves out, so one that sends most fields is completed. */
function isMostlyWhole(given: object, shown: unknown, { properties }: Shape): boolean {
  const visible = [...properties.keys()].filter((key) => !isAllWithheld(getMember(shown, key)));
  return visible.filter((key) => key in given).length >= Math.max(2, visible.length / 2);
}

/** A stored value that belongs at `path` in a body. It has no `real` if the API itself hides that. */
export interface Filling extends Stored {
  path: Path;
}

/** The body with the real values for the API, or with marks in their places for everyone else. */
export const fill = (body: unknown, fillings: Filling[], side: keyof Stored): unknown =>
  fillings.reduce((filled, each) => setAt(filled, each.path, each[side]), body);

/** `isDoubtful`: an item with no id may be a changed form of one that holds withheld values. */
function matchStored(
  stored: Stored,
  { kind, body, shape }: Write,
): { fillings: Filling[]; isDoubtful: boolean } {
  let isDoubtful = false;
  /** `isWhole` says that the value replaces the stored one, so that what it leaves out is lost. */
  function walk(
    given: unknown,
    place: Stored,
    own: Shape,
    isWhole: boolean,
    path: Path,
  ): Filling[] {
    const { shown } = place;
    if (isMark(given) && given === shown) return [{ ...place, path }];
    if (Array.isArray(given) && Array.isArray(shown)) {
      const { items } = own;
      const matches = items.match(given, shown);
      const key = findIdentifier(shown) ?? '';
      isDoubtful ||=
        shown.some((item, index) => !matches.includes(index) && holdsMark(item)) &&
        given.some((item, at) => matches[at] === -1 && !(/id$/i.test(key) && getMember(item, key)));
      return matches.flatMap((index, at) =>
        walk(given[at], enter(place, index), items, kind !== 'strategic', [...path, `${at}`]),
      );
    }
    if (!isRecord(given) || !isRecord(shown)) return [];
    return Object.keys(shown).flatMap((key) => {
      const [inner, member, at] = [enter(place, key), getMember(given, key), [...path, key]];
      // Even a write that keeps other fields may replace a nested object whole.
      if (member !== undefined)
        return walk(member, inner, own.member(key), isWhole || kind === 'fields', at);
      const isKept =
        isWhole && own.isWritable(key) && isAllWithheld(inner.shown) && !isEmpty(inner.real);
      const isRedacted = typeof inner.real === 'string' && REDACTED.test(inner.real);
      return isKept ? { ...inner, path: at, real: isRedacted ? undefined : inner.real } : [];
    });
  }
  if (kind === 'steps') {
    // An earlier step may have moved the item that a path leads to.
    const real = applyPatch(stored.real, body).steps;
    const fillings = applyPatch(stored.shown, body).steps.flatMap(({ op, value, replaced }, at) => {
      const place = { real: real[at]?.replaced, shown: replaced };
      return walk(value, place, shape.member(''), op === 'replace', [`${at}`, 'value']);
    });
    return { fillings, isDoubtful };
  }
  const isWhole =
    kind === 'replace' ||
    (kind === 'fields' && isRecord(body) && isMostlyWhole(body, stored.shown, shape));
  return { fillings: walk(body, stored, shape, isWhole, []), isDoubtful };
}

/** A JSON Patch could copy a withheld value to a field that is shown, or test guesses at it. */
export function refuseRevealingSteps(shown: unknown, { kind, body }: Write): void {
  if (kind !== 'steps') return;
  for (const { op, path, source, before } of applyPatch(shown, body).steps) {
    if (!source) continue;
    const list = source.slice(0, -1);
    const staysInList =
      op !== 'test' && Array.isArray(getAt(before, list)) && isSame(list, path.slice(0, -1));
    // A path that finds nothing may lead into a withheld value, or be another spelling of its path.
    const taken = getAt(before, source);
    if (taken === undefined ? holdsMark(shown) : holdsMark(taken) && !staysInList)
      throw new CapsmithError(
        'forbidden',
        `A ${op} of /${source.join('/')} would reveal a withheld value, so nothing was sent.`,
      );
  }
}

/** With no record to judge them by, steps may take stored values only to elsewhere in their list. */
export function refuseUnreadSteps({ kind, body }: Write): void {
  if (kind !== 'steps') return;
  const findList = (path: Path): Path | false =>
    /^(?:\d+|-)$/.test(path.at(-1) ?? '') && path.slice(0, -1);
  for (const { op, path, source } of applyPatch({}, body).steps) {
    if (!source || (op !== 'copy' && op !== 'move')) continue;
    if (!findList(source) || !isSame(findList(source), findList(path)))
      throw new CapsmithError(
        'forbidden',
        `A ${op} of /${source.join('/')} could reveal a credential, since the app cannot read the record first. Nothing was sent. Give the value itself.`,
      );
  }
}

export function removeMarks(value: unknown): unknown {
  if (Array.isArray(value)) return value.filter((item) => !isMark(item)).map(removeMarks);
  return isRecord(value)
    ? mapMembers(value, (member) => (isMark(member) ? undefined : removeMarks(member)))
    : value;
}

/**
 * The path of a field under `withhold` that the write would clear by leaving it out. Without
 * `isStrict`, one that it only may clear counts too.
 */
async function findOmitted(
  capability: Capability,
  { kind, body, shape }: Write,
  isStrict = true,
): Promise<string | undefined> {
  if (!capability.withhold || kind === 'steps') return undefined;
  const list = (given: unknown, own: Shape, isWhole: boolean, path: Path): Path[] => {
    if (Array.isArray(given)) return given.flatMap((item) => list(item, own.items, true, path));
    if (!isRecord(given)) return [];
    const inner = Object.keys(given).flatMap((key) =>
      list(given[key], own.member(key), isWhole || !isStrict, [...path, key]),
    );
    const omitted = [...own.properties.keys()].filter((key) => isWhole && given[key] === undefined);
    return [...inner, ...omitted.map((key) => [...path, key])];
  };
  const mayBeWhole = !isStrict && isRecord(body) && Object.keys(body).length > 1;
  const { withholdData } = await loadWithholding();
  const path = distinctBy(list(body, shape, kind === 'replace' || mayBeWhole, []), printPath).find(
    (each) => holdsMark(withholdData(setAt({}, each, 'omitted'), capability, false)),
  );
  return path && printPath(path);
}

/** The withheld values that belong in a write. Rejects if it could erase one that is not found. */
export async function findFillings(
  call: RoutedCall,
  write: Write,
  isMarked: boolean,
  read: () => Promise<Reading>,
): Promise<Filling[]> {
  const { id, capability } = call;
  if (!isMarked && !isForAgent(call) && !(await findOmitted(capability, write, false))) return [];
  const isPost = capability.endpoint?.method === 'POST';
  const pending = capability.isReadAbove ? undefined : read();
  // A POST that is no edit only might replace the record, so a failed read does not stop it.
  const mayFail = isPost && !capability.edit && !isMarked;
  const reading = await (mayFail ? pending?.catch(() => undefined) : pending);
  if (reading?.state === 'absent') return [];
  const envelope = reading?.state === 'found' && findEnvelope(reading.real, write);
  if (!envelope) {
    const omitted = !isPost && (await findOmitted(capability, write));
    if (!omitted) return [];
    throw new CapsmithError(
      'forbidden',
      `${id} would replace what is stored, and leaves out ${omitted}, which the app withholds. The app cannot read the record to keep that value, so nothing was sent.`,
    );
  }
  const stored = { real: unwrap(reading.real, envelope), shown: unwrap(reading.shown, envelope) };
  const { fillings, isDoubtful } = matchStored(stored, write);
  // An agent's edit is stopped for any item that it would drop.
  if (!isDoubtful || isForAgent(call)) return fillings;
  const lost = await findOmitted(capability, {
    ...write,
    body: fill(write.body, fillings, 'real'),
  });
  if (!lost) return fillings;
  throw new CapsmithError(
    'invalid_arguments',
    `An item leaves out ${lost}, which is withheld, and matches no stored item. It could erase that value, so nothing was sent. Keep each item's id, or give the field.`,
  );
}
