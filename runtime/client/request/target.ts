// A request's path and query.

import { CapsmithError } from '../../core/error.js';
import { isRecord } from '../../core/json.js';
import { essenceOf, FORM_TYPE } from '../media-type.js';
import { type Field, guardName, namesClash, refuse } from './field.js';
import { formPairsOf, spread } from './form.js';
import { percentDecode } from './percent.js';
import { fitsGlob } from './segments.js';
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
  textOf,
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

/**
 * A fragment only tells two operations apart, and `{?a,b}` repeats what the query parameters say.
 */
export function parseTemplate(template: string, baseQuery = ''): Template {
  const [, path = '', query = ''] =
    /^\/?([^?#]*)\??([^#]*)/.exec(template.replace(/\{[?&][^{}]*\}/g, '')) ?? [];
  if (path.split('/').some((segment) => /[{}]/.test(segment.replace(/\{[^{}]+\}/g, ''))))
    throw new CapsmithError(
      'misconfigured',
      `The path ${template} has a brace that is no part of a {placeholder}. Nothing was sent.`,
    );
  const pairs = `${baseQuery}&${query}`.split('&').filter(Boolean);
  return {
    segments: template === '' ? [] : path.split('/').map(piecesOf),
    query: pairs.map(piecesOf),
  };
}

const pathField = (fields: Field[], name: string): Field | undefined =>
  fields.find((field) => field.in === 'path' && field.name === name);

/** OData writes a key as `Folders('{name}')`, and a quote inside such a key is doubled. */
function isQuoted(pieces: Pieces, index: number): boolean {
  const quotes = (text = ''): number => text.match(/'|%27/g)?.length ?? 0;
  const before = pieces.slice(0, index).filter((_, at) => at % 2 === 0);
  return quotes(before.join('')) % 2 === 1 && quotes(pieces.slice(index + 1).join('')) > 0;
}

const doubleQuotes = (text: string): string => text.replace(/'|%27/g, '$&$&');

/** Where a placeholder stands in the whole path. */
interface Position {
  isFirst: boolean;
  isLast: boolean;
}

/** A value that keeps its slashes. Each of its segments is held to the rules of a single one. */
function spanning(field: Field, glob: string, { isFirst, isLast }: Position): string {
  const { value } = field;
  const text = Array.isArray(value) ? value.map(textOf).join('/') : textOf(value);
  // A resource's id may be a whole path, and an object store's folder ends in a slash.
  const endsInSlash = isLast && text.length > 1 && text.endsWith('/');
  const start = isFirst && text.startsWith('/') ? 1 : 0;
  const segments = text.slice(start, endsInSlash ? -1 : undefined).split('/');
  if (segments[0] === '' && segments.length > 1)
    refuse(field, 'begins with a slash, which the path already has there. Leave it out.');
  const climbs = (segment: string): boolean =>
    percentDecode(segment)
      .normalize('NFKC')
      .split(/[/\\]/)
      .some((part) => DOT_SEGMENT.test(part.trim()));
  if (segments.some((segment) => segment === '' || climbs(segment))) refuseSegment(field);
  if (!field.pinned && !fitsGlob(glob, segments)) refuse(field, `must have the form ${glob}.`);
  return segments.map(encoderOf(field)).join('/') + (endsInSlash ? '/' : '');
}

function fillSegment(pieces: Pieces, fields: Field[], { isFirst, isLast }: Position): string {
  let field: Field | undefined;
  const filled = pieces.map((piece, index) => {
    if (index % 2 === 0) return piece;
    field = pathField(fields, piece);
    if (!field)
      throw new CapsmithError(
        'invalid_arguments',
        `The path needs a value for {${piece}}. Nothing was sent.`,
      );
    const text =
      field.segments && field.value !== null
        ? spanning(field, field.segments, {
            isFirst: isFirst && index === 1 && pieces[0] === '',
            isLast: isLast && index === pieces.length - 2 && pieces.at(-1) === '',
          })
        : expand(field, encoderOf(field));
    if (!text || (typeof field.value === 'string' && /^\.{0,2}$/.test(field.value)))
      refuseSegment(field);
    return pieces[0] && isQuoted(pieces, index) ? doubleQuotes(text) : text;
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
  for (const [index, pieces] of segments.entries()) {
    const position = { isFirst: index === 0, isLast: index === segments.length - 1 };
    path += `/${pieces.length === 1 ? pieces[0] : fillSegment(pieces, fields, position)}`;
  }
  return path;
}

/**
 * A pair whose placeholder is no path parameter, as in `?q={q}`, is left to the query parameter of
 * that name.
 */
function literalPairs({ query }: Template, fields: Field[]): string[] {
  return query.flatMap((pieces) => {
    const filled = pieces.map((piece, index) => {
      if (index % 2 === 0) return piece;
      const field = pathField(fields, piece);
      const text = field && expand(field, percentEncode);
      return text && isQuoted(pieces, index) ? doubleQuotes(text) : text;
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

/**
 * `given` holds encoded pairs, which give way to pinned fields. `keyNames` are the API's query
 * credentials, set or not.
 */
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
