// The fields of a reply's schema, as JMESPath expressions.
import type { JsonSchema } from '../../runtime/core/declarations.js';
import { flatten } from '../../runtime/core/schema/flatten.js';
import {
  branchesOf,
  type Definitions,
  referencedName,
  typesOf,
} from '../../runtime/core/schema/walk.js';
import { perObject } from '../memo.js';
import { wordSet, wordsOf } from '../naming/words.js';

export interface Field {
  expression: string;
  /** The words of its whole path, joined by spaces. */
  words: string;
  depth: number;
  types: Set<string>;
  schema: JsonSchema;
}

const DEEPEST = 3;
const MAX_ENVELOPE_FIELDS = 6;
const ABOUT_THE_PAGE =
  /total|count|pag(?:e|ing|ination)|next|prev|cursor|offset|limit|more|link|meta|size|first|last|sort|number|empty/;
const USUAL_LISTS = wordSet(
  'data items results entries records value values content rows list elements hits',
);
const ASIDES = /^(?:errors|warnings|links|included|order|sort|facets)$|^meta|metadata$/;
/** Envelopes nest only in these, so the fields of an ordinary record are never walked. */
const WRAPPERS =
  /\b(?:meta|metadata|paging|pagination|pages?|info|links|next|cursors?|data|result|response|embedded)$/;

const quoted = (name: string): string =>
  /^[A-Za-z_]\w*$/.test(name) ? name : JSON.stringify(name);

function readFields(schema: JsonSchema, definitions: Definitions, parent?: Field): Field[] {
  const properties = new Map(
    branchesOf(schema, definitions).flatMap((branch) => Object.entries(branch.properties ?? {})),
  );
  return [...properties].flatMap(([name, child]) => {
    const field: Field = {
      expression: parent ? `${parent.expression}.${quoted(name)}` : quoted(name),
      words: [...(parent ? [parent.words] : []), ...wordsOf(name)].join(' '),
      depth: (parent?.depth ?? 0) + 1,
      types: typesOf(child, definitions),
      schema: child,
    };
    return field.depth < DEEPEST && WRAPPERS.test(field.words)
      ? [field, ...readFields(child, definitions, field)]
      : field;
  });
}

const known = perObject<Field[]>();

/** Many replies are only a `$ref`, and to the same few definitions. */
export function fieldsOf(schema: JsonSchema, definitions: Definitions): Field[] {
  const { $ref, properties, allOf, anyOf, oneOf } = schema;
  const named =
    $ref && !(properties ?? allOf ?? anyOf ?? oneOf) && definitions(referencedName($ref));
  return named
    ? known(named, () => readFields(named, definitions))
    : readFields(schema, definitions);
}

/**
 * Whether a list is only a field of one thing, such as an order's lines, and not the reply's point.
 */
function isInRecord(list: Field, fields: Field[]): boolean {
  const holderOf = ({ expression }: Field): string => expression.replace(/(?:\w+|"[^"]*")$/, '');
  const siblings = fields.filter((field) => field !== list && holderOf(field) === holderOf(list));
  const own = siblings.filter(({ words }) => !ABOUT_THE_PAGE.test(words));
  const namesNext = siblings.some(({ words }) => /\b(?:next|has more|total count)\b/.test(words));
  const hasId = own.some(({ expression }) => /(?:^|\.)(?:id|uuid|guid)$/i.test(expression));
  return !namesNext && (hasId || own.length > MAX_ENVELOPE_FIELDS);
}

/** The list in an envelope, if there is no doubt which it is. */
export function listAmong(fields: Field[], definitions: Definitions): Field | undefined {
  const lists = fields.filter(({ types, words }) => types.has('array') && !ASIDES.test(words));
  const outermost = lists.filter(
    ({ depth }) => depth === Math.min(...lists.map((list) => list.depth)),
  );
  const ofRecords = outermost.filter(({ schema }) =>
    typesOf(flatten(schema, definitions).items ?? {}, definitions).has('object'),
  );
  const list =
    outermost.find(({ words }) => USUAL_LISTS.has(words)) ??
    [outermost, ofRecords].find((found) => found.length === 1)?.[0];
  return list && !isInRecord(list, fields) ? list : undefined;
}
