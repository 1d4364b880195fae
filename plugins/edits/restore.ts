// Keeps a withheld value when a caller writes back a record that it could not see whole.
import { type Capability, CapsmithError, isRecord } from '../../runtime/core/index.js';
import { loadWithholding, WITHHELD } from '../withholding/index.js';
import type { Shape } from './fields.js';
import { applyStep, readPointer, type Write } from './predict.js';
import type { Stored } from './record.js';
import {
  findIdentifier,
  getAt,
  getMember,
  holdsMark,
  isContainer,
  isEmpty,
  isMark,
  isSame,
  mapMembers,
  type Path,
  printPath,
} from './tree.js';

/** What an API shows in place of a secret that it keeps to itself. */
const REDACTED = /\*{3}|•{3}|^\W?(?:redacted|hidden|filtered)\W?$/i;

const enter = ({ real, shown }: Stored, ...path: Path): Stored => ({
  real: getAt(real, path),
  shown: getAt(shown, path),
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

/** A body with the real values for the API, and with marks in their places for everyone else. */
export interface Restored extends Stored {
  values: unknown[];
  /** A written item with no id may be a changed form of a stored one that holds withheld values. */
  isDoubtful: boolean;
}

export function restore(stored: Stored, { kind, body, shape }: Write): Restored {
  const values: unknown[] = [];
  let isDoubtful = false;
  const take = (place: Stored): Stored => {
    values.push(place.real);
    return place;
  };
  /** `isWhole` says that the value replaces the stored one, so that what it leaves out is lost. */
  const walk = (given: unknown, place: Stored, own: Shape, isWhole: boolean): Stored => {
    if (isMark(given) && given === place.shown) return take(place);
    if (Array.isArray(given) && Array.isArray(place.shown)) {
      const { items } = own;
      const matches = items.match(given, place.shown);
      const key = findIdentifier(place.shown) ?? '';
      isDoubtful ||=
        place.shown.some((item, index) => !matches.includes(index) && holdsMark(item)) &&
        given.some((item, at) => matches[at] === -1 && !(/id$/i.test(key) && getMember(item, key)));
      const parts = matches.map((index, at) =>
        walk(given[at], enter(place, `${index}`), items, kind !== 'strategic'),
      );
      return { real: parts.map(({ real }) => real), shown: parts.map(({ shown }) => shown) };
    }
    if (!isRecord(given) || !isRecord(place.shown)) return { real: given, shown: given };
    const parts = mapMembers({ ...place.shown, ...given }, (_, key) => {
      const inner = enter(place, key);
      // Even a write that keeps other fields may replace a nested object whole.
      if (given[key] !== undefined)
        return walk(given[key], inner, own.member(key), isWhole || kind === 'fields');
      const isKept =
        isWhole && own.isWritable(key) && isAllWithheld(inner.shown) && !isEmpty(inner.real);
      if (!isKept) return undefined;
      return typeof inner.real === 'string' && REDACTED.test(inner.real)
        ? { shown: inner.shown }
        : take(inner);
    });
    return {
      real: mapMembers(parts, (part) => (part as Stored).real),
      shown: mapMembers(parts, (part) => (part as Stored).shown),
    };
  };
  if (kind !== 'steps') {
    const isWhole =
      kind === 'replace' ||
      (kind === 'fields' && isRecord(body) && isMostlyWhole(body, stored.shown, shape));
    return { ...walk(body, stored, shape, isWhole), values, isDoubtful };
  }
  const steps = (body as unknown[]).map((step) => {
    if (!isRecord(step) || !('value' in step)) return { real: step, shown: step };
    const { real, shown } = walk(
      step.value,
      enter(stored, ...readPointer(step.path)),
      shape.member(''),
      step.op === 'replace',
    );
    return { real: { ...step, value: real }, shown: { ...step, value: shown } };
  });
  return {
    real: steps.map(({ real }) => real),
    shown: steps.map(({ shown }) => shown),
    values,
    isDoubtful,
  };
}

/** A JSON Patch could copy a withheld value to a field that is shown, or test guesses at it. */
export function refuseRevealingSteps(shown: unknown, { kind, body }: Write): void {
  let record = shown;
  for (const step of kind === 'steps' ? (body as unknown[]).filter(isRecord) : []) {
    const source = step.op === 'test' ? step.path : step.from;
    const [from, to] = [readPointer(source), readPointer(step.path)];
    const list = from.slice(0, -1);
    const staysInList =
      step.op !== 'test' && Array.isArray(getAt(record, list)) && isSame(list, to.slice(0, -1));
    // A path may lead into a value that is withheld whole.
    const isWithin = from.some((_, end) => end > 0 && isMark(getAt(record, from.slice(0, end))));
    if (source !== undefined && (isWithin || (holdsMark(getAt(record, from)) && !staysInList)))
      throw new CapsmithError(
        'forbidden',
        `A ${step.op} of ${source} would reveal a withheld value, so nothing was sent.`,
      );
    record = applyStep(record, step);
  }
}

/** `value` with a mark wherever `marked` has one. */
export function conceal(value: unknown, marked: unknown): unknown {
  if (isMark(marked)) return marked;
  if (Array.isArray(value))
    return value.map((item, index) => conceal(item, getMember(marked, index)));
  if (!isRecord(value) || !isRecord(marked)) return value;
  return mapMembers({ ...marked, ...value }, (member, key) =>
    conceal(member, getMember(marked, key)),
  );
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
export async function findOmitted(
  capability: Capability,
  { kind, body, shape }: Write,
  isStrict = true,
): Promise<string | undefined> {
  const fill = (given: unknown, own: Shape, isWhole: boolean): unknown => {
    if (Array.isArray(given)) return given.map((item) => fill(item, own.items, true));
    if (!isRecord(given)) return undefined;
    const omitted = isWhole
      ? [...own.properties.keys()].filter((key) => given[key] === undefined)
      : [];
    const inner = mapMembers(given, (value, key) =>
      fill(value, own.member(key), isWhole || !isStrict),
    );
    return { ...inner, ...Object.fromEntries(omitted.map((key) => [key, 'omitted'])) };
  };
  const find = (value: unknown): Path | undefined => {
    if (!isContainer(value)) return isMark(value) ? [] : undefined;
    const [key = '', member] = Object.entries(value).find(([, each]) => holdsMark(each)) ?? [];
    return member === undefined
      ? undefined
      : [...(Array.isArray(value) ? [] : [key]), ...(find(member) ?? [])];
  };
  if (!capability.withhold || kind === 'steps') return undefined;
  const { withholdData } = await loadWithholding();
  const path = find(
    withholdData(
      fill(
        body,
        shape,
        kind === 'replace' || (!isStrict && isRecord(body) && Object.keys(body).length > 1),
      ),
      capability,
      false,
    ),
  );
  return path && printPath(path);
}
