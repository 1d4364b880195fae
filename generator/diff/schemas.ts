// Finds the values that one schema accepts and another refuses. Where that cannot be told, it says
// that there are some.

import { distinctBy } from '../../runtime/core/collections.js';
import type { JsonSchema } from '../../runtime/core/declarations.js';
import { isRecord } from '../../runtime/core/json.js';
import { flatten } from '../../runtime/core/schema/flatten.js';
import { isEnforced } from '../../runtime/core/schema/rules.js';
import {
  type Definitions,
  findChoices,
  listAlternatives,
  listTypes,
  reachableDefinitions,
} from '../../runtime/core/schema/walk.js';
import { differ, paired, without } from './change.js';

export interface Gap {
  /** From the argument, such as `.lines[].price`. */
  path: string;
  /**
   * A keyword, or else `property` for one that is unknown, or `value` for choices that are not
   * allowed.
   */
  rule: string;
  accepted?: unknown;
  demanded?: unknown;
}

/**
 * Enough to show what kind of change it is. A shared schema could otherwise repeat its gaps along
 * very many paths.
 */
const MAX_KEPT = 8;
/** By the type that they apply to. */
const RULES = {
  string: ['minLength', 'maxLength', 'pattern', 'format'],
  number: ['minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum', 'multipleOf', 'format'],
  array: [
    'minItems',
    'maxItems',
    'uniqueItems',
    'contains',
    'minContains',
    'maxContains',
    'prefixItems',
    'unevaluatedItems',
  ],
  object: [
    'minProperties',
    'maxProperties',
    'propertyNames',
    'patternProperties',
    'dependentRequired',
    'dependentSchemas',
    'unevaluatedProperties',
  ],
};
const GENERAL_RULES = ['not', 'if', 'then', 'else'];

const under = (step: string, gaps: Gap[]): Gap[] =>
  gaps.map((gap) => ({ ...gap, path: step + gap.path }));

/** Each alternative, together with what holds beside it. */
function listCases({ anyOf, oneOf, ...rest }: JsonSchema): JsonSchema[] {
  return listAlternatives({ anyOf, oneOf }).map((branch) => ({ allOf: [rest, branch] }));
}

/** Whether the two are written alike, and so is every shared definition that they lead to. */
export const isSameSchema = (
  one: JsonSchema,
  other: JsonSchema,
  ones: Definitions,
  others: Definitions,
): boolean =>
  !differ(one, other) &&
  !differ(reachableDefinitions([one], ones), reachableDefinitions([other], others));

/** What one schema lets through and another does not. Each has definitions of its own. */
export function createGapFinder(
  accepting: Definitions,
  demanding: Definitions,
): (one: JsonSchema, other: JsonSchema) => Gap[] {
  const known = new Map<string, Gap[]>();

  function find(one: JsonSchema, other: JsonSchema): Gap[] {
    const key = JSON.stringify([one, other]);
    if (!known.has(key)) {
      // A recursive schema that meets itself adds nothing new.
      known.set(key, []);
      const gaps = findInUnions(flatten(one, accepting), flatten(other, demanding));
      known.set(key, distinctBy(gaps, (gap) => JSON.stringify(gap)).slice(0, MAX_KEPT));
    }
    return known.get(key) ?? [];
  }

  function findInUnions(one: JsonSchema, other: JsonSchema): Gap[] {
    const [cases, choices] = [listCases(one), listCases(other)];
    if (cases.length === 0 && choices.length > 0) {
      const values = findChoices(one) ?? [];
      if (values.length > 1) cases.push(...values.map((value) => ({ ...one, enum: [value] })));
      else if (Array.isArray(one.type)) cases.push(...one.type.map((type) => ({ ...one, type })));
    }
    if (cases.length > 0) return cases.flatMap((each) => find(each, other));
    if (choices.length === 0) return findInValue(one, other);
    // Any branch may take the value, so the nearest one speaks for the union.
    const distance = (gaps: Gap[]): number =>
      gaps.reduce(
        (sum, { rule, path }) => sum + (rule === 'type' && !path ? 100 : rule === 'value' ? 10 : 1),
        0,
      );
    return choices
      .map((each) => find(one, each))
      .reduce((best, gaps) => (distance(gaps) < distance(best) ? gaps : best));
  }

  function findInValue(one: JsonSchema, other: JsonSchema): Gap[] {
    const [values, allowed] = [findChoices(one), findChoices(other)];
    const types = [...listTypes(values ? { enum: values } : { type: one.type }, accepting)];
    const allowedTypes = [other.type ?? []].flat();
    const isAllowed = (type: string): boolean =>
      !other.type ||
      allowedTypes.includes(type) ||
      (type === 'integer' && allowedTypes.includes('number'));
    const gaps: Gap[] = [];
    if (other.type && (types.length === 0 || !types.every(isAllowed)))
      gaps.push({
        path: '',
        rule: 'type',
        accepted: types.filter((type) => !isAllowed(type)).join(', ') || 'any',
      });
    if (allowed && !values && types.join() !== 'null')
      gaps.push({ path: '', rule: 'enum', demanded: allowed });
    const spell = (list: unknown[] = []): string[] => list.map((value) => JSON.stringify(value));
    const refused = without(
      spell(values ?? (types.join() === 'null' ? [null] : [])),
      spell(allowed),
    );
    if (allowed && refused.length > 0)
      gaps.push({ path: '', rule: 'value', accepted: refused.join(', ') });

    const applies = (type: string): boolean =>
      types.length === 0
        ? isAllowed(type) || isAllowed(type.replace('number', 'integer'))
        : types.some((each) => each.replace('integer', 'number') === type && isAllowed(each));
    const rules = Object.entries(RULES).flatMap(([type, keywords]) =>
      applies(type) ? keywords : [],
    );
    for (const rule of new Set([...rules, ...GENERAL_RULES]))
      if (!keeps(rule, one[rule], other[rule]))
        gaps.push({ path: '', rule, accepted: one[rule], demanded: other[rule] });
    if (applies('array') && other.items)
      gaps.push(...under('[]', find(one.items ?? {}, other.items)));
    return applies('object') ? [...gaps, ...findInProperties(one, other)] : gaps;
  }

  /** Whether whatever keeps the rule as `accepted` states it also keeps it as `demanded` does. */
  function keeps(rule: string, accepted: unknown, demanded: unknown): boolean {
    if (demanded === undefined || (rule === 'uniqueItems' && !demanded)) return true;
    if (rule === 'pattern' || rule === 'format')
      return accepted === demanded || !isEnforced(rule, String(demanded));
    if (/^(?:min|exclusiveMin)/.test(rule))
      return Number(accepted ?? (/imum$/.test(rule) ? Number.NaN : 0)) >= Number(demanded);
    if (/^(?:max|exclusiveMax)/.test(rule)) return Number(accepted) <= Number(demanded);
    if (rule === 'multipleOf') return Number.isInteger(Number(accepted) / Number(demanded));
    return isSameSchema({ [rule]: accepted }, { [rule]: demanded }, accepting, demanding);
  }

  function findInProperties(one: JsonSchema, other: JsonSchema): Gap[] {
    const gaps = (other.required ?? []).flatMap((name): Gap[] =>
      one.required?.includes(name) ? [] : [{ path: `.${name}`, rule: 'required' }],
    );
    const { additionalProperties: open = true } = one;
    const { additionalProperties: rest } = other;
    const undeclared = isRecord(open) ? open : {};
    for (const [name, own, named] of paired(one.properties, other.properties)) {
      // A property of an object that had none declared could hold anything.
      const accepted = own ?? (open && !one.properties ? undeclared : undefined);
      const demanded = named ?? (isRecord(rest) ? rest : undefined);
      if (accepted && demanded) gaps.push(...under(`.${name}`, find(accepted, demanded)));
      else if (accepted && (other.properties || rest === false))
        gaps.push({ path: `.${name}`, rule: 'property' });
    }
    if (open && rest === false)
      gaps.push({ path: '', rule: 'additionalProperties', accepted: true, demanded: false });
    if (open && isRecord(rest)) gaps.push(...under('.*', find(undeclared, rest)));
    return gaps;
  }

  return find;
}
