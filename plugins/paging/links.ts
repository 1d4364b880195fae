// Links to a next page: where they are, where they lead, and the arguments that say the same.
import {
  type Capability,
  httpUrl,
  type JsonSchema,
  listTypes,
  MASK,
  type Masker,
} from '../../runtime/core/index.js';

const QUOTED = String.raw`"(?:[^"\\]|\\.)*"`;
const LINK = new RegExp(`<([^<>]*)>((?:${QUOTED}|[^",<])*)`, 'g');
const PARAMETER = new RegExp(String.raw`;\s*([^\s;=]+)\s*(?:=\s*(${QUOTED}|[^;]*))?`, 'g');

function isNext(parameters: string): boolean {
  const all = [...parameters.matchAll(PARAMETER)];
  const first = (wanted: string): string | undefined =>
    all.find(([, name]) => name?.toLowerCase() === wanted)?.[2]?.replace(/["']/g, '');
  // With an anchor, the link is about some other resource.
  return !first('anchor') && /(?:^|\s)next(?:\s|$)/i.test(first('rel') ?? '');
}

/**
 * Reads a Link header (RFC 8288, 3). The libraries for it stop at a space before a comma, or at a
 * parameter with no value, and a list would then end early.
 */
export function findNextLink(header = ''): string | undefined {
  for (const [, target = '', parameters = ''] of header.matchAll(LINK))
    if (isNext(parameters)) return target.trim();
  return undefined;
}

/**
 * An API behind a proxy names its inner address. If that is plainly the list that was asked, only
 * the query is used. What is no address is kept, so that asking for it fails and says why.
 */
export function resolveLink(
  link: string | undefined,
  asked: string | undefined,
): string | undefined {
  const [next, own] = [httpUrl(link, asked), httpUrl(asked)];
  if (!next?.search || !own) return next?.href ?? link;
  const [theirs = '', ours = ''] = [next, own].map(({ pathname }) => pathname.replace(/\/$/, ''));
  const lastSegment = ours.slice(ours.lastIndexOf('/'));
  const isSameList =
    next.origin === own.origin
      ? theirs !== ours && theirs !== '' && ours.endsWith(theirs)
      : theirs.endsWith(lastSegment);
  return isSameList ? own.origin + own.pathname + next.search : next.href;
}

function convert(value: string, schema: JsonSchema = {}): unknown {
  const types = listTypes(schema, () => undefined);
  if (types.has('string')) return value;
  if (types.has('boolean') && /^(?:true|false)$/.test(value)) return value === 'true';
  return String(Number(value)) === value ? Number(value) : value;
}

/**
 * Gives nothing unless the arguments say all that the link changes in the address that was asked.
 */
export function linkToArguments(
  link: string,
  asked: string | undefined,
  { endpoint, input }: Capability,
  masker: Masker,
): Record<string, unknown> | undefined {
  const [next, before] = [httpUrl(link)?.searchParams, httpUrl(asked)?.searchParams];
  if (!next || !before) return undefined;
  const open = new Map(
    (endpoint?.parameters ?? []).flatMap(({ in: location, name, argument }) =>
      location === 'query' && argument ? [[name, argument]] : [],
    ),
  );
  // A link may echo a credential, which the client sends anyway.
  const isCredential = (name: string): boolean =>
    !open.has(name) && masker.mask(next.get(name) ?? '') === MASK;
  const changed = [...new Set(next.keys())].filter(
    (name) => !isCredential(name) && `${next.getAll(name)}` !== `${before.getAll(name)}`,
  );
  const dropsArgument = [...before.keys()].some((name) => open.has(name) && !next.has(name));
  if (changed.length === 0 || dropsArgument || !changed.every((name) => open.has(name)))
    return undefined;
  const values: Record<string, unknown> = {};
  for (const [name, argument] of open) {
    const schema = input.properties?.[argument];
    const texts = next.getAll(name);
    // How a list is written in a query depends on its style, so only a repeated name is read.
    if (!schema?.items && texts.length === 1) values[argument] = convert(texts[0] ?? '', schema);
    else if (schema?.items && changed.includes(name) && !texts.some((text) => /[,| ]/.test(text)))
      values[argument] = texts.map((text) => convert(text, schema.items));
    else if (changed.includes(name)) return undefined;
  }
  return values;
}
