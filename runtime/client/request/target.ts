// A request's path and query.
import { Cache } from '../../core/cache.js';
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
const readName = (pair: string): string =>
  percentDecode((pair.split('=', 1)[0] ?? '').replaceAll('+', ' '));
const findInPath = (fields: Field[], name: string): Field | undefined =>
  fields.find((field) => field.in === 'path' && field.name === name);

interface Placeholder {
  name: string;
  /** OData writes a key as `Folders('{name}')`, and a quote inside such a key is doubled. */
  isQuoted: boolean;
  isFirst: boolean;
  isLast: boolean;
}

/** A segment of the path or a pair of the query. Its literals are already encoded. */
type Pieces = (string | Placeholder)[];

const templates = new Cache<{ segments: Pieces[]; pairs: Pieces[] }>(5000);

function parsePieces(text: string, index: number, all: string[]): Pieces {
  const pieces = text.split(PLACEHOLDER);
  return pieces.map((name, at) => {
    if (at % 2 === 0) return encodeLiteral(name);
    const [before, after] = [pieces.slice(0, at).join(''), pieces.slice(at + 1).join('')];
    const isOpen = pieces[0] !== '' && (before.match(QUOTE)?.length ?? 0) % 2 === 1;
    const [isFirst, isLast] = [index === 0 && !before, index === all.length - 1 && !after];
    return { name, isQuoted: isOpen && after.search(QUOTE) >= 0, isFirst, isLast };
  });
}

function parseTemplate(template: string): { segments: Pieces[]; pairs: Pieces[] } {
  // A fragment only tells two operations apart, and `{?a,b}` repeats what the parameters say.
  const [, path = '', query = ''] =
    /^\/?([^?#]*)\??([^#]*)/.exec(template.replace(/\{[?&][^{}]*\}/g, '')) ?? [];
  const segments = template === '' ? [] : path.split('/');
  if (segments.some((segment) => /[{}]/.test(segment.replace(PLACEHOLDER, ''))))
    throw new CapsmithError(
      'misconfigured',
      `The path ${template} has a brace that is no part of a {placeholder}. Nothing was sent.`,
    );
  return {
    segments: segments.map(parsePieces),
    pairs: query.split('&').filter(Boolean).map(parsePieces),
  };
}

const quote = (text: string, { isQuoted }: Placeholder): string =>
  isQuoted ? text.replace(QUOTE, '$&$&') : text;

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

function fillSegment(pieces: Pieces, fields: Field[]): string {
  let segment = '';
  let field: Field | undefined;
  for (const piece of pieces) {
    if (typeof piece === 'string') {
      segment += piece;
      continue;
    }
    field = findInPath(fields, piece.name);
    if (!field)
      throw new CapsmithError(
        'invalid_arguments',
        `The path needs a value for {${piece.name}}. Nothing was sent.`,
      );
    const { segments: glob, value } = field;
    const text =
      glob && value !== null
        ? writeSegments(field, glob, piece.isFirst, piece.isLast)
        : expand(field, chooseEncoder(field));
    if (!text || value === '' || value === '.' || value === '..') refuseSegment(field);
    segment += quote(text, piece);
  }
  if (field && DOT_SEGMENT.test(segment)) refuseSegment(field);
  return segment;
}

/** A pair whose placeholder is no path parameter, as in `?q={q}`, is left to the query's own. */
function fillPair(pieces: Pieces, fields: Field[]): string | undefined {
  const filled = pieces.map((piece) => {
    if (typeof piece === 'string') return piece;
    const field = findInPath(fields, piece.name);
    const text = field && expand(field, percentEncode);
    return text && quote(text, piece);
  });
  return filled.includes(undefined) ? undefined : filled.join('');
}

/** The path, and the query's pairs that the template or the base URL spells out. */
export function fillTemplate(
  template: string,
  baseQuery: string,
  fields: Field[],
): { path: string; pairs: string[] } {
  const parsed = templates.get(template) ?? templates.set(template, parseTemplate(template));
  let path = '';
  for (const pieces of parsed.segments) path += `/${fillSegment(pieces, fields)}`;
  const pairs = baseQuery ? encodeLiteral(baseQuery).split('&') : [];
  for (const pieces of parsed.pairs) pairs.push(fillPair(pieces, fields) ?? '');
  return { path, pairs: pairs.filter(Boolean) };
}

function writeQueryPairs(field: Field): string[] {
  if (field.in === 'query') return writePairs(field, chooseEncoder(field)).map(joinPair);
  // A `querystring` parameter that is no form is the whole query, with no name.
  if (readEssence(field.contentType ?? FORM_TYPE) !== FORM_TYPE)
    return [percentEncode(writeContent(field))];
  if (!isRecord(field.value)) return encodeLiteral(String(field.value)).split('&').filter(Boolean);
  return isWritten(field, field.value) ? spread(field).flatMap(writeFormPairs).map(joinPair) : [];
}

/**
 * `given` holds encoded pairs, which give way to pinned fields. `keyNames` are the API's query
 * credentials, set or not.
 */
export function buildQuery(given: string[], fields: Field[], keyNames: string[]): string[] {
  const inQuery = fields.filter((field) => field.in.startsWith('query'));
  if (inQuery.length === 0) return given;
  const written = inQuery.flatMap((field) =>
    writeQueryPairs(field).map((pair) => ({ field, pair })),
  );
  const pinnedNames = written.flatMap(({ field, pair }) => (field.pinned ? readName(pair) : []));
  const kept = given.filter(
    (pair) => !pinnedNames.some((name) => namesClash(name, readName(pair))),
  );
  const reserved = [...pinnedNames, ...kept.map(readName)];
  // Documents often declare a parameter that their path already spells out.
  const added = written.filter(({ pair }) => !kept.includes(pair));
  for (const { field, pair } of added)
    guardName(field, readName(pair), [
      ...reserved,
      ...keyNames.filter((name) => name !== field.name),
    ]);
  return [...kept, ...added.map(({ pair }) => pair)];
}
