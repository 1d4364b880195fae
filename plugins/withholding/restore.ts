// Lays a written object beside the stored one, and takes the withheld values from that.
import type { JsonSchema } from '../../runtime/core/index.js';
import {
  branchesOf,
  CapsmithError,
  canonicalJson,
  type Definitions,
  findText,
  isRecord,
  propertiesOf,
} from '../../runtime/core/index.js';
import { type Field, type Fields, stepsOf } from './fields.js';
import { ANY_WITHHELD, WITHHELD } from './mark.js';

/** One place in the object as the API holds it now: its real value, and what a caller is shown. */
export interface Stored {
  real: unknown;
  shown: unknown;
}

interface Place {
  schema: JsonSchema;
  steps: string[];
  stored?: Stored;
}

interface Omission {
  /** Absent where the schema does not say which fields there are. */
  field?: Field;
  isInList: boolean;
  /** Whether the object that lacks it has most of its other fields, as one that was read has. */
  isFull: boolean;
}

/** What to do at each withheld place. */
export interface Walk {
  definitions: Definitions;
  fields: Fields;
  /** Whether the write replaces the whole object, so that a top-level field left out is lost. */
  replaces: boolean;
  /** The withheld fields that the write leaves out, and whose values were not found. */
  omitted: Omission[];
  restored: unknown[];
}

const IDENTIFIER = /^(?:id|uuid|guid|uid|_id|key|code|name)$/i;
/** What an API shows in place of a secret that it keeps to itself. */
const REDACTED = /\*{3}|•{3}|^\W?(?:redacted|hidden|filtered)\W?$/i;
const MAX_DEPTH = 64;

const memberOf = (value: unknown, key: string | number): unknown =>
  (isRecord(value) || Array.isArray(value)) && Object.hasOwn(value, key)
    ? (value as Record<string, unknown>)[key]
    : undefined;

const inside = (stored: Stored | undefined, key: string | number): Stored | undefined =>
  stored && memberOf(stored.shown, key) !== undefined
    ? { real: memberOf(stored.real, key), shown: memberOf(stored.shown, key) }
    : undefined;

/**
 * The stored item that each item of a written list stands for, where only one can be meant.
 * `isDoubtful` says that an item with no match may be a changed one and not a new one.
 */
function matchItems(
  given: unknown[],
  list: Stored | undefined,
): { matches: (Stored | undefined)[]; isDoubtful: boolean } {
  const shown = Array.isArray(list?.shown) ? list.shown : [];
  if (shown.length === 0) return { matches: [], isDoubtful: false };
  const visible = (value: unknown): string => canonicalJson(withoutMarks(value));
  if (given.length === shown.length && visible(given) === visible(shown))
    return { matches: given.map((_, index) => inside(list, index)), isDoubtful: false };
  const isShown = (key: string): boolean => memberOf(shown[0], key) !== WITHHELD;
  const keys = Object.keys(Object(shown[0])).filter((key) => IDENTIFIER.test(key) && isShown(key));
  const id = keys.find((key) => /id$/i.test(key));
  const key = id ?? keys[0];
  const identify = (item: unknown): string => visible(key ? memberOf(item, key) : item);
  const positions = new Map<string, number>();
  for (const [position, item] of shown.entries())
    positions.set(identify(item), positions.has(identify(item)) ? -1 : position);
  const found = given.map((item) => positions.get(identify(item)) ?? -1);
  const matched = new Set(found);
  const isOneLeft = shown.some(
    (item, position) => !matched.has(position) && findText(item, ANY_WITHHELD),
  );
  const isOneNameless = given.some(
    (item, index) => found[index] === -1 && !(id && memberOf(item, id) !== undefined),
  );
  return {
    matches: found.map((position) => inside(list, position)),
    isDoubtful: isOneLeft && isOneNameless,
  };
}

/** An object that shows nothing but marks is as easily left out as one mark. */
function isAllWithheld(shown: unknown): boolean {
  const members = isRecord(shown) ? Object.values(shown) : [shown];
  return members.length > 0 && members.every((member) => member === WITHHELD);
}

function holdsOnlyWithheld(schema: JsonSchema, steps: string[], walk: Walk): boolean {
  const keys = [...propertiesOf(schema, walk.definitions).keys()];
  const parentSteps = (): string[] => steps.filter(Boolean);
  return keys.length > 0 && keys.every((key) => walk.fields.at(stepsOf(key), parentSteps));
}

/** Some APIs clear what a PATCH leaves out, so one that sends most fields is completed. */
function isMostlyWhole(
  given: Record<string, unknown>,
  declared: string[],
  fields: Fields,
): boolean {
  const visible = declared.filter((key) => !fields.at(stepsOf(key), () => []));
  const sent = visible.filter((key) => given[key] !== undefined);
  return sent.length >= Math.max(2, visible.length / 2);
}

/** `given` with the stored value at each mark, and in each withheld field that it leaves out. */
export function restore(given: unknown, { schema, steps, stored }: Place, walk: Walk): unknown {
  if (steps.length > MAX_DEPTH) return given;
  if (typeof given === 'string' && given.includes(WITHHELD) && given === stored?.shown) {
    walk.restored.push(stored.real);
    return stored.real;
  }
  const { definitions, fields } = walk;
  if (Array.isArray(given)) {
    const items = {
      anyOf: branchesOf(schema, definitions).flatMap((each) => (each.items ? [each.items] : [])),
    };
    const { matches, isDoubtful } = matchItems(given, stored);
    const count = walk.omitted.length;
    // The empty step counts the depth, and marks the items as below the top.
    const place = (index: number): Place => ({
      schema: items,
      steps: [...steps, ''],
      stored: matches[index],
    });
    const restored = given.map((item, index) => restore(item, place(index), walk));
    const lost = isDoubtful && walk.omitted.slice(count).find(({ field }) => field)?.field;
    if (lost)
      throw new CapsmithError(
        'invalid_arguments',
        `An item of ${steps.filter(Boolean).join('.') || 'the list'} leaves out ${lost.name}, which is withheld, and matches no stored item. It could erase that value, so nothing was sent. Keep each item's id, or give the field.`,
      );
    return restored;
  }
  if (!isRecord(given) || ArrayBuffer.isView(given)) return given;

  const properties = propertiesOf(schema, definitions);
  const entries = Object.entries(given).flatMap(([key, value]): [string, unknown][] => {
    const place = {
      schema: properties.get(key) ?? {},
      steps: [...steps, ...stepsOf(key)],
      stored: inside(stored, key),
    };
    return value === undefined ? [] : [[key, restore(value, place, walk)]];
  });
  // Even an update that merges may replace a nested object or list whole.
  const isWhole = isMostlyWhole(given, [...properties.keys()], fields);
  if (steps.length === 0 && !walk.replaces && !isWhole) return Object.fromEntries(entries);
  const isFreeForm = properties.size === 0;
  const isFull = isFreeForm ? entries.length > 1 : isWhole;
  const omission = { isInList: steps.includes(''), isFull };
  if (isFreeForm && !stored && fields.all.length > 0) walk.omitted.push(omission);
  for (const key of isFreeForm ? Object.keys(Object(stored?.shown)) : properties.keys()) {
    if (given[key] !== undefined) continue;
    const { real, shown } = inside(stored, key) ?? {};
    if (
      isAllWithheld(shown) &&
      real !== null &&
      !(typeof real === 'string' && REDACTED.test(real))
    ) {
      entries.push([key, real]);
      walk.restored.push(real);
    }
    const field = !stored && fields.at(stepsOf(key), () => steps.filter(Boolean));
    if (field) walk.omitted.push({ field, ...omission });
    else if (
      !stored &&
      holdsOnlyWithheld(properties.get(key) ?? {}, [...steps, ...stepsOf(key)], walk)
    )
      walk.omitted.push(omission);
  }
  return Object.fromEntries(entries);
}

/** A read and a write may wrap one object differently, as `{data: …}` or `{employee: …}`. */
export function alignedWith(body: unknown, stored: Stored): Stored {
  const keysOf = (value: unknown): string[] =>
    isRecord(value) ? Object.keys(value) : Array.isArray(value) && value.length === 1 ? ['0'] : [];
  const childrenOf = (each: Stored): Stored[] =>
    keysOf(each.shown).flatMap((key) => inside(each, key) ?? []);
  const unwrapped = [stored, ...childrenOf(stored), ...childrenOf(stored).flatMap(childrenOf)];
  const wrapped = keysOf(body).flatMap((key) =>
    isRecord(memberOf(body, key)) && keysOf(body).length === 1
      ? [{ real: { [key]: stored.real }, shown: { [key]: stored.shown } }]
      : [],
  );
  const likeness = (one: unknown, other: unknown, depth = 2): number =>
    keysOf(one).reduce((sum, key) => {
      const theirs = memberOf(other, key);
      if (theirs === undefined) return sum;
      return sum + 1 + (depth > 1 ? likeness(memberOf(one, key), theirs, depth - 1) : 0);
    }, 0);
  return [...unwrapped, ...wrapped].reduce((best, each) =>
    likeness(body, each.shown) > likeness(body, best.shown) ? each : best,
  );
}

export function withoutMarks(value: unknown, depth = MAX_DEPTH): unknown {
  if (depth === 0) return value;
  const isKept = (member: unknown): boolean => member !== WITHHELD;
  if (Array.isArray(value))
    return value.filter(isKept).map((item) => withoutMarks(item, depth - 1));
  if (!isRecord(value) || ArrayBuffer.isView(value)) return value;
  const kept = Object.entries(value).filter(([, member]) => isKept(member));
  return Object.fromEntries(kept.map(([key, member]) => [key, withoutMarks(member, depth - 1)]));
}
