// The keywords that judge one value by itself, with no further schema.
import { fullFormats } from 'ajv-formats/dist/formats.js';
import type { JsonSchema } from '../declarations.js';
import { canonicalJson, getJsonType, isEqualJson, type JsonType } from '../json.js';
import { compareNumbers, isInteger, isMultipleOf, type Numeric } from '../numbers.js';
import { compilePattern } from './patterns.js';

/** Gives what the value must be, if it breaks the rule. */
type Rule<Value> = (value: Value, bound: never) => string | false;

const MAX_CHOICES = 30;
/** No value of a checked format is longer, and their expressions overflow on megabytes. */
const MAX_FORMATTED_LENGTH = 320;

/** The library's own refuses a host with no dot, such as `localhost`, and any letter outside ASCII. */
const email =
  /^(?:"[^"]*"|[^\s@"(),:;<>]+)@(?:\[[^\]]+\]|[\p{L}\p{M}\d_-]+(?:\.[\p{L}\p{M}\d_-]+)*)$/u;
const { date, uuid, ipv4, ipv6, 'iso-date-time': dateTime } = fullFormats;
/** Other formats mean different things to different APIs, so they never block a call. */
const TEXT_FORMATS = new Map(
  Object.entries({ date, uuid, email, ipv4, ipv6, 'date-time': dateTime }) as [
    string,
    RegExp | { validate(text: string): boolean },
  ][],
);

/** Whether a `pattern` or a `format` with this value is checked. */
export const isEnforced = (keyword: 'pattern' | 'format', value: string): boolean =>
  keyword === 'pattern'
    ? compilePattern(value) !== undefined
    : value === 'int32' || TEXT_FORMATS.has(value);

export function hasType(value: unknown, type: string | string[]): boolean {
  if (typeof type !== 'string') return type.some((each) => hasType(value, each));
  const actual = getJsonType(value);
  return type === 'integer' ? actual === 'number' && isInteger(value as Numeric) : type === actual;
}

export function describeChoices(choices: unknown[]): string {
  const shown = choices.slice(0, MAX_CHOICES).map((choice) => JSON.stringify(choice));
  if (choices.length === 0) return 'is not allowed';
  if (choices.length === 1) return `must be ${shown[0]}`;
  return `must be one of ${shown.join(', ')}${choices.length > MAX_CHOICES ? ', …' : ''}`;
}

export const isAmong = (value: unknown, choices: unknown[]): boolean =>
  choices.includes(value) || choices.some((choice) => isEqualJson(value, choice));

function countCodePoints(text: string): number {
  let count = text.length;
  for (const _ of text.matchAll(/[\ud800-\udbff][\udc00-\udfff]/g)) count--;
  return count;
}

/** A bound past 2^53 was rounded when its document was read, so it is compared as a double. */
const compareToBound = (value: Numeric, bound: number): number =>
  compareNumbers(Math.abs(bound) >= 2 ** 53 ? Number(value) : value, bound);

const RULES: { [Type in JsonType]?: Record<string, Rule<never>> } = {
  number: {
    minimum: (value: Numeric, min: number) => compareToBound(value, min) < 0 && `must be >= ${min}`,
    maximum: (value: Numeric, max: number) => compareToBound(value, max) > 0 && `must be <= ${max}`,
    exclusiveMinimum: (value: Numeric, min: number) =>
      compareNumbers(value, min) <= 0 && `must be > ${min}`,
    exclusiveMaximum: (value: Numeric, max: number) =>
      compareNumbers(value, max) >= 0 && `must be < ${max}`,
    multipleOf: (value: Numeric, step: number) =>
      !isMultipleOf(value, step) && `must be a multiple of ${step}`,
    format: (value: Numeric, format: string) =>
      format === 'int32' &&
      !(isInteger(value) && Number(value) >= -(2 ** 31) && Number(value) < 2 ** 31) &&
      'must match format "int32"',
  },
  string: {
    minLength: (text: string, min: number) =>
      text.length < 2 * min &&
      countCodePoints(text) < min &&
      `must not have fewer than ${min} characters`,
    maxLength: (text: string, max: number) =>
      text.length > max &&
      countCodePoints(text) > max &&
      `must not have more than ${max} characters`,
    format: (text: string, name: string) => {
      const format = TEXT_FORMATS.get(name);
      if (!format) return false;
      const fits =
        text.length <= MAX_FORMATTED_LENGTH &&
        (format instanceof RegExp ? format.test(text) : format.validate(text));
      return !fits && `must match format "${name}"`;
    },
  },
  array: {
    minItems: (items: unknown[], min: number) =>
      items.length < min && `must not have fewer than ${min} items`,
    maxItems: (items: unknown[], max: number) =>
      items.length > max && `must not have more than ${max} items`,
    uniqueItems: (items: unknown[], wanted: boolean) =>
      wanted &&
      new Set(items.map(canonicalJson)).size < items.length &&
      'must not hold the same item twice',
  },
  object: {
    minProperties: (record: object, min: number) =>
      Object.keys(record).length < min && `must not have fewer than ${min} properties`,
    maxProperties: (record: object, max: number) =>
      Object.keys(record).length > max && `must not have more than ${max} properties`,
  },
};

/** What `value` must be, for each rule of `schema` that it breaks. */
export function brokenRules(value: unknown, schema: JsonSchema): string[] {
  const rules = RULES[getJsonType(value)];
  const broken: string[] = [];
  for (const keyword in rules) {
    const bound = schema[keyword];
    const demand = bound !== undefined && rules[keyword]?.(value as never, bound as never);
    if (demand) broken.push(demand);
  }
  return broken;
}
