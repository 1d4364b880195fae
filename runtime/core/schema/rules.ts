// The keywords that judge one value by itself, with no further schema.
import { fullFormats } from 'ajv-formats/dist/formats.js';
import type { JsonSchema } from '../declarations.js';
import { canonicalJson, getJsonType, isEqualJson, isRecord } from '../json.js';
import { compareNumbers, isInteger, isMultipleOf, isNumeric, type Numeric } from '../numbers.js';
import { compilePattern } from './patterns.js';

type Bounds = Record<string, number | undefined> & Pick<JsonSchema, 'format'>;

/** No value of a checked format is longer, and their expressions overflow on megabytes. */
const MAX_FORMATTED_LENGTH = 320;

/** The library's own refuses a host with no dot, such as `localhost`, and any letter outside ASCII. */
const email =
  /^(?:"[^"]*"|[^\s@"(),:;<>]+)@(?:\[[^\]]+\]|[\w\xaa-\uffff-]+(?:\.[\w\xaa-\uffff-]+)*)$/;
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

export const isAmong = (value: unknown, choices: unknown[]): boolean =>
  choices.includes(value) || choices.some((choice) => isEqualJson(value, choice));

/** A bound past 2^53 was rounded when its document was read, so it is compared as a double. */
const compareToBound = (value: Numeric, bound: number): number =>
  compareNumbers(Math.abs(bound) >= 2 ** 53 ? Number(value) : value, bound);

function checkNumber(value: Numeric, bounds: Bounds): string | false {
  const { minimum, maximum, exclusiveMinimum: above, exclusiveMaximum: below, multipleOf } = bounds;
  if (minimum !== undefined && compareToBound(value, minimum) < 0) return `must be >= ${minimum}`;
  if (maximum !== undefined && compareToBound(value, maximum) > 0) return `must be <= ${maximum}`;
  if (above !== undefined && compareNumbers(value, above) <= 0) return `must be > ${above}`;
  if (below !== undefined && compareNumbers(value, below) >= 0) return `must be < ${below}`;
  if (multipleOf && !isMultipleOf(value, multipleOf)) return `must be a multiple of ${multipleOf}`;
  const isInt32 = isInteger(value) && Number(value) >= -(2 ** 31) && Number(value) < 2 ** 31;
  return bounds.format === 'int32' && !isInt32 && 'must match format "int32"';
}

function checkSize(size: number, unit: string, min = 0, max = Infinity): string | false {
  if (size < min) return `must not have fewer than ${min} ${unit}`;
  return size > max && `must not have more than ${max} ${unit}`;
}

function checkText(text: string, { minLength, maxLength, format: name }: Bounds): string | false {
  const format = TEXT_FORMATS.get(name ?? '');
  const fits =
    !format ||
    (text.length <= MAX_FORMATTED_LENGTH &&
      (format instanceof RegExp ? format.test(text) : format.validate(text)));
  if (!fits) return `must match format "${name}"`;
  if ((minLength ?? maxLength) === undefined) return false;
  const codePoints = text.replace(/[\ud800-\udbff][\udc00-\udfff]/g, '_').length;
  return checkSize(codePoints, 'characters', minLength, maxLength);
}

/** What `value` must be, if it breaks one of the schema's rules. */
export function findBrokenRule(value: unknown, schema: JsonSchema): string | false {
  const bounds = schema as Bounds;
  if (typeof value === 'string') return checkText(value, bounds);
  if (isNumeric(value)) return checkNumber(value, bounds);
  const { minProperties: min, maxProperties: max } = bounds;
  if ((min ?? max) !== undefined && isRecord(value))
    return checkSize(Object.keys(value).length, 'properties', min, max);
  if (!Array.isArray(value)) return false;
  if (schema.uniqueItems && new Set(value.map(canonicalJson)).size < value.length)
    return 'must not hold the same item twice';
  return checkSize(value.length, 'items', bounds.minItems, bounds.maxItems);
}
