// Compiles a schema with ajv, keeping only the rules that we can enforce as their author meant them.
import type { SchemaValidateFunction } from 'ajv';
import { Ajv2020, type ErrorObject, type ValidateFunction } from 'ajv/dist/2020.js';
import { fullFormats } from 'ajv-formats/dist/formats.js';
import type { JsonSchema } from '../declarations.js';
import { inKeyOrder, isRecord, keyInPointer } from '../json.js';
import { didYouMean } from '../suggestion.js';
import { PatternClock } from './patterns.js';
import {
  childrenOf,
  type Definitions,
  mapChildren,
  reachableDefinitions,
  referencedName,
} from './walk.js';

/** Gives what is wrong with a value, or nothing. */
export type Validator = (value: unknown) => string | undefined;

const MAX_FAULTS = 8;
const MAX_KEPT_ERRORS = 64;
const TOO_SLOW =
  'A value takes too long to check against its pattern. Give a shorter one that fits it.';
const MAX_CHOICES = 30;
const { date, uuid, email, ipv4, ipv6, int32, 'iso-date-time': dateTime } = fullFormats;
/** Other formats mean different things to different APIs, so they never block a call. */
const FORMATS = { date, uuid, email, ipv4, ipv6, int32, 'date-time': dateTime };
/** Syntax that JavaScript would accept and then read differently: other engines' escapes and classes, and /delimiters/. */
const FOREIGN_PATTERN = /(?<!\\)\\[AZzhHQRGepP]|\[:\w+:\]|&&|^\/.*\/[a-z]*$/;

function compilePattern(pattern: string): RegExp | undefined {
  for (const flags of ['u', '']) {
    if (FOREIGN_PATTERN.test(flags ? pattern.replace(/\\[pP]/g, '') : pattern)) return undefined;
    try {
      return new RegExp(pattern, flags);
    } catch {
      // Many published patterns are valid only without the u flag.
    }
  }
  return undefined;
}

const isSkipped = (schema: JsonSchema): boolean =>
  (typeof schema.pattern === 'string' && !compilePattern(schema.pattern)) ||
  (schema.format !== undefined && !Object.hasOwn(FORMATS, schema.format)) ||
  childrenOf(schema).some(isSkipped);

export function enforceable(schema: JsonSchema): JsonSchema {
  const { oneOf, pattern, format, discriminator, nullable, id, $id, $schema, ...kept } =
    mapChildren(schema, enforceable);
  // With a rule skipped, more values fit, so a negation would refuse more than its author meant.
  if (isRecord(schema.not) && isSkipped(schema.not)) delete kept.not;
  // Published oneOf branches often overlap, and the API is the judge of which one is meant.
  if (oneOf && kept.anyOf) kept.allOf = [...(kept.allOf ?? []), { anyOf: oneOf }];
  else if (oneOf) kept.anyOf = oneOf;
  if (typeof pattern === 'string' && compilePattern(pattern)) kept.pattern = pattern;
  if (format && Object.hasOwn(FORMATS, format)) kept.format = format;
  if (kept.patternProperties && !Object.keys(kept.patternProperties).every(compilePattern)) {
    return { ...kept, patternProperties: {}, additionalProperties: true };
  }
  return kept;
}

function explain({
  instancePath,
  keyword,
  params,
  message,
  parentSchema,
  propertyName,
}: ErrorObject): string {
  const path = instancePath.split('/').slice(1).map(keyInPointer);
  const at = (...more: string[]): string => [...path, ...more].join('.') || 'The arguments';
  if (keyword === 'required') return `${at(params.missingProperty)} is required.`;
  if (keyword === 'dependentRequired')
    return `${at(params.missingProperty)} is required when ${at(params.property)} is given.`;
  if (keyword === 'additionalProperties') {
    return `${at(params.additionalProperty)} is not a known property.${didYouMean(params.additionalProperty, Object.keys(parentSchema?.properties ?? {}))}`;
  }
  if (keyword === 'propertyNames' || (keyword === 'not' && propertyName))
    return `${at(propertyName ?? params.propertyName)} is not an allowed key there.`;
  if (keyword === 'const') return `${at()} must be ${JSON.stringify(params.allowedValue)}.`;
  if (keyword === 'enum') {
    const choices: string[] = params.allowedValues.map((choice: unknown) => JSON.stringify(choice));
    return `${at()} must be one of ${choices.slice(0, MAX_CHOICES).join(', ')}${choices.length > MAX_CHOICES ? ', …' : '.'}`;
  }
  return keyword === 'anyOf'
    ? `${at()} fits none of its alternatives, so mend it for the one that you mean.`
    : `${at()} ${message}.`;
}

const hasUnevaluated = (schema: JsonSchema): boolean =>
  'unevaluatedProperties' in schema ||
  'unevaluatedItems' in schema ||
  childrenOf(schema).some(hasUnevaluated);

/** ajv's own compares every pair. An integer past 2^53 is rounded here, so two that look alike may still differ. */
function hasUniqueItems(wanted: boolean, items: unknown[]): boolean {
  let count = 0;
  const exact = (key: string, value: unknown): unknown =>
    Number.isInteger(value) && !Number.isSafeInteger(value)
      ? `\0${count++}`
      : inKeyOrder(key, value);
  return !wanted || new Set(items.map((item) => JSON.stringify(item, exact))).size === items.length;
}

/** Compiles each definition when a value first reaches it. ajv would follow every `$ref` at once, and overflow the stack on a large API. */
function compileOnDemand(
  ajv: Ajv2020,
  schema: JsonSchema,
  shared: Record<string, JsonSchema>,
): ValidateFunction {
  const deferred = (given: JsonSchema): JsonSchema => {
    const { $ref, ...rest } = mapChildren(given, deferred);
    return $ref ? { ...rest, deferredDefinition: referencedName($ref) } : rest;
  };
  const compiled = new Map<
    string,
    { validate: ValidateFunction; verdicts: WeakMap<object, ErrorObject[]> }
  >();
  const check: SchemaValidateFunction = (name: string, value, _, context) => {
    const known = compiled.get(name) ?? {
      validate: ajv.compile(deferred(enforceable(shared[name] ?? {}))),
      verdicts: new WeakMap(),
    };
    compiled.set(name, known);
    const { validate, verdicts } = known;
    // Alternatives that share a recursive property would otherwise double the work at each level.
    const errors: ErrorObject[] =
      verdicts.get(value) ??
      (validate(value, context) ? [] : (validate.errors ?? []).slice(-MAX_KEPT_ERRORS));
    if (typeof value === 'object' && value !== null) verdicts.set(value, errors);
    check.errors = [...errors];
    return errors.length === 0;
  };
  ajv.addKeyword({ keyword: 'deferredDefinition', validate: check });
  return ajv.compile(deferred(enforceable(schema)));
}

/**
 * A hand-written schema has its defaults applied, and its patterns are guards that no slow value may slip past. A document's leaves both to the API.
 * A value must not change between two checks.
 */
export function compileValidator(
  schema: JsonSchema,
  definitions: Definitions,
  handWritten: boolean,
): Validator {
  const shared = reachableDefinitions([schema], definitions);
  const clock = new PatternClock();
  const regExp = Object.assign(
    (pattern: string) => clock.watch(compilePattern(pattern) ?? /(?:)/),
    { code: 'compilePattern' },
  );
  const ajv = new Ajv2020({
    strict: false,
    meta: false,
    validateSchema: false,
    logger: false,
    verbose: true,
    ownProperties: true,
    inlineRefs: false,
    multipleOfPrecision: 6,
    useDefaults: handWritten,
    formats: FORMATS,
    code: { regExp, optimize: false },
  });
  const error = { message: 'must not hold the same item twice' };
  ajv.removeKeyword('uniqueItems').addKeyword({
    keyword: 'uniqueItems',
    type: 'array',
    errors: false,
    error,
    validate: hasUniqueItems,
  });
  // These keywords look through a $ref, which only ajv's own can show them.
  const validate = [schema, ...Object.values(shared)].some(hasUnevaluated)
    ? ajv.compile({
        ...enforceable(schema),
        $defs: Object.fromEntries(
          Object.entries(shared).map(([name, each]) => [name, enforceable(each)]),
        ),
      })
    : compileOnDemand(ajv, schema, shared);
  const faultIn: Validator = (value) =>
    validate(value)
      ? undefined
      : [...new Set(validate.errors?.map(explain))].slice(-MAX_FAULTS).join(' ');
  return (value) => clock.run(() => faultIn(value), handWritten ? TOO_SLOW : undefined);
}
