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
  toText,
  writeContent,
  writePairs,
} from './styles.js';

const PLACEHOLDER = /\{([^{}]+)\}/g;
const QUOTE = /'|%27/g;
/** Servlet containers drop what follows a semicolon before they resolve the dots. */
const DOT_SEGMENT = /^(?:\.|%2e){1,2}(?:;|$)/i;

const encodeLiteral = encodeOnly(/[^\w.~:/?@!$&'()*+,;=%-]/);
const readName = (pair: string): string =>
  percentDecode((pair.split('=', 1)[0] ?? '').replaceAll('+', ' '));
const findInPath = (fields: Field[], name: string): Field | undefined =>
  fields.find((field) => field.in === 'path' && field.name === name);

/** `write` is given each placeholder's name, and the template's text before and after it. */
function fill(
  template: string,
  write: (name: string, before: string, after: string) => string,
): string {
  const pieces = template.split(PLACEHOLDER);
  const filled = pieces.map((piece, index) => {
    if (index % 2 === 0) return encodeLiteral(piece);
    const [before, after] = [pieces.slice(0, index).join(''), pieces.slice(index + 1).join('')];
    const text = write(piece, before, after);
    // OData writes a key as `Folders('{name}')`, and a quote inside such a key is doubled.
    const isQuoted =
      pieces[0] && (before.match(QUOTE)?.length ?? 0) % 2 === 1 && after.match(QUOTE);
    return isQuoted ? text.replace(QUOTE, '$&$&') : text;
  });
  return filled.join('');
}

function refuseSegment(field: Field): never {
  refuse(
    field,
    'would make a part of the path empty, "." or "..", which addresses something else. Give another value.',
  );
}

export const hasDotSegment = (decoded: string): boolean =>
  decoded
    .normalize('NFKC')
    .split(/[/\\?#]/)
    .some((part) => DOT_SEGMENT.test(part.trim()));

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

function fillSegment(template: string, fields: Field[], isFirst: boolean, isLast: boolean): string {
  let field: Field | undefined;
  const segment = fill(template, (name, before, after) => {
    field = findInPath(fields, name);
    if (!field)
      throw new CapsmithError(
        'invalid_arguments',
        `The path needs a value for {${name}}. Nothing was sent.`,
      );
    const text =
      field.segments && field.value !== null
        ? writeSegments(field, field.segments, isFirst && !before, isLast && !after)
        : expand(field, chooseEncoder(field));
    if (!text || (typeof field.value === 'string' && /^\.{0,2}$/.test(field.value)))
      refuseSegment(field);
    return text;
  });
  if (field && DOT_SEGMENT.test(segment)) refuseSegment(field);
  return segment;
}

/** The path, and the query's pairs that the template or the base URL spells out. */
export function fillTemplate(
  template: string,
  baseQuery: string,
  fields: Field[],
): { path: string; pairs: string[] } {
  // A fragment only tells two operations apart, and `{?a,b}` repeats what the parameters say.
  const [, path = '', query = ''] =
    /^\/?([^?#]*)\??([^#]*)/.exec(template.replace(/\{[?&][^{}]*\}/g, '')) ?? [];
  const segments = template === '' ? [] : path.split('/');
  if (segments.some((segment) => /[{}]/.test(segment.replace(PLACEHOLDER, ''))))
    throw new CapsmithError(
      'misconfigured',
      `The path ${template} has a brace that is no part of a {placeholder}. Nothing was sent.`,
    );
  const filled = segments.map(
    (segment, index) =>
      `/${fillSegment(segment, fields, index === 0, index === segments.length - 1)}`,
  );
  const pairs = `${baseQuery}&${query}`.split('&').flatMap((pair) => {
    // A pair whose placeholder is no path parameter, as in `?q={q}`, is left to the query's own.
    let isWhole = pair !== '';
    const text = fill(pair, (name) => {
      const field = findInPath(fields, name);
      const value = field && expand(field, percentEncode);
      isWhole &&= value !== undefined;
      return value ?? '';
    });
    return isWhole ? [text] : [];
  });
  return { path: filled.join(''), pairs };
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
  const written = fields
    .filter((field) => field.in.startsWith('query'))
    .flatMap((field) => writeQueryPairs(field).map((pair) => ({ field, pair })));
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
