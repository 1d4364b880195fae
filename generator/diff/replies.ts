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
import { breaking, type Finding, harmless } from './change.js';

/** A value as a reader meets it: whatever any of its alternatives may hold. */
interface Value {
  types: string[];
  choices: string[];
  /** By the step that leads to them: `.name`, `[]` for a list's items, or `.*` for a map's. */
  parts: Map<string, JsonSchema[]>;
  /** The steps that every alternative has. */
  certain: Set<string>;
}

type Fact =
  | { kind: 'removed' | 'added' | 'optional' | 'nullable' | 'untyped' }
  | { kind: 'type'; was: string; is: string }
  | { kind: 'choices'; is: string };

/**
 * The same value before and after. A shared schema makes one pair, however many replies hold it.
 */
interface Pair {
  facts: (Fact & { step: string })[];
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
  if (is.length === 0) return { kind: 'untyped' };
  const added = is.filter(
    (type) => !was.includes(type) && !(type === 'integer' && was.includes('number')),
  );
  if (added.length === 0) return undefined;
  return added.join() === 'null' && is.length > 1
    ? { kind: 'nullable' }
    : { kind: 'type', was: was.join(' or '), is: is.join(' or ') };
}

/** `fields` is empty for the reply as a whole. */
function describeFact(fact: Fact, fields: string): Finding {
  switch (fact.kind) {
    case 'removed':
      return breaking`Its reply no longer has ${fields}.`;
    case 'type':
      if (!fields) return breaking`Its reply changes from ${fact.was} to ${fact.is}.`;
      return breaking`In its reply, ${fields} changes from ${fact.was} to ${fact.is}.`;
    case 'nullable':
      if (!fields) return breaking`Its reply may now be null.`;
      return breaking`In its reply, ${fields} may now be null.`;
    case 'optional':
      return breaking`In its reply, ${fields} may now be missing.`;
    case 'untyped':
      if (!fields) return breaking`Its reply is no longer described.`;
      return breaking`In its reply, ${fields} is no longer described.`;
    case 'choices':
      if (!fields) return harmless`Its reply may now also be ${fact.is}.`;
      return harmless`In its reply, ${fields} may now also be ${fact.is}.`;
    case 'added':
      return harmless`Its reply now also has ${fields}.`;
  }
}

export class ReplyComparison {
  readonly #before: Definitions;
  readonly #after: Definitions;
  readonly #pairs = new Map<string, Pair>();

  constructor(before: Definitions, after: Definitions) {
    this.#before = before;
    this.#after = after;
  }

  /** A change to a schema that a reply holds in several places is named at the shallowest. */
  compare(earlier: JsonSchema = {}, later: JsonSchema = {}): Finding[] {
    const paths = new Map([[this.#findPair([earlier], [later]), '']]);
    const found: { fact: Fact; field: string }[] = [];
    for (const [{ facts, parts }, path] of paths) {
      for (const { step, ...fact } of facts)
        found.push({ fact, field: (path + step).replace(/^\./, '') });
      for (const { step, pair } of parts) if (!paths.has(pair())) paths.set(pair(), path + step);
    }
    return [...groupBy(found, ({ fact, field }) => JSON.stringify([fact, !field])).values()].map(
      (group) => {
        const fields = group.map(({ field }) => field);
        return describeFact(group[0]?.fact as Fact, joinSome(fields, MAX_NAMED));
      },
    );
  }

  #findPair(earlier: JsonSchema[], later: JsonSchema[]): Pair {
    const key = JSON.stringify([earlier, later]);
    const pair = this.#pairs.get(key) ?? this.#read(earlier, later);
    this.#pairs.set(key, pair);
    return pair;
  }

  #read(earlier: JsonSchema[], later: JsonSchema[]): Pair {
    const [old, now] = [readValue(earlier, this.#before), readValue(later, this.#after)];
    const change = changeOfType(old, now);
    const pair: Pair = { facts: change ? [{ ...change, step: '' }] : [], parts: [] };
    // That a list has lost its items goes without saying once it is no list.
    if (change && change.kind !== 'nullable' && !now.types.some((t) => old.types.includes(t)))
      return pair;
    const choices = now.choices.filter((choice) => !old.choices.includes(choice));
    if (!change && old.choices.length > 0 && choices.length > 0)
      pair.facts.push({ kind: 'choices', is: choices.join(', '), step: '' });
    for (const [step, was] of old.parts) {
      const isField = step !== '[]' && step !== '.*';
      const is = now.parts.get(step) ?? (step === '[]' ? [{}] : undefined);
      if (!is && isField) pair.facts.push({ kind: 'removed', step });
      if (!is) continue;
      if (old.certain.has(step) && !now.certain.has(step))
        pair.facts.push({ kind: 'optional', step });
      // Only a shared schema is one pair everywhere, so that each plain field is named.
      const isShared = was.some((schema) => JSON.stringify(schema).includes('"$ref"'));
      const read = (): Pair => (isShared ? this.#findPair(was, is) : this.#read(was, is));
      pair.parts.push({ step, pair: once(read) });
    }
    for (const step of now.parts.keys())
      if (step !== '[]' && step !== '.*' && !old.parts.has(step))
        pair.facts.push({ kind: 'added', step });
    return pair;
  }
}
