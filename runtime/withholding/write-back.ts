// Keeps a withheld field's value when a caller writes back an object that it could not see whole.
import type { RoutedCall } from '../core/call.js';
import type { Capability, JsonSchema } from '../core/declarations.js';
import { CapsmithError } from '../core/error.js';
import { findText } from '../core/find-text.js';
import { canonicalJson, isRecord, parseJson } from '../core/json.js';
import { ANY_WITHHELD, WITHHELD } from '../core/marks.js';
import { branchesOf, type Definitions, propertiesOf, typesOf } from '../core/schema/walk.js';
import { type Field, type Fields, stepsOf } from './fields.js';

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
}

/** What to do at each withheld place. */
interface Walk {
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

/** Gives the stored item that an item of a written list stands for, if only one can be meant. */
function itemFinder(
  given: unknown[],
  list: Stored | undefined,
): (index: number) => Stored | undefined {
  const shown = Array.isArray(list?.shown) ? list.shown : [];
  if (shown.length === 0) return () => undefined;
  if (canonicalJson(given) === canonicalJson(shown)) return (index) => inside(list, index);
  const keys = isRecord(shown[0])
    ? Object.keys(shown[0]).filter((key) => IDENTIFIER.test(key))
    : [];
  const key = keys.find((each) => /id$/i.test(each)) ?? keys[0];
  const identify = (item: unknown): string => canonicalJson(key ? memberOf(item, key) : item);
  const positions = new Map<string, number>();
  for (const [position, item] of shown.entries())
    positions.set(identify(item), positions.has(identify(item)) ? -1 : position);
  return (index) => inside(list, positions.get(identify(given[index])) ?? -1);
}

/** `given` with the stored value at each mark, and in each withheld field that it leaves out. */
function restore(given: unknown, { schema, steps, stored }: Place, walk: Walk): unknown {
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
    const storedItem = itemFinder(given, stored);
    // The empty step counts the depth, and marks the items as below the top.
    const place = (index: number): Place => ({
      schema: items,
      steps: [...steps, ''],
      stored: storedItem(index),
    });
    return given.map((item, index) => restore(item, place(index), walk));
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
  if (steps.length === 0 && !walk.replaces) return Object.fromEntries(entries);
  const isFreeForm = properties.size === 0;
  const isInList = steps.includes('');
  if (isFreeForm && !stored && fields.all.length > 0) walk.omitted.push({ isInList });
  for (const key of isFreeForm ? Object.keys(Object(stored?.shown)) : properties.keys()) {
    if (given[key] !== undefined) continue;
    const { real, shown } = inside(stored, key) ?? {};
    if (shown === WITHHELD && real !== null && !(typeof real === 'string' && REDACTED.test(real))) {
      entries.push([key, real]);
      walk.restored.push(real);
    }
    const field = !stored && fields.at(stepsOf(key), () => steps.filter(Boolean));
    if (field) walk.omitted.push({ field, isInList });
  }
  return Object.fromEntries(entries);
}

/** A read and a write may wrap the same object differently, as `{data: …}` or `{employee: …}`. */
function alignedWith(body: unknown, stored: Stored): Stored {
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

/** A write's arguments as the one body that the API gets, and the way back. */
function bodyOf({ capability, arguments: values }: RoutedCall, definitions: Definitions) {
  const parts = (capability.endpoint?.parameters ?? []).flatMap(
    ({ argument, name, in: location }) => {
      if (location !== 'body' || !argument) return [];
      const schema = capability.input.properties?.[argument] ?? {};
      return [{ argument, name, schema, value: parsed(values[argument], schema, definitions) }];
    },
  );
  const rest = parts.find(({ name }) => name === '');
  const named = parts.filter(({ name }) => name !== '');
  if (rest && named.length === 0)
    return { ...rest, argumentsOf: (body: unknown) => ({ ...values, [rest.argument]: body }) };
  const byName = <Value>(pick: (part: (typeof named)[number]) => Value): Record<string, Value> =>
    Object.fromEntries(named.map((part) => [part.name, pick(part)]));
  const argumentsOf = (body: unknown): Record<string, unknown> => {
    const others = { ...(body as Record<string, unknown>) };
    const result = { ...values };
    for (const { argument, name } of named) {
      if (others[name] !== undefined) result[argument] = others[name];
      delete others[name];
    }
    return rest?.value === undefined ? result : { ...result, [rest.argument]: others };
  };
  return {
    value: { ...(isRecord(rest?.value) && rest.value), ...byName(({ value }) => value) },
    schema: { properties: byName(({ schema }) => schema), allOf: rest ? [rest.schema] : [] },
    argumentsOf,
  };
}

/** Validation would parse JSON text that is given for an object, but it comes later. */
function parsed(value: unknown, schema: JsonSchema, definitions: Definitions): unknown {
  const types = typesOf(schema, definitions);
  if (typeof value !== 'string' || !/^\s*[[{]/.test(value)) return value;
  if (types.has('string') || !(types.has('object') || types.has('array'))) return value;
  try {
    return parseJson(value);
  } catch {
    return value;
  }
}

/** A PUT replaces, and a POST to one record's address may. */
function replacesWhole({ endpoint }: Capability): boolean {
  const { method, path = '' } = endpoint ?? {};
  return method === 'PUT' || (method === 'POST' && /\}\/?$/.test(path));
}

function withoutMarks(value: unknown, depth: number): unknown {
  if (depth === 0) return value;
  const isKept = (member: unknown): boolean => member !== WITHHELD;
  if (Array.isArray(value))
    return value.filter(isKept).map((item) => withoutMarks(item, depth - 1));
  if (!isRecord(value) || ArrayBuffer.isView(value)) return value;
  const kept = Object.entries(value).filter(([, member]) => isKept(member));
  return Object.fromEntries(kept.map(([key, member]) => [key, withoutMarks(member, depth - 1)]));
}

export interface WriteBack {
  definitions: Definitions;
  fields: Fields;
  /**
   * Reads what the write will change. It gives `absent` if there is no such object yet or nothing
   * in it is withheld, and `unreadable` if the app has no read for it.
   */
  readStored(): Promise<Stored | 'absent' | 'unreadable'>;
}

/** The arguments to send, and the withheld values that were put into them. */
export async function keepWithheld(
  call: RoutedCall,
  { definitions, fields, readStored }: WriteBack,
): Promise<{ values: Record<string, unknown>; restored: unknown[] }> {
  const { id, capability, dryRun } = call;
  if (!isRecord(call.arguments)) return { values: call.arguments, restored: [] };
  const { value: body, schema, argumentsOf } = bodyOf(call, definitions);
  const replaces = replacesWhole(capability);
  const run = (stored?: Stored): Walk & { body: unknown } => {
    const walk: Walk = { definitions, fields, replaces, omitted: [], restored: [] };
    return { ...walk, body: restore(body, { schema, steps: [], stored }, walk) };
  };
  const isPut = capability.endpoint?.method === 'PUT';
  const isPatch = capability.endpoint?.method === 'PATCH';
  const mayUpdate = replaces || isPatch;
  const isMarked = findText(body, ANY_WITHHELD) !== undefined;
  const { omitted } = mayUpdate ? run() : { omitted: [] };

  let values = call.arguments;
  let restored: unknown[] = [];
  if (dryRun) {
    // A dry run reads nothing, and must not show what a real call would fill in.
    if (isMarked && mayUpdate) values = withoutMarks(values, MAX_DEPTH) as typeof values;
  } else if (isMarked || omitted.length > 0) {
    const stored = await readStored();
    // A credential that nothing can read is one that the API only takes, such as a password.
    const lost = omitted.find(
      ({ field, isInList }) => field && !field.isCredential && (isPut || (isPatch && isInList)),
    )?.field;
    if (typeof stored === 'object') {
      const outcome = run(alignedWith(body, stored));
      ({ restored } = outcome);
      if (restored.length > 0) values = argumentsOf(outcome.body);
    } else if (stored === 'unreadable' && lost) {
      throw new CapsmithError(
        'forbidden',
        `${id} would replace what is stored, and leaves out ${lost.name}, which the app withholds. The app has no read at the same address from which to keep its value, so nothing was sent.`,
      );
    } else if (stored === 'unreadable' && isPatch) {
      // A PATCH leaves alone a top-level field that it does not send.
      values = withoutMarks(values, 1) as typeof values;
    }
  }
  const place = findText(values, ANY_WITHHELD);
  // Validation has a better message for what is no argument at all.
  if (place && Object.hasOwn(capability.input.properties ?? {}, place[0] ?? ''))
    throw new CapsmithError(
      'invalid_arguments',
      `${place.join('.')} holds ${WITHHELD}, and the value that it stands for could not be found. Writing it would overwrite the real one, so nothing was sent.`,
    );
  return { values, restored };
}
