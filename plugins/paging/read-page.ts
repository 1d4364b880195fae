// Reads one reply as a page: its items, the place of the next page, and what it says of the rest.

import { LINKED_URL } from '../../runtime/client/request/request.js';
import type { RoutedCall } from '../../runtime/core/call.js';
import type { Capability, Paging } from '../../runtime/core/declarations.js';
import { httpUrl } from '../../runtime/core/http-syntax.js';
import { isRecord, stringifyJson } from '../../runtime/core/json.js';
import { dataOf, type Result } from '../../runtime/core/result.js';
import { typesOf } from '../../runtime/core/schema/walk.js';
import { compileFilter } from '../filters/jmespath.js';
import { digestOf, idOf } from './digest.js';
import { nextLinkIn } from './link-header.js';
import { type Page, type PagePlace, type ReplyHead, UNREAD_PAGE } from './page.js';
import {
  countIn,
  isTruthy,
  mayBeEmptyPage,
  signalsIn,
  TOTAL_HEADERS,
  tellsOfError,
} from './signals.js';

/** Arguments by which a caller starts in the middle of a list that goes on by links. */
const PLACE_ARGUMENT =
  /^(?:page(?:number|num|no|index)?|offset|skip|start(?:at|index|ingafter)?|after|marker|\w*(?:cursor|token))$/i;
const SIZE_ARGUMENT = /^(?:limit|perPage|pageSize|size|maxResults|top|take)$/i;

export const pick = (data: unknown, expression: string | undefined): unknown =>
  expression ? compileFilter(expression)(data) : data;

const PATH_STEP = /([A-Za-z_]\w*)|"(?:[^"\\]|\\.)*"/g;

/** The keys of a JMESPath expression that is only a path of keys. No expression is no keys. */
export function keysOfPath(expression: string | undefined): string[] | undefined {
  if (!expression || expression === '@') return [];
  if (!/^k(?:\.k)*$/.test(expression.replace(PATH_STEP, 'k'))) return undefined;
  return [...expression.matchAll(PATH_STEP)].map(([step, bare]) => bare ?? JSON.parse(step));
}

/** APIs answer with a number where they ask for text, and the other way round. */
export function placeAt({ input }: Capability, name: string, value: unknown): PagePlace {
  const types = typesOf(input.properties?.[name] ?? {}, () => undefined);
  const wantsNumber = !types.has('string') && (types.has('integer') || types.has('number'));
  let fitted = value;
  if (wantsNumber && typeof value === 'string' && /^-?\d+$/.test(value))
    fitted = Number.isSafeInteger(Number(value)) ? Number(value) : BigInt(value);
  if (types.has('string') && !isRecord(value) && !Array.isArray(value)) fitted = String(value);
  return { arguments: { [name]: fitted } };
}

function startOf(call: RoutedCall, paging: Paging): number | undefined {
  const given = call.arguments;
  if (paging.style === 'link') {
    const isMidway = Object.entries(given).some(
      ([name, value]) =>
        PLACE_ARGUMENT.test(name) && value !== 0 && !(value === 1 && /^page/.test(name)),
    );
    return LINKED_URL.get(call) || isMidway ? undefined : 0;
  }
  const place = given[paging.argument];
  if (place === undefined || place === null || place === '') return 0;
  if (paging.style === 'offset') return Number(place);
  return paging.style === 'page' && Number(place) === (paging.first ?? 1) ? 0 : undefined;
}

function holdersOf(data: unknown, items: string | undefined): unknown[] {
  const holders = [data];
  for (const key of keysOfPath(items)?.slice(0, -1) ?? [])
    holders.unshift(isRecord(holders[0]) ? holders[0][key] : undefined);
  return holders;
}

function signalsOf(data: unknown, paging: Paging, head?: ReplyHead): Pick<Page, 'more' | 'total'> {
  const usual = signalsIn(holdersOf(data, paging.items));
  const said = paging.more ? pick(data, paging.more) : usual.more;
  // Some APIs write their flags as 0 and 1, or as text.
  const more =
    said === null || said === undefined
      ? undefined
      : isTruthy(said) && !/^(?:0|false)$/i.test(String(said));
  if (paging.total === false) return { more };
  if (paging.total) return { more, total: countIn(pick(data, paging.total)) };
  const headers = paging.totalHeader ? [paging.totalHeader, ...TOTAL_HEADERS] : TOTAL_HEADERS;
  const inHeader = headers.map((name) => head?.header(name)).find(Boolean);
  return { more, total: countIn(inHeader) ?? usual.total };
}

/** Documents seldom say that pages count from 0, but a reply that calls itself page 0 does. */
const firstIn = (data: unknown): number => (signalsIn([data]).page === 0 ? 0 : 1);

function kindOf(data: unknown, items: unknown): Page['kind'] {
  if (Array.isArray(items)) return items.length === 0 && tellsOfError(data) ? 'other' : 'list';
  return items === null && !tellsOfError(data) && mayBeEmptyPage(data) ? 'blank' : 'other';
}

/** Without a rule, only a Link header is read. */
export async function readPage(call: RoutedCall, result: Result, head?: ReplyHead): Promise<Page> {
  const { capability } = call;
  const url = head?.url();
  const linkIn = (header = ''): string | undefined => httpUrl(nextLinkIn(header), url)?.href;
  const headerLink = linkIn(head?.header('link'));
  const { paging } = capability;
  if (!paging) {
    const next = headerLink ? { pageUrl: headerLink } : undefined;
    return { ...UNREAD_PAGE, next, url, link: headerLink };
  }

  const data = dataOf(result);
  const found = pick(data, paging.items);
  const items: unknown[] = Array.isArray(found) ? found : [];
  const count = items.length;

  let next: PagePlace | undefined;
  let link = headerLink;
  if (paging.style === 'offset' || paging.style === 'page') {
    const [first, stride] =
      paging.style === 'offset' ? [0, count] : [paging.first ?? firstIn(data), 1];
    const place = Number(call.arguments[paging.argument] ?? first) + stride;
    next = count > 0 ? placeAt(capability, paging.argument, place) : undefined;
  } else {
    const named = paging.nextHeader ? head?.header(paging.nextHeader) : undefined;
    const value = paging.next ? pick(data, paging.next) : named;
    // A header has no null, so some APIs spell it out.
    const isGiven = isTruthy(value) && named !== 'null';
    if (paging.style === 'cursor')
      next = isGiven ? placeAt(capability, paging.argument, value) : undefined;
    else {
      // What is not an address is kept, so that asking for it fails and says why.
      if (paging.next || paging.nextHeader)
        link = isGiven
          ? (linkIn(named) ?? httpUrl(String(value), url)?.href ?? String(value))
          : undefined;
      next = link ? { pageUrl: link } : undefined;
    }
  }

  return {
    kind: kindOf(data, found),
    count,
    start: startOf(call, paging),
    digest: digestOf(`${count}${stringifyJson(items)}`),
    itemDigests: () => items.map((item) => digestOf(stringifyJson(item))),
    hasIds: idOf(items[0]) !== undefined,
    next,
    url,
    link,
    isEmptyBody: data === null && head?.status !== 204,
    size: countIn(Object.entries(call.arguments).find(([name]) => SIZE_ARGUMENT.test(name))?.[1]),
    ...signalsOf(data, paging, head),
  };
}
