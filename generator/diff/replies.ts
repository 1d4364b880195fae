// What callers relied on in a reply, and can no longer.

import { groupBy } from '../../runtime/core/collections.js';
import type { JsonSchema } from '../../runtime/core/declarations.js';
import { isRecord } from '../../runtime/core/json.js';
import { once } from '../../runtime/core/once.js';
import { flatten } from '../../runtime/core/schema/flatten.js';
import {
  type Definitions,
  findChoices,
  listAlternatives,
  listBranches,
  listTypes,
} from '../../runtime/core/schema/walk.js';
import { joinSome } from '../../runtime/core/text.js';
import { breaking, type Finding, harmless, without } from './change.js';

/** A value as a reader meets it: whatever any of its alternatives may hold. */
interface Value {
  types: string[];
  choices: string[];
  /** By the step that leads to them: `.name`, `[]` for a list's items, or `.*` for a map's. */
  parts: Map<string, JsonSchema[]>;
  /** The steps that every alternative has. */
  certain: Set<string>;
}

/** The start of a sentence about a value, or about its part at `step`. It ends with the fields. */
interface Fact extends Finding {
  step?: string;
}

/**
 * The same value before and after. A shared schema makes one pair, however many replies hold it.
 */
interface Pair {
  facts: Fact[];
  parts: { step: string; pair(): Pair }[];
}

const MAX_NAMED = 12;

function listCertain(schema: JsonSchema, definitions: Definitions, seen: JsonSchema[]): string[] {
  const flat = flatten(schema, definitions);
  if (seen.includes(flat)) return [];
  const [first = [], ...others] = listAlternatives(flat)
    .filter(({ type }) => type !== 'null')
    .map((each) => listCertain(each, definitions, [...seen, flat]));
  const inAll = first.filter((name) => others.every((names) => names.includes(name)));
  return [...(flat.required ?? []), ...inAll];
}

function readValue(schemas: JsonSchema[], definitions: Definitions): Value {
  const schema = schemas.length === 1 ? (schemas[0] as JsonSchema) : { anyOf: schemas };
  const branches = listBranches(schema, definitions);
  const parts = new Map<string, JsonSchema[]>();
  const add = (step: string, part: unknown): void => {
    if (isRecord(part)) parts.set(step, [...(parts.get(step) ?? []), part]);
  };
  for (const { properties = {}, items, additionalProperties } of branches) {
    for (const [name, property] of Object.entries(properties)) add(`.${name}`, property);
    add('[]', items);
    add('.*', additionalProperties);
  }
  const choices = branches.flatMap((branch) => findChoices(branch) ?? []);
  return {
    types: [...listTypes(schema, definitions)].sort(),
    choices: [...new Set(choices.map((choice) => JSON.stringify(choice)))],
    parts,
    certain: new Set(listCertain(schema, definitions, []).map((name) => `.${name}`)),
  };
}

function changeOfType({ types: was }: Value, { types: is }: Value): Fact | undefined {
  if (was.length === 0) return undefined;
  if (is.length === 0) return breaking`Its reply is no longer described`;
  const added = without(is, was.includes('number') ? [...was, 'integer'] : was);
  if (added.length === 0) return undefined;
  return added.join() === 'null' && is.length > 1
    ? breaking`Its reply may now be null`
    : breaking`Its reply changes from ${was.join(' or ')} to ${is.join(' or ')}`;
}

/** `fields` is empty for the reply as a whole. */
function finish({ kind, sentence, step }: Fact, fields: string): Finding {
  const [start, last] = [sentence.slice(0, -1), sentence.at(-1)];
  const end = fields ? [`${last}${step ? ' ' : ' at '}`, fields, '.'] : [`${last}.`];
  return { kind, sentence: [...start, ...end] };
}

const isField = (step: string): boolean => step !== '[]' && step !== '.*';

/** A change to a schema that a reply holds in several places is named at the shallowest. */
function listFindings(reply: Pair): Finding[] {
  const paths = new Map([[reply, '']]);
  const found: (Fact & { field: string })[] = [];
  for (const [{ facts, parts }, path] of paths) {
    for (const fact of facts)
      found.push({ ...fact, field: (path + (fact.step ?? '')).replace(/^\./, '') });
    for (const { step, pair } of parts) if (!paths.has(pair())) paths.set(pair(), path + step);
  }
  const groups = groupBy(found, ({ sentence, field }) => JSON.stringify([sentence, !field]));
  return [...groups.values()].map((facts) => {
    const fields = facts.map(({ field }) => field);
    return finish(facts[0] as Fact, joinSome(fields, MAX_NAMED));
  });
}

export function createReplyComparer(
  before: Definitions,
  after: Definitions,
): (earlier?: JsonSchema, later?: JsonSchema) => Finding[] {
  const pairs = new Map<string, Pair>();

  function findPair(earlier: JsonSchema[], later: JsonSchema[]): Pair {
    const key = JSON.stringify([earlier, later]);
    const pair = pairs.get(key) ?? readPair(earlier, later);
    pairs.set(key, pair);
    return pair;
  }

  function readPair(earlier: JsonSchema[], later: JsonSchema[]): Pair {
    const [old, now] = [readValue(earlier, before), readValue(later, after)];
    const change = changeOfType(old, now);
    const pair: Pair = { facts: change ? [change] : [], parts: [] };
    // That a list has lost its items goes without saying once it is no list.
    if (change && !now.types.some((type) => old.types.includes(type))) return pair;
    const choices = without(now.choices, old.choices);
    if (!change && old.choices.length > 0 && choices.length > 0)
      pair.facts.push(harmless`Its reply may now also be ${choices.join(', ')}`);
    for (const [step, was] of old.parts) {
      const is = now.parts.get(step) ?? (step === '[]' ? [{}] : undefined);
      if (!is && isField(step)) pair.facts.push({ ...breaking`Its reply no longer has`, step });
      if (!is) continue;
      if (old.certain.has(step) && !now.certain.has(step))
        pair.facts.push({ ...breaking`Its reply may now lack`, step });
      // Only a shared schema is one pair everywhere, so that each plain field is named.
      const isShared = was.some((schema) => JSON.stringify(schema).includes('"$ref"'));
      const read = (): Pair => (isShared ? findPair(was, is) : readPair(was, is));
      pair.parts.push({ step, pair: once(read) });
    }
    for (const step of now.parts.keys())
      if (isField(step) && !old.parts.has(step))
        pair.facts.push({ ...harmless`Its reply now also has`, step });
    return pair;
  }

  return (earlier = {}, later = {}) => listFindings(findPair([earlier], [later]));
}
