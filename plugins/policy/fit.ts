// Whether a value fits a condition's schema. Where an API could read the value either way, there
// is no answer.
import {
  faultIn,
  foldText,
  getJsonType,
  isEqualJson,
  isRecord,
  type JsonSchema,
} from '../../runtime/core/index.js';

/** `undefined` is doubt. */
export type Fit = boolean | undefined;

/** The keywords that say nothing about a value of another type. */
const KEYWORDS_BY_TYPE = {
  number: ['minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum', 'multipleOf'],
  string: ['minLength', 'maxLength', 'pattern', 'format'],
  array: ['items', 'contains', 'minItems', 'maxItems', 'uniqueItems'],
  object: ['properties', 'required', 'additionalProperties', 'minProperties', 'maxProperties'],
};
/** A pattern's time can grow faster than its text. */
const MAX_MATCHED_LENGTH = 10_000;

/** Many APIs read `007` as `7`, and `/a//b/` as `a/b`. */
const foldValue = (text: string): string =>
  foldText(text)
    .replace(/^\+?0*(?=\d+$)/, '')
    .split('/')
    .filter(Boolean)
    .join('/');

export const fitsAll = (fits: Fit[]): Fit =>
  fits.includes(false) ? false : fits.includes(undefined) ? undefined : true;
const negate = (fit: Fit): Fit => (fit === undefined ? undefined : !fit);
const fitsAny = (fits: Fit[]): Fit => negate(fitsAll(fits.map(negate)));
/** The answer that all readings share, if there is one. */
export const agreeOn = (fits: Fit[]): Fit => (new Set(fits).size === 1 ? fits[0] : undefined);

function hasOtherType(value: unknown, schema: JsonSchema): boolean {
  const type = getJsonType(value);
  const named = [schema.type ?? []].flat().map((each) => (each === 'integer' ? 'number' : each));
  const implied = Object.entries(KEYWORDS_BY_TYPE)
    .filter(([, keywords]) => keywords.some((keyword) => keyword in schema))
    .map(([each]) => each);
  return [named, implied].some((types) => types.length > 0 && !types.includes(type));
}

function fitsChoices(value: unknown, choices: unknown[]): Fit {
  if (choices.some((choice) => isEqualJson(choice, value))) return true;
  const alike = choices.filter((choice) => getJsonType(choice) === getJsonType(value));
  const spell = (each: unknown): string =>
    foldValue(
      typeof each === 'object'
        ? JSON.stringify(each, (_, part) => (typeof part === 'bigint' ? `${part}` : part))
        : `${each}`,
    );
  return alike.length > 0 && !choices.map(spell).includes(spell(value)) ? false : undefined;
}

function fitsPattern(text: string, pattern: string): Fit {
  if (text.length > MAX_MATCHED_LENGTH) return undefined;
  const matches = new RegExp(pattern, 'u').test(text);
  const lenient = new RegExp(pattern, 'iu');
  return agreeOn([
    matches,
    matches || lenient.test(foldText(text)) || lenient.test(foldValue(text)),
  ]);
}

/** A key in another letter case may reach the same field. */
export const hasLookalike = (record: object, key: string): boolean =>
  Object.keys(record).some((each) => each !== key && foldText(each) === foldText(key));

export function fitsSchema(value: unknown, schema: JsonSchema): Fit {
  if (value === undefined || value === null || hasOtherType(value, schema)) return undefined;
  const { enum: choices, const: only, pattern, not, allOf, anyOf, ...rest } = schema;
  const { items, contains, properties = {}, ...plain } = rest;
  const names = Object.keys(properties);
  const open = Object.fromEntries(names.map((name) => [name, {}]));
  const fits: Fit[] = [
    faultIn(value, { ...plain, properties: open }, () => undefined) === undefined,
  ];
  if (choices) fits.push(fitsChoices(value, choices));
  if (only !== undefined) fits.push(fitsChoices(value, [only]));
  if (pattern) fits.push(fitsPattern(value as string, pattern as string));
  if (not) fits.push(negate(fitsSchema(value, not as JsonSchema)));
  if (allOf) fits.push(...allOf.map((part) => fitsSchema(value, part)));
  if (anyOf) fits.push(fitsAny(anyOf.map((part) => fitsSchema(value, part))));
  if (Array.isArray(value)) {
    if (items) fits.push(fitsAll(value.map((item) => fitsSchema(item, items))));
    if (contains) fits.push(fitsAny(value.map((item) => fitsSchema(item, contains as JsonSchema))));
  }
  if (isRecord(value))
    for (const [name, part] of Object.entries(properties))
      fits.push(hasLookalike(value, name) ? undefined : fitsSchema(value[name], part));
  return fitsAll(fits);
}
