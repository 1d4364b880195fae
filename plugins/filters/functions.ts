// The functions of JMESPath, over numbers of any length and text counted in code points.
import {
  addNumbers,
  compareNumbers,
  createRecord,
  exactNumber,
  getJsonType,
  isEqualJson,
  isJsonNumber,
  type JsonRecord,
  listEntries,
  listKeys,
  listValues,
  type Numeric,
  stringifyJson,
} from '../../runtime/core/index.js';

type Expression = (item: unknown) => unknown;

interface Definition {
  /** What each argument may be. `number[]` is a list of numbers, and `function` is `&key`. */
  takes: string[];
  /** Whether the last argument may be given more than once. */
  repeats?: boolean;
  run(...values: never[]): unknown;
}

/** By code point. JavaScript's own order puts emoji before full-width letters. */
function compareText(one: string, other: string): number {
  if (one === other) return 0;
  let index = 0;
  while (one.charCodeAt(index) === other.charCodeAt(index)) index++;
  return (one.codePointAt(index) ?? -1) - (other.codePointAt(index) ?? -1);
}

/** Both values are text, or both are numbers. */
export const compare = (one: unknown, other: unknown): number =>
  typeof one === 'string'
    ? compareText(one, other as string)
    : compareNumbers(one as Numeric, other as Numeric);

function isOfType(value: unknown, type: string): boolean {
  if (!type.endsWith('[]')) return type === 'any' || type === getJsonType(value);
  const itemType = type.slice(0, -2);
  return Array.isArray(value) && value.every((item) => getJsonType(item) === itemType);
}

function describe(value: unknown): string {
  if (!Array.isArray(value) || value.length === 0) return getJsonType(value);
  return `an array of ${[...new Set(value.map(getJsonType))].join(' and ')}`;
}

function keyed(items: unknown[], readKey: Expression): { item: unknown; key: unknown }[] {
  const keys = items.map((item) => readKey(item));
  if (!isOfType(keys, 'number[]') && !isOfType(keys, 'string[]'))
    throw new Error(
      `the keys to order by must be all numbers or all strings, and are ${describe(keys)}. Leave out the others first, as in [?key != \`null\`]`,
    );
  return items.map((item, index) => ({ item, key: keys[index] }));
}

const extreme =
  (sign: 1 | -1) =>
  (items: unknown[], readKey: Expression = (item) => item): unknown =>
    items.length === 0
      ? null
      : keyed(items, readKey).reduce((best, each) =>
          sign * compare(each.key, best.key) > 0 ? each : best,
        ).item;

const sum = (numbers: Numeric[]): Numeric => numbers.reduce(addNumbers, 0);

function average(numbers: Numeric[]): number | null {
  if (numbers.length === 0) return null;
  const mean = Number(sum(numbers)) / numbers.length;
  if (Math.abs(mean) > Number.MAX_SAFE_INTEGER)
    throw new Error('an average past 2^53 would lose digits');
  return mean;
}

const rounding =
  (direction: 1 | -1) =>
  (value: Numeric): Numeric => {
    if (typeof value === 'number') return direction > 0 ? Math.ceil(value) : Math.floor(value);
    // Adding zero writes the number out with no exponent.
    const whole = exactNumber(String(addNumbers(value, 0)).replace(/\.\d+$/, ''));
    return compareNumbers(value, whole) === direction ? addNumbers(whole, direction) : whole;
  };

function toNumber(value: unknown): unknown {
  if (typeof value !== 'string') return getJsonType(value) === 'number' ? value : null;
  const text = value.trim().replace(/^(?:\+|(-))?0*(?=\d)/, '$1');
  return isJsonNumber(text) ? exactNumber(text) : null;
}

const measure = (value: string | object): number =>
  (typeof value === 'string' || Array.isArray(value) ? [...value] : Object.keys(value)).length;

const define = (signature: string, run: Definition['run']): Definition => ({
  takes: signature.replace('...', '').split(', '),
  repeats: signature.endsWith('...'),
  run,
});

export const FUNCTIONS = new Map<string, Definition>(
  Object.entries({
    abs: define('number', (value: Numeric) =>
      typeof value === 'number' ? Math.abs(value) : exactNumber(String(value).replace(/^-/, '')),
    ),
    avg: define('number[]', average),
    ceil: define('number', rounding(1)),
    contains: define('array or string, any', (subject: string | unknown[], part: unknown) =>
      typeof subject === 'string'
        ? typeof part === 'string' && subject.includes(part)
        : subject.some((item) => isEqualJson(item, part)),
    ),
    ends_with: define('string, string', (text: string, end: string) => text.endsWith(end)),
    floor: define('number', rounding(-1)),
    join: define('string, string[]', (glue: string, texts: string[]) => texts.join(glue)),
    keys: define('object', listKeys),
    length: define('string or array or object', measure),
    map: define('function, array', (change: Expression, items: unknown[]) => items.map(change)),
    max: define('number[] or string[]', extreme(1)),
    max_by: define('array, function', extreme(1)),
    merge: define('object...', (...records: JsonRecord[]) =>
      createRecord(records.flatMap(listEntries)),
    ),
    min: define('number[] or string[]', extreme(-1)),
    min_by: define('array, function', extreme(-1)),
    not_null: define(
      'any...',
      (...values: unknown[]) => values.find((value) => value !== null) ?? null,
    ),
    reverse: define('string or array', (value: string | unknown[]) =>
      typeof value === 'string' ? [...value].reverse().join('') : value.toReversed(),
    ),
    sort: define('number[] or string[]', (items: unknown[]) => items.toSorted(compare)),
    sort_by: define('array, function', (items: unknown[], readKey: Expression) =>
      keyed(items, readKey)
        .sort((one, other) => compare(one.key, other.key))
        .map(({ item }) => item),
    ),
    starts_with: define('string, string', (text: string, start: string) => text.startsWith(start)),
    sum: define('number[]', sum),
    to_array: define('any', (value: unknown) => (Array.isArray(value) ? value : [value])),
    to_number: define('any', toNumber),
    to_string: define('any', (value: unknown) =>
      typeof value === 'string' ? value : stringifyJson(value),
    ),
    type: define('any', getJsonType),
    values: define('object', listValues),
  }),
);

/** The name and the number of arguments were checked when the expression was compiled. */
export function callFunction(name: string, values: unknown[]): unknown {
  const { takes, run } = FUNCTIONS.get(name) as Definition;
  for (const [index, value] of values.entries()) {
    const wanted = takes[index] ?? takes.at(-1) ?? '';
    if (!wanted.split(' or ').some((type) => isOfType(value, type)))
      throw new Error(
        `argument ${index + 1} of ${name}() must be ${wanted}, not ${describe(value)}`,
      );
  }
  return run(...(values as never[]));
}
