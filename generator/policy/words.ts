// An entry's conditions in words, for the model, for a person and for the matrix.
import type { Conditions, JsonSchema, PolicyEntry } from '../../runtime/core/declarations.js';
import { isRecord, stringifyJson } from '../../runtime/core/json.js';
import { printCount } from '../../runtime/core/text.js';

/** Each is followed by the keyword's value. */
const PHRASES = new Map([
  ['const', 'is'],
  ['type', 'is of type'],
  ['minimum', 'is at least'],
  ['maximum', 'is at most'],
  ['exclusiveMinimum', 'is above'],
  ['exclusiveMaximum', 'is below'],
  ['multipleOf', 'is a multiple of'],
  ['pattern', 'matches the pattern'],
  ['format', 'has the format'],
  ['minLength', 'has a length of at least'],
  ['maxLength', 'has a length of at most'],
  ['minItems', 'has an item count of at least'],
  ['maxItems', 'has an item count of at most'],
]);

/** A keyword with no plain reading stays JSON, so that no part of a condition is lost. */
function describeKeyword([keyword, value]: [string, unknown]): string {
  const phrase = PHRASES.get(keyword);
  if (phrase) return `${phrase} ${stringifyJson(value)}`;
  if (Array.isArray(value)) {
    if (keyword === 'enum')
      return `is one of ${value.map((each) => stringifyJson(each)).join(', ')}`;
    if (keyword === 'allOf') return value.map(describeSchema).join(' and ');
    if (keyword === 'anyOf') return `(${value.map(describeSchema).join(', or ')})`;
  } else if (isRecord(value)) {
    const inner = describeSchema(value);
    const isSimple = Object.keys(value).length === 1 && ('const' in value || 'enum' in value);
    if (keyword === 'not')
      return isSimple ? `is not${inner.slice(2)}` : `is no value that (${inner})`;
    if (keyword === 'items') return `has only items of which each (${inner})`;
    if (keyword === 'contains') return `has an item that (${inner})`;
  }
  return `fits ${stringifyJson({ [keyword]: value })}`;
}

function describeSchema(schema: JsonSchema): string {
  if (!isRecord(schema)) return `fits ${stringifyJson(schema)}`;
  return Object.entries(schema).map(describeKeyword).join(' and ') || 'is given';
}

/** Such as `amount is at most 5000 and currency is "eur"`. */
export const describeConditions = (conditions: Conditions): string =>
  Object.entries(conditions)
    .map(([path, schema]) => `${path} ${describeSchema(schema)}`)
    .join(', and ');

/** Such as "when amount is at most 50, up to 20 calls each day". Empty if the entry has no terms. */
export function describeTerms({ when, unless, limit }: Partial<PolicyEntry>): string {
  const terms = [
    when && `when ${describeConditions(when)}`,
    unless && `unless ${describeConditions(unless)}`,
    limit && `up to ${printCount(limit.calls, 'call')} each ${limit.per}`,
  ];
  return terms.filter(Boolean).join(', ');
}
