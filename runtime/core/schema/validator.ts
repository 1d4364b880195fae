// Checks a value against JSON Schema 2020-12 by walking both. Nothing is compiled, so it starts at
// once and runs where code cannot be generated. It departs from the standard only to accept more:
// what it cannot enforce as the author meant it is left to the API.
import type { JsonSchema } from '../declarations.js';
import { isRecord } from '../json.js';
import { createMismatch, describeFaults, type Fault, MAX_FAULTS, unionFaults } from './faults.js';
import { compilePattern, type PatternTest, withPatterns } from './patterns.js';
import { findBrokenRule, hasType, isAmong, isEnforced } from './rules.js';
import { type Definitions, findChoices, listBranches, referencedName } from './walk.js';

type Schema = JsonSchema | boolean | undefined;
type Values = Record<string, unknown>;

const TOO_SLOW = 'takes too long to check against its pattern. Give a shorter value that fits it';
const OBJECT_TEXT = /^\s*\{\s*["'}]/;
const SHAPING = /^(?:\$ref|(?:all|any|one)Of|required|\w+Properties|propertyNames|enum|const)$/;

const here = (message: string): Fault => ({ path: [], message });

/** Java and .NET documents write this for a value of any type. */
export function isBareObject(schema: JsonSchema): boolean {
  const types = [schema.type].flat().filter((type) => type !== 'null');
  return (
    types.join() === 'object' &&
    Object.keys(schema.properties ?? {}).length === 0 &&
    Object.keys(schema).every((keyword) => !SHAPING.test(keyword))
  );
}

/** One run of checks. A value must not change during it, since verdicts are remembered. */
export class Validator {
  readonly #definitions: Definitions;
  readonly #test: PatternTest;
  readonly #strict: boolean;
  readonly #verdicts = new Map<string, Map<unknown, { faults: Fault[]; guesses: number }>>();
  /** How often a rule was passed without being checked. */
  #guesses = 0;

  /** A strict schema means all that it says, and no slow value may slip past its patterns. */
  constructor(definitions: Definitions, test: PatternTest, strict: boolean) {
    this.#definitions = definitions;
    this.#test = test;
    this.#strict = strict;
  }

  fits(value: unknown, schema: Schema): boolean {
    return this.faultsIn(value, schema).length === 0;
  }

  faultsIn(value: unknown, schema: Schema): Fault[] {
    if (typeof schema !== 'object') return schema === false ? [here('is not allowed')] : [];
    const choices = findChoices(schema);
    if (choices && !isAmong(value, choices)) return [createMismatch(undefined, choices)];
    if (schema.type && !hasType(value, schema.type) && !this.#standsForAnything(value, schema))
      return [createMismatch([schema.type].flat())];
    const broken = findBrokenRule(value, schema);
    const faults = broken ? [here(broken)] : [];
    if (schema.format && !isEnforced('format', schema.format)) this.#guesses++;
    if (typeof value === 'string') this.#checkPattern(value, schema, faults);
    else if (Array.isArray(value)) this.#checkItems(value, schema, faults);
    else if (isRecord(value)) this.#checkProperties(value, schema, faults);
    this.#checkParts(value, schema, faults);
    if (faults.length > MAX_FAULTS) faults.length = MAX_FAULTS;
    return faults;
  }

  #standsForAnything(value: unknown, schema: JsonSchema): boolean {
    const wasMeantAsObject = typeof value === 'string' && OBJECT_TEXT.test(value);
    // A blank is how a client says "not given", and as a filter it could select everything.
    const isBlank = value === null || value === '';
    if (this.#strict || isBlank || wasMeantAsObject || !isBareObject(schema)) return false;
    this.#guesses++;
    return true;
  }

  /** Whether the value fits, or nothing if that rests on a rule that was not checked. */
  #surelyFits(value: unknown, schema: Schema): boolean | undefined {
    const before = this.#guesses;
    const fits = this.fits(value, schema);
    return fits && this.#guesses > before ? undefined : fits;
  }

  /** Gives nothing for a pattern that is left to the API. */
  #matches(source: string, text: string, faults: Fault[]): boolean | undefined {
    const pattern = compilePattern(source);
    const outcome = pattern && this.#test(pattern, text);
    if (typeof outcome === 'boolean') return outcome;
    if (outcome === 'slow' && this.#strict) faults.push(here(TOO_SLOW));
    this.#guesses++;
    return undefined;
  }

  #checkPattern(text: string, { pattern }: JsonSchema, faults: Fault[]): void {
    if (typeof pattern === 'string' && this.#matches(pattern, text, faults) === false)
      faults.push(here(`must match pattern "${pattern}"`));
  }

  #checkChild(key: string | number, value: unknown, schema: Schema, faults: Fault[]): void {
    for (const fault of this.faultsIn(value, schema))
      faults.push({ ...fault, path: [key, ...fault.path] });
  }

  /** The schemas that may evaluate parts of a value, whether or not it fits them. */
  #evaluating(schema: JsonSchema): JsonSchema[] {
    this.#guesses++;
    const found = new Set(listBranches(schema, this.#definitions));
    for (const branch of found) {
      const dependent = Object.values(branch.dependentSchemas ?? {});
      for (const each of [branch.if, branch.then, branch.else, ...dependent].filter(isRecord))
        for (const inner of listBranches(each, this.#definitions)) found.add(inner);
    }
    return [...found];
  }

  #checkItems(items: unknown[], schema: JsonSchema, faults: Fault[]): void {
    const { prefixItems = [], contains, minContains = 1, maxContains } = schema;
    let rest: Schema = schema.items;
    let restStart = prefixItems.length;
    if (rest === undefined && schema.unevaluatedItems !== undefined) {
      const branches = this.#evaluating(schema);
      const takesAll = (branch: JsonSchema): unknown =>
        branch.items ?? branch.contains ?? (branch !== schema && branch.unevaluatedItems);
      if (!branches.some(takesAll)) rest = schema.unevaluatedItems as Schema;
      restStart = Math.max(...branches.map((branch) => branch.prefixItems?.length ?? 0));
    }
    for (let index = 0; index < items.length && faults.length < MAX_FAULTS; index++)
      this.#checkChild(index, items[index], index < restStart ? prefixItems[index] : rest, faults);
    if (contains === undefined) return;
    const verdicts = items.map((item) => this.#surelyFits(item, contains as Schema));
    if (verdicts.filter((fits) => fits !== false).length < Number(minContains))
      faults.push(here(`must hold at least ${minContains} of ${JSON.stringify(contains)}`));
    if (verdicts.filter(Boolean).length > Number(maxContains))
      faults.push(here(`must hold at most ${maxContains} of ${JSON.stringify(contains)}`));
  }

  #checkProperties(record: Values, schema: JsonSchema, faults: Fault[]): void {
    const { properties, patternProperties, propertyNames, additionalProperties } = schema;
    const others = (additionalProperties ?? schema.unevaluatedProperties) as Schema;
    const declaring = others === additionalProperties ? [schema] : this.#evaluating(schema);
    for (const key of Object.keys(record)) {
      if (faults.length >= MAX_FAULTS) return;
      if (propertyNames !== undefined && !this.fits(key, propertyNames as Schema))
        faults.push({ path: [key], message: 'is not an allowed key there' });
      const isDeclared = properties !== undefined && Object.hasOwn(properties, key);
      if (isDeclared) this.#checkChild(key, record[key], properties[key], faults);
      for (const pattern in patternProperties)
        if (this.#matches(pattern, key, faults))
          this.#checkChild(key, record[key], patternProperties[pattern], faults);
      if (isDeclared || others === undefined) continue;
      if (declaring.some((each) => this.#evaluates(each, key, each === schema))) continue;
      if (others !== false) this.#checkChild(key, record[key], others, faults);
      else {
        const keys = declaring.flatMap((each) => Object.keys(each.properties ?? {}));
        faults.push({ path: [key], message: 'is not a known property', keys: [...new Set(keys)] });
      }
    }
    this.#checkPresence(record, schema, faults);
  }

  #evaluates(branch: JsonSchema, key: string, isAsking: boolean): boolean {
    return (
      Object.hasOwn(branch.properties ?? {}, key) ||
      (!isAsking && Boolean(branch.additionalProperties ?? branch.unevaluatedProperties)) ||
      Object.keys(branch.patternProperties ?? {}).some(
        (pattern) => this.#matches(pattern, key, []) !== false,
      )
    );
  }

  #checkPresence(record: Values, schema: JsonSchema, faults: Fault[]): void {
    const { required, dependentRequired, dependentSchemas } = schema;
    const demand = (names: string[] = [], message: string): void => {
      for (const name of names)
        if (!Object.hasOwn(record, name)) faults.push({ path: [name], message });
    };
    demand(required, 'is required');
    for (const name in dependentRequired)
      if (Object.hasOwn(record, name))
        demand(dependentRequired[name], `is required when ${name} is given`);
    for (const name in dependentSchemas)
      if (Object.hasOwn(record, name))
        faults.push(...this.faultsIn(record, dependentSchemas[name]));
  }

  /** The schemas that apply to the same value. */
  #checkParts(value: unknown, schema: JsonSchema, faults: Fault[]): void {
    if (schema.$ref) faults.push(...this.#faultsByReference(value, schema.$ref));
    if (schema.allOf) for (const part of schema.allOf) faults.push(...this.faultsIn(value, part));
    if (schema.anyOf) faults.push(...this.#faultsInUnion(value, schema.anyOf));
    if (schema.oneOf) {
      // Published oneOf branches often overlap, and the API is the judge of which one is meant.
      this.#guesses++;
      faults.push(...this.#faultsInUnion(value, schema.oneOf));
    }
    if (schema.not !== undefined && this.#surelyFits(value, schema.not as Schema))
      faults.push(here(`must not fit ${JSON.stringify(schema.not).slice(0, 200)}`));
    const condition =
      schema.if === undefined ? undefined : this.#surelyFits(value, schema.if as Schema);
    if (condition !== undefined)
      faults.push(...this.faultsIn(value, (condition ? schema.then : schema.else) as Schema));
  }

  #faultsInUnion(value: unknown, alternatives: JsonSchema[]): Fault[] {
    const failures: Fault[][] = [];
    for (const alternative of alternatives) {
      const faults = this.faultsIn(value, alternative);
      if (faults.length === 0) return faults;
      failures.push(faults);
    }
    return failures.length > 0 ? unionFaults(failures) : [];
  }

  /** Alternatives that share a recursive property would otherwise double the work at each level. */
  #faultsByReference(value: unknown, reference: string): Fault[] {
    const known = this.#verdicts.get(reference) ?? new Map();
    this.#verdicts.set(reference, known);
    let verdict = known.get(value);
    if (verdict) this.#guesses += Math.min(verdict.guesses, 1);
    else {
      // A definition that leads back to itself on the same value adds nothing.
      verdict = { faults: [], guesses: 0 };
      known.set(value, verdict);
      const before = this.#guesses;
      verdict.faults = this.faultsIn(value, this.#definitions(referencedName(reference)));
      verdict.guesses = this.#guesses - before;
    }
    return verdict.faults;
  }
}

/** What is wrong with a value as it stands, or nothing. */
export function faultIn(
  value: unknown,
  schema: JsonSchema,
  definitions: Definitions,
  strict = true,
): string | undefined {
  const faults = withPatterns((test) =>
    new Validator(definitions, test, strict).faultsIn(value, schema),
  );
  return faults.length > 0 ? describeFaults(faults) : undefined;
}
