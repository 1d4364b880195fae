// Reads one reply as a page: its items, the place of the next page, and what it says of the rest.
import { LINKED_URL, REPLY_HEAD } from '../../runtime/client/index.js';
import {
  getData,
  isRecord,
  listTypes,
  type Paging,
  type Result,
  type RoutedCall,
} from '../../runtime/core/index.js';
import { loadJmespath } from '../filters/index.js';
import {
  ABOUT_THE_PAGE,
  type Field,
  findList,
  listAround,
  listFields,
  namesNextPage,
  type Reader,
} from './envelope.js';
import { findNextLink, resolveLink } from './links.js';
import * as names from './names.js';
import type { Page, Place } from './page.js';
import { getAt, parsePath, setAt } from './paths.js';

type Request = Pick<RoutedCall, 'arguments' | 'capability'>;

const TOTAL_HEADERS = [
  'x-total-count',
  'x-total',
  'total-count',
  'x-total-results',
  'x-total-items',
  'x-pagination-total-count',
  'x-wp-total',
];
/** A larger object is a map of records, and no envelope. */
const MAX_FIELDS = 100;

const DATA: Reader<unknown> = {
  entries: (node) => (isRecord(node) ? Object.entries(node).slice(0, MAX_FIELDS) : []),
  isList: Array.isArray,
  mayHoldRecords: (list) => isRecord((list as unknown[])[0] ?? {}),
};

const isText = (node: unknown, pattern: RegExp): boolean =>
  typeof node !== 'object' && pattern.test(String(node));
const isGiven = (value: unknown): boolean =>
  typeof value === 'object' ? Object.keys(value ?? {}).length > 0 : Boolean(value) || value === 0;
/** Some APIs write their flags as 0 and 1, or as text. */
const isTrue = (value: unknown): boolean => isGiven(value) && !isText(value, /^(?:0|false)$/i);

const toCount = (value: unknown): number | undefined =>
  typeof value !== 'object' && /^\d{1,15}$/.test(String(value)) ? Number(value) : undefined;

/** The longest name wins, since a bare `total` beside `totalCount` is a sum of something else. */
const findCount = (fields: Field[], pattern: RegExp): number | undefined =>
  fields
    .filter(({ name }) => pattern.test(name))
    .sort((one, other) => other.name.length - one.name.length)
    .map(({ node }) => toCount(isRecord(node) ? node.value : node))
    .find((count) => count !== undefined);

function findTotal(fields: Field[]): number | undefined {
  // Beside links or a number of pages, `count` is the whole list's. Elsewhere it may be the page's.
  const isWhole = fields.some(({ name }) => name === 'previous' || name === 'pages');
  return findCount(fields, names.TOTAL) ?? (isWhole ? findCount(fields, /^count$/) : undefined);
}

function findMore(fields: Field[]): boolean | undefined {
  const flags = fields.filter(({ node }) => typeof node === 'boolean');
  const flag = flags.find(({ name }) => names.MORE.test(name) || names.LAST.test(name));
  if (flag) return flag.node === names.MORE.test(flag.name);
  // The reply's page may count from 0 or from 1, so the last but one says nothing.
  const left =
    Number(findCount(fields, names.PAGE_COUNT)) - Number(findCount(fields, names.PAGE_NUMBER));
  return left > 1 || (left <= 0 ? false : undefined);
}

/** For a reply with no items. APIs leave an empty list out, but an error or a record is no page. */
function isEmptyPage(data: unknown, list: unknown, fields: Field[], paging?: Paging): boolean {
  const has = (pattern: RegExp, fits: (node: unknown) => boolean): boolean =>
    fields.some(({ keys, name, node }) => keys.length === 1 && pattern.test(name) && fits(node));
  const isError =
    has(/^(?:ok|success)$/, (node) => node === false) ||
    has(/^(?:errors?|errormessages?|exception|fault)$/, (node) => node !== 0 && isGiven(node)) ||
    has(/^status$/, (node) => isText(node, /^(?:error|fail|nok|[45]\d\d$)/i));
  if (isError || list !== undefined) return !isError && Array.isArray(list);
  if (!isRecord(data)) return data === null;
  // With no rule for the items, they may be there in a form that was not recognised.
  if (!paging?.items) return fields.length === 0 || findTotal(fields) === 0;
  const isSuccess = has(/^(?:ok|success)$/, (node) => node === true) || findTotal(fields) === 0;
  const hasRemark = has(
    /^(?:message|msg|detail|reason)$/,
    (node) => node !== null && !isText(node, /^(?:ok|success|)$/i),
  );
  return (
    !has(/^id$/, () => true) &&
    !has(/^/, (node) => Array.isArray(node) && node.length > 0) &&
    (isSuccess || !hasRemark)
  );
}

function drawOutline(around: Field[], list: unknown): string[] {
  const isEmptyList = Array.isArray(list) && list.length === 0;
  return around.flatMap(({ keys, name, node }) => {
    if (names.STATUS.test(name) && typeof node !== 'object') return `${keys}=${node}`;
    const isOwn = keys.length === 1 && !ABOUT_THE_PAGE.test(name) && isTrue(node);
    return isOwn && !isEmptyList ? keys : [];
  });
}

/** FHIR and many others list their links in the body, each with its relation. */
function findListedLink(around: Field[]): string | undefined {
  const next = around
    .flatMap(({ name, node }) => (/^links?$/.test(name) && Array.isArray(node) ? node : []))
    .find((link) => (link?.rel ?? link?.relation) === 'next');
  return [next?.href, next?.url, next?.uri].find((address) => typeof address === 'string');
}

/** A document may not say that its `next` is a whole address, which has the cursor in its query. */
function unwrapCursor(next: unknown, argument: string, { capability }: Request): unknown {
  if (typeof next !== 'string') return next;
  const name = capability.endpoint?.parameters.find((each) => each.argument === argument)?.name;
  const [, query] = /^(?:https?:\/\/[^?]+|\/[^?]*)?\?([^#]*)/.exec(next) ?? [];
  return (name && new URLSearchParams(query).get(name)) || next;
}

/** `argument` may be a path into one. APIs answer with a number where they ask for text, and back. */
export function makePlace(call: Request, argument: string, value: unknown): Place {
  const [name = '', ...inner] = argument.split('.');
  const schema = call.capability.input.properties?.[name];
  const types = listTypes((inner.length === 0 && schema) || {}, () => undefined);
  const wantsNumber = !types.has('string') && (types.has('integer') || types.has('number'));
  let fitted = value;
  if (wantsNumber && typeof value === 'string' && /^-?\d+$/.test(value))
    fitted = Number.isSafeInteger(Number(value)) ? Number(value) : BigInt(value);
  if (types.has('string') && !isRecord(value) && !Array.isArray(value)) fitted = String(value);
  return { arguments: { [name]: setAt(call.arguments[name], inner, fitted) } };
}

export const namesPlace = (argument: string): boolean =>
  [names.PAGE_NUMBER, names.OFFSET, names.CURSOR, names.BOUNDING_ID].some((pattern) =>
    pattern.test(names.simplifyName(argument)),
  );

/** Where a page stands in a list that goes by offsets or page numbers, and what follows it. */
function countOn(
  call: Request,
  paging: Extract<Paging, { first?: number }>,
  count: number,
  around: Field[],
): Partial<Page> {
  const asked = toCount(getAt(call.arguments, paging.argument.split('.')));
  const at = (place: number): Place | undefined =>
    count > 0 ? makePlace(call, paging.argument, place) : undefined;
  if (paging.style === 'offset') {
    // After one item, an offset of 1 in the reply may be the next one.
    const first =
      paging.first ?? Number(!asked && count > 1 && findCount(around, names.OFFSET) === 1);
    const start = Math.max((asked ?? first) - first, 0);
    return { start, next: at(first + start + count) };
  }
  if (asked !== undefined) {
    const start = asked <= (paging.first ?? 1) ? 0 : undefined;
    return { start, next: at(asked + 1), mayRepeat: asked === 0 && paging.first !== 0 };
  }
  const own = findCount(around, names.PAGE_NUMBER) ?? paging.first;
  return { start: 0, next: at(own === 1 ? 2 : (paging.first ?? 0) + 1), mayRepeat: !own };
}

/** Without a rule, only a link with the relation "next" leads on. */
export async function readPage(call: RoutedCall, result: Result): Promise<Page> {
  const { paging, endpoint } = call.capability;
  const jmespath = paging && (await loadJmespath());
  const head = REPLY_HEAD.get(result);
  const data = getData(result);
  const pick = (expression: string): unknown => jmespath?.compileFilter(expression)(data);

  const fields = listFields(data, DATA);
  const keys =
    paging?.items || Array.isArray(data)
      ? parsePath(paging?.items)
      : findList(fields, DATA, endpoint?.path)?.keys;
  const found = (paging?.items ? pick(paging.items) : keys && getAt(data, keys)) ?? undefined;
  const items = Array.isArray(found) ? found : [];
  const around = listAround(fields, DATA, keys);
  const leads = around.filter(
    (field) => namesNextPage(field) && isTrue(field.node) && field.node !== true,
  );
  const given = Object.entries(call.arguments);
  const totalHeader = [paging?.totalHeader ?? [], TOTAL_HEADERS]
    .flat()
    .map((name) => head?.header(name.toLowerCase()))
    .find(Boolean);
  const total = paging?.total
    ? toCount(pick(paging.total))
    : (toCount(totalHeader) ?? findTotal(around));
  const more = paging?.more ? pick(paging.more) : findMore(around);
  const url = head?.url();
  const page: Page = {
    isList: items.length > 0 || isEmptyPage(data, found, fields, paging),
    items,
    keys,
    url,
    link: resolveLink(findNextLink(head?.header('link')) ?? findListedLink(around), url),
    outline: drawOutline(around, found),
    leads: leads.map((field) => field.keys),
    isEmptyBody: data === null && head?.status !== 204,
    size: toCount(given.find(([name]) => names.PAGE_SIZE.test(names.simplifyName(name)))?.[1]),
    more: (more ?? undefined) === undefined ? undefined : isTrue(more),
    total: paging?.total === false ? undefined : total,
  };
  if (paging?.style === 'offset' || paging?.style === 'page')
    return { ...page, ...countOn(call, paging, items.length, around) };

  const header = paging?.nextHeader && head?.header(paging.nextHeader.toLowerCase());
  const value = paging?.next ? pick(paging.next) : header;
  // A header has no null, so some APIs spell it out.
  const next = isGiven(value) && header !== 'null' ? value : undefined;
  if (paging?.next) page.cursor = next;
  if (paging?.style === 'cursor') {
    page.start = isGiven(getAt(call.arguments, paging.argument.split('.'))) ? undefined : 0;
    // A scan ends with the cursor 0 or -1. An item's id is no such cursor.
    const isEnd =
      next === undefined || (isText(next, /^(?:0|-1)$/) && !page.more && parsePath(paging.next));
    const cursor = unwrapCursor(next, paging.argument, call);
    return { ...page, next: isEnd ? undefined : makePlace(call, paging.argument, cursor) };
  }
  // An object is no address, but it shows that the list goes on.
  if (typeof next === 'object') return { ...page, more: true, link: undefined };
  if (paging?.next || paging?.nextHeader)
    page.link =
      next === undefined ? undefined : resolveLink(findNextLink(header) ?? String(next), url);
  const isMidway = given.some(
    ([name, place]) => namesPlace(name) && place !== 0 && !(place === 1 && /^pag/.test(name)),
  );
  page.start = LINKED_URL.get(call) || isMidway ? undefined : 0;
  return { ...page, next: page.link ? { url: page.link } : undefined };
}
