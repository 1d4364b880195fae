// A request's path and query.
import { CapsmithError } from '../../core/error.js';
import { isRecord } from '../../core/json.js';
import { FORM_TYPE, readEssence } from '../media-type.js';
import { type Field, guardName, namesClash, refuse } from './field.js';
import { spread, writeFormPairs } from './form.js';
import { encodeOnly, percentDecode, percentEncode } from './percent.js';
import { fitsGlob } from './segments.js';
import {
  chooseEncoder,
  expand,
  isWritten,
  joinPair,
  type Pair,
  toText,
  writeContent,
  writePairs,
} from './styles.js';

const PLACEHOLDER = /\{([^{}]+)\}/g;
const QUOTE = /'|%27/g;
/** Servlet containers drop what follows a semicolon before they resolve the dots. */
const DOT_SEGMENT = /^(?:\.|%2e){1,2}(?:;|$)/i;
const MAX_DECODINGS = 3;

const encodeLiteral = encodeOnly(/[^\w.~:/?@!$&'()*+,;=%-]/);
const readPairs = (pairs: string[]): Pair[] =>
  pairs
    .filter(Boolean)
    .map((pair) => [percentDecode((pair.split('=', 1)[0] ?? '').replaceAll('+', ' ')), pair]);
const findInPath = (fields: Field[], name?: string): Field | undefined =>
  fields.find((field) => field.in === 'path' && field.name === name);

/** Literals, already encoded, at the even indexes, and the names of placeholders between them. */
type Pieces = string[];

export interface Template {
  segments: Pieces[];
  /** The query's pairs that the template or the base URL spells out. */
  pairs: Pieces[];
}

const toPieces = (text: string): Pieces =>
  text.split(PLACEHOLDER).map((piece, at) => (at % 2 === 0 ? encodeLiteral(piece) : piece));

export function parseTemplate(template: string, baseQuery: string): Template {
  // A fragment only tells two operations apart, and `{?a,b}` repeats what the parameters say.
  const [, path = '', query = ''] =
    /^\/?([^?#]*)\??([^#]*)/.exec(template.replace(/\{[?&][^{}]*\}/g, '')) ?? [];
  const segments = template === '' ? [] : path.split('/');
  if (segments.some((segment) => /[{}]/.test(segment.replace(PLACEHOLDER, ''))))
    throw new CapsmithError(
      'misconfigured',
      `The path ${template} has a brace that is no part of a {placeholder}. Nothing was sent.`,
    );
  const pairs = `${encodeLiteral(baseQuery)}&${query}`.split('&').filter(Boolean);
  return { segments: segments.map(toPieces), pairs: pairs.map(toPieces) };
}

/** OData writes a key as `Folders('{name}')`, and a quote inside such a key is doubled. */
function quote(text: string, pieces: Pieces, at: number): string {
  if (pieces[0] === '') return text;
  const count = (some: Pieces): number => some.join('').match(QUOTE)?.length ?? 0;
  const isQuoted = count(pieces.slice(0, at)) % 2 === 1 && count(pieces.slice(at + 1)) > 0;
  return isQuoted ? text.replace(QUOTE, '$&$&') : text;
}

function refuseSegment(field: Field): never {
  refuse(
    field,
    'would make a part of the path empty, "." or "..", which addresses something else. Give another value.',
  );
}

const hasDotSegment = (decoded: string): boolean =>
  decoded
    .normalize('NFKC')
    .split(/[/\\?#]/)
    .some((part) => DOT_SEGMENT.test(part.trim()));

/**
 * Each proxy on the way may decode the path once more, so it must be harmless however often that
 * happens.
 */
export function findPathFault(path: string): string | undefined {
  if (/^(?:[a-z][a-z0-9+.-]*:[/\\]|\/\/)/i.test(path))
    return 'must be a path under the base URL, such as /users, with no scheme or host.';
  let decoded = path.split(/[?#]/, 1)[0] ?? '';
  for (let round = 0; round <= MAX_DECODINGS; round++) {
    if (/[\\\p{Cc}]/u.test(decoded)) return 'holds a backslash or a control character. Remove it.';
    if (hasDotSegment(decoded)) return 'holds a "." or ".." segment. Write the path in full.';
    const next = percentDecode(decoded);
    if (next === decoded) return undefined;
    decoded = next;
  }
  return `is percent-encoded more than ${MAX_DECODINGS} times over. Encode it once.`;
}

/** A value that keeps its slashes. Each of its segments is held to the rules of a single one. */
function writeSegments(field: Field, glob: string, startsPath: boolean, endsPath: boolean): string {
  const { value } = field;
  const text = Array.isArray(value) ? value.map(toText).join('/') : toText(value);
  // A resource's id may be a whole path, and an object store's folder ends in a slash.
  const endsInSlash = endsPath && text.length > 1 && text.endsWith('/');
  const start = startsPath && text.startsWith('/') ? 1 : 0;
  const segments = text.slice(start, endsInSlash ? -1 : undefined).split('/');
  if (segments[0] === '' && segments.length > 1)
    refuse(field, 'begins with a slash, which the path already has there. Leave it out.');
  if (segments.includes('') || hasDotSegment(percentDecode(text))) refuseSegment(field);
  if (!field.pinned && !fitsGlob(glob, segments)) refuse(field, `must have the form ${glob}.`);
  return segments.map(chooseEncoder(field)).join('/') + (endsInSlash ? '/' : '');
}

function fillSegment(pieces: Pieces, fields: Field[], isFirst: boolean, isLast: boolean): string {
  let segment = pieces[0] ?? '';
  let field: Field | undefined;
  for (let at = 1; at < pieces.length; at += 2) {
    const after = pieces[at + 1];
    field = findInPath(fields, pieces[at]);
    if (!field)
      throw new CapsmithError(
        'invalid_arguments',
        `The path needs a value for {${pieces[at]}}. Nothing was sent.`,
      );
    const { segments: glob, value } = field;
    const endsPath = isLast && at === pieces.length - 2 && !after;
    const text =
      glob && value !== null
        ? writeSegments(field, glob, isFirst && !segment, endsPath)
        : expand(field, chooseEncoder(field));
    if (!text || value === '' || value === '.' || value === '..') refuseSegment(field);
    segment += quote(text, pieces, at) + after;
  }
  if (field && DOT_SEGMENT.test(segment)) refuseSegment(field);
  return segment;
}

export const fillPath = ({ segments }: Template, fields: Field[]): string =>
  segments.reduce(
    (path, pieces, at) =>
      `${path}/${fillSegment(pieces, fields, at === 0, at === segments.length - 1)}`,
    '',
  );

/** A pair whose placeholder is no path parameter, as in `?q={q}`, is left to the query's own. */
export function fillPair(pieces: Pieces, fields: Field[]): string {
  const filled = pieces.map((piece, at) => {
    if (at % 2 === 0) return piece;
    const field = findInPath(fields, piece);
    const text = field && expand(field, percentEncode);
    return text && quote(text, pieces, at);
  });
  return filled.includes(undefined) ? '' : filled.join('');
}

/** Each encoded pair as a whole, after the name that a server reads in it. */
function writeQueryPairs(field: Field): Pair[] {
  const spell = (pair: Pair): Pair => [pair[0], joinPair(pair)];
  if (field.in === 'query') return writePairs(field, chooseEncoder(field)).map(spell);
  // A `querystring` parameter that is no form is the whole query, with no name.
  if (readEssence(field.contentType ?? FORM_TYPE) !== FORM_TYPE)
    return readPairs([percentEncode(writeContent(field))]);
  if (!isRecord(field.value)) return readPairs(encodeLiteral(String(field.value)).split('&'));
  return isWritten(field, field.value) ? spread(field).flatMap(writeFormPairs).map(spell) : [];
}

/**
 * `given` holds encoded pairs, which give way to pinned fields. `keyNames` are the API's query
 * credentials, set or not.
 */
export function buildQuery(given: string[], fields: Field[], keyNames: string[]): string[] {
  let kept = readPairs(given);
  const reserved: string[] = [];
  const added: string[] = [];
  for (const field of fields) {
    if (field.in !== 'query' && field.in !== 'querystring') continue;
    for (const [name, pair] of writeQueryPairs(field)) {
      if (field.pinned) kept = kept.filter(([other]) => !namesClash(name, other));
      // Documents often declare a parameter that their path already spells out.
      if (kept.some(([, other]) => other === pair)) continue;
      const keys = keyNames.filter((key) => key !== field.name);
      guardName(field, name, [...reserved, ...keys, ...kept.map(([other]) => other)]);
      if (field.pinned) reserved.push(name);
      added.push(pair);
    }
  }
  return [...kept.map(([, pair]) => pair), ...added];
}
