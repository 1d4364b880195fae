// Finds the list in a reply, and the fields around it. It reads a reply's data and its schema alike.
import { CURSOR, MORE, NEXT_PAGE, simplifyName, TOTAL, WRAPPER } from './names.js';

/** How to look into data, or into a schema. */
export interface Reader<Node> {
  entries(node: Node): [key: string, child: Node][];
  isList(node: Node): boolean;
  /** False for a list of text or numbers. */
  mayHoldRecords(list: Node): boolean;
}

export interface Field<Node = unknown> {
  keys: string[];
  /** Its own key, simplified. */
  name: string;
  node: Node;
  /** It belongs to one thing, as an order's lines do. */
  isInRecord: boolean;
}

export const MAX_DEPTH = 4;
const MAX_ENVELOPE_FIELDS = 6;
export const ABOUT_THE_PAGE =
  /total|count|pag|next|prev|cursor|offset|limit|more|link|meta|size|first|last|sort|number|empty/;
const USUAL_LIST =
  /^(?:data|dados|datos|content|rows|hits)$|(?:items|results?|entries|records|values?|list|elements)$/;
const ASIDE = /^(?:links?|included|order|sort|facets)$|^(?:error|warning|meta)|metadata$/;

const leadsOn = (name: string): boolean =>
  name === 'totalcount' || [NEXT_PAGE, MORE, CURSOR].some((pattern) => pattern.test(name));

/** It does not go into a record's own objects. */
export function listFields<Node>(
  node: Node,
  reader: Reader<Node>,
  parent?: Field<Node>,
): Field<Node>[] {
  const entries = reader.entries(node);
  const names = entries.map(([key]) => simplifyName(key));
  const own = names.filter((name) => !ABOUT_THE_PAGE.test(name));
  const isRecord =
    own.some((name) => /^(?:uu|gu)?id$/.test(name)) || own.length > MAX_ENVELOPE_FIELDS;
  const isInRecord = Boolean(parent?.isInRecord) || (isRecord && !names.some(leadsOn));
  return entries.flatMap(([key, child], index) => {
    const keys = [...(parent?.keys ?? []), key];
    const field = { keys, name: names[index] ?? '', node: child, isInRecord };
    const isOpened = keys.length < MAX_DEPTH && (!isInRecord || WRAPPER.test(field.name));
    return isOpened ? [field, ...listFields(child, reader, field)] : field;
  });
}

/** The list that the reply is for, if there is no doubt which it is. `path` is the endpoint's. */
export function findList<Node>(
  fields: Field<Node>[],
  reader: Reader<Node>,
  path = '',
): Field<Node> | undefined {
  const segments = path.split(/[/.]/).map(simplifyName);
  const score = ({ name, node, keys }: Field<Node>): number =>
    (USUAL_LIST.test(name) ? 4 : 0) +
    (segments.includes(name) ? 3 : 0) +
    (reader.mayHoldRecords(node) ? 2 : 0) -
    3 * keys.length;
  const [best, second] = fields
    .filter(({ node, isInRecord }) => !isInRecord && reader.isList(node))
    .filter(({ keys }) =>
      keys.map(simplifyName).every((name) => segments.includes(name) || !ASIDE.test(name)),
    )
    .sort((one, other) => score(other) - score(one));
  return best && second && score(best) === score(second) ? undefined : best;
}

/** The fields that may speak of the list at `keys`: those around it, and those in wrappers. */
export function listAround<Node>(
  fields: Field<Node>[],
  reader: Reader<Node>,
  keys: string[] = [],
): Field<Node>[] {
  // Whatever its name, an object with a cursor and a total, and no list of its own, speaks of this one.
  const findHolders = (fits: (field: Field<Node>) => boolean): Set<string | undefined> =>
    new Set(fields.filter(fits).map((field) => field.keys.at(-2)));
  const leading = findHolders(({ name, isInRecord }) => !isInRecord && CURSOR.test(name));
  const counting = findHolders(({ name }) => TOTAL.test(name) || MORE.test(name));
  const listing = findHolders(({ node }) => reader.isList(node));
  const isWrapper = (key: string): boolean =>
    WRAPPER.test(simplifyName(key)) || (leading.has(key) && counting.has(key) && !listing.has(key));
  return fields.filter((field) => {
    const branch = field.keys.slice(0, -1).find((key, index) => key !== keys[index]);
    return branch === undefined || isWrapper(branch);
  });
}

/** Also true of `href` in `links.next.href`, and of `after` in `paging.next.after`. */
export const namesNextPage = ({ name, keys }: Field<unknown>): boolean =>
  NEXT_PAGE.test(name) ||
  (NEXT_PAGE.test(simplifyName(keys.at(-2) ?? '')) &&
    /href|ur[il]|link|after|cursor|token|offset/.test(name));
