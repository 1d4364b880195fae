// A request's path and query.

import { CapsmithError } from '../../core/error.js';
import { isRecord } from '../../core/json.js';
import { essenceOf, FORM_TYPE } from '../media-type.js';
import { type Field, guardName, namesClash, refuse } from './field.js';
import { formPairsOf, spread } from './form.js';
import { percentDecode } from './percent.js';
import {
  contentOf,
  encodeOnly,
  encoderOf,
  expand,
  isWritten,
  joinPair,
  type Pair,
  pairsOf,
  percentEncode,
} from './styles.js';

/** Literals at even indexes, already encoded, and the names of placeholders at odd ones. */
type Pieces = string[];

export interface Template {
  segments: Pieces[];
  /** The pairs that the template or the base URL spells out. */
  query: Pieces[];
}

const encodeLiteral = encodeOnly(/[^\w.~:/?@!$&'()*+,;=%-]/);
/** Servlet containers drop what follows a semicolon before they resolve the dots. */
export const DOT_SEGMENT = /^(?:\.|%2e){1,2}(?:;|$)/i;

const piecesOf = (text: string): Pieces =>
  text.split(/\{([^{}]+)\}/).map((piece, index) => (index % 2 ? piece : encodeLiteral(piece)));
const nameOfPair = (pair: string): string =>
  percentDecode((pair.split('=', 1)[0] ?? '').replaceAll('+', ' '));

/** A fragment only tells two operations apart, and `{?a,b}` repeats what the query parameters say. */
export function parseTemplate(template: string, baseQuery = ''): Template {
  const [, path = '', query = ''] =
    /^\/?([^?#]*)\??([^#]*)/.exec(template.replace(/\{[?&][^{}]*\}/g, '')) ?? [];
  const pairs = `${baseQuery}&${query}`.split('&').filter(Boolean);
  return {
    segments: template === '' ? [] : path.split('/').map(piecesOf),
    query: pairs.map(piecesOf),
  };
}

const pathField = (fields: Field[], name: string): Field | undefined =>
  fields.find((field) => field.in === 'path' && field.name === name);

function fillSegment(pieces: Pieces, fields: Field[]): string {
  let field: Field | undefined;
  const filled = pieces.map((piece, index) => {
    if (index % 2 === 0) return piece;
    field = pathField(fields, piece);
    if (!field)
      throw new CapsmithError(
        'invalid_arguments',
        `The path needs a value for {${piece}}. Nothing was sent.`,
      );
    const text = expand(field, encoderOf(field));
    if (!text || (typeof field.value === 'string' && /^\.{0,2}$/.test(field.value)))
      refuseSegment(field);
    return text;
  });
  const segment = filled.join('');
  if (field && DOT_SEGMENT.test(segment)) refuseSegment(field);
  return segment;
}

function refuseSegment(field: Field): never {
  refuse(
    field,
    'would make a part of the path empty, "." or "..", which addresses something else. Give another value.',
  );
}

function buildPath({ segments }: Template, fields: Field[]): string {
  let path = '';
  for (const pieces of segments)
    path += `/${pieces.length === 1 ? pieces[0] : fillSegment(pieces, fields)}`;
  return path;
}

/** A pair whose placeholder is no path parameter, as in `?q={q}`, is left to the query parameter of that name. */
function literalPairs({ query }: Template, fields: Field[]): string[] {
  return query.flatMap((pieces) => {
    const filled = pieces.map((piece, index) => {
      const field = index % 2 ? pathField(fields, piece) : undefined;
      return index % 2 ? field && expand(field, percentEncode) : piece;
    });
    return filled.includes(undefined) ? [] : filled.join('');
  });
}

function queryPairsOf(field: Field): Pair[] {
  if (field.in === 'query') return pairsOf(field, encoderOf(field));
  return isWritten(field, field.value) ? spread(field).flatMap(formPairsOf) : [];
}

/** A `querystring` parameter that is no form is the whole query, with no name. */
function wholeQuery(field: Field): string[] | undefined {
  const isForm = essenceOf(field.contentType ?? FORM_TYPE) === FORM_TYPE;
  if (field.in !== 'querystring' || (isForm && isRecord(field.value))) return undefined;
  return isForm ? encodeLiteral(String(field.value)).split('&') : [percentEncode(contentOf(field))];
}

/** `given` holds encoded pairs, which give way to pinned fields. `keyNames` are the API's query credentials, set or not. */
export function buildQuery(given: string[], fields: Field[], keyNames: string[]): string {
  const own = fields.filter((field) => field.in === 'query' || field.in === 'querystring');
  const written = own.map((field) => ({
    field,
    pairs: wholeQuery(field) ?? queryPairsOf(field).map(joinPair),
  }));
  const pinnedNames = written.flatMap(({ field, pairs }) =>
    field.pinned ? pairs.map(nameOfPair) : [],
  );
  const kept = given.filter(
    (pair) => !pinnedNames.some((name) => namesClash(name, nameOfPair(pair))),
  );
  const reserved = pinnedNames.concat(kept.map(nameOfPair));
  let query = kept.join('&');
  for (const { field, pairs } of written) {
    const guarded = reserved.concat(keyNames.filter((name) => name !== field.name));
    for (const pair of pairs) {
      // Documents often declare a parameter that their path already spells out.
      if (kept.includes(pair)) continue;
      if (guarded.length > 0) guardName(field, nameOfPair(pair), guarded);
      query += query ? `&${pair}` : pair;
    }
  }
  return query;
}

export function buildTarget(
  template: Template,
  fields: Field[],
  keyNames: string[],
): { path: string; query: string } {
  return {
    path: buildPath(template, fields),
    query: buildQuery(literalPairs(template, fields), fields, keyNames),
  };
}
