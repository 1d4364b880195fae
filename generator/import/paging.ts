// Paging rules: those that an operation suggests, and the first of an API's rules that fits it.
import { TOTAL_HEADERS } from '../../plugins/paging/signals.js';
import type { JsonSchema, Paging } from '../../runtime/core/declarations.js';
import { flatten } from '../../runtime/core/schema/flatten.js';
import { type Definitions, typesOf } from '../../runtime/core/schema/walk.js';
import { distinctBy } from '../collections.js';
import type { ApiDocument, OperationShape } from '../openapi/document.js';
import { type Field, fieldsOf, listAmong } from './reply-fields.js';

/** What paging can use of an operation whose reply holds a list. */
export interface Pageable {
  arguments: Map<string, JsonSchema>;
  integers: Set<string>;
  /** The reply's, in lower case. */
  headers: string[];
  /** Whether any operation of the document declares a header. */
  isDocumented(header: string): boolean;
  fields: Field[];
  /** `''` for a bare list. Absent where the document does not say. */
  items?: string;
  itemsHaveIds: boolean;
}

const CURSOR =
  /^(?:(?:next|start|page|after)?cursor|(?:next|page|nextpage|continuation|pagination)token|continuation|continue|marker|after|next|page|offset)$/i;
const NEXT_CURSOR =
  /\b(?:next (?:page )?(?:cursor|token|marker|offset)|next page|continuation(?: token)?|continue|end cursor|after|next|cursor)$/;
const NEXT_LINK = /\bnext(?: page)?(?: (?:url|uri|link|href))?$/;
const AFTER_ITEM = /^(?:startingAfter|afterId|after)$/;
const MORE = /\b(?:has more|has next(?: page)?)$/;
const OFFSET = /^(?:offset|skip|startIndex|startAt|pageOffset)$/;
const PAGE = /^(?:page|pageNumber|pageNum|pageNo|pageIndex)$/;
const NEXT_HEADER =
  /continuation|next-?(?:page-?)?(?:cursor|token|marker)|(?:cursor|page-?token)(?:-next)?$/;
const NEXT_LINK_HEADER = /next-?(?:page-?)?(?:link|ur[il])$/;

const documentHeaders = new WeakMap<ApiDocument, Set<string>>();

function headersOf(document: ApiDocument): Set<string> {
  const headers =
    documentHeaders.get(document) ??
    new Set(document.operations.flatMap((operation) => operation.shape().responseHeaders));
  documentHeaders.set(document, headers);
  return headers;
}

const isNumeric = (types: Set<string>): boolean => types.has('integer') || types.has('number');

export function pageableOf(
  shape: OperationShape,
  open: Map<string, JsonSchema>,
  document: ApiDocument,
): Pageable {
  const definitions: Definitions = document.outputDefinitions;
  const output = shape.output ?? {};
  const isBare = typesOf(output, definitions).has('array');
  const fields = isBare ? [] : fieldsOf(output, definitions);
  const list = isBare ? { expression: '', schema: output } : listAmong(fields, definitions);
  const item = list && flatten(list.schema, definitions).items;
  // A document may type every query value as text. Then the reply shows that pages are numbered.
  const echoesPage = fields.some(
    ({ words, types }) => /^(?:pag\w+ )?page$/.test(words) && isNumeric(types),
  );
  return {
    arguments: open,
    integers: new Set(
      [...open]
        .filter(([name, schema]) => {
          if (PAGE.test(name) && echoesPage) return true;
          const isCount = OFFSET.test(name) || PAGE.test(name);
          return isCount && isNumeric(typesOf(schema, document.inputDefinitions));
        })
        .map(([name]) => name),
    ),
    headers: shape.responseHeaders,
    isDocumented: (header) => headersOf(document).has(header),
    fields,
    items: list?.expression,
    itemsHaveIds:
      item !== undefined &&
      fieldsOf(item, definitions).some(({ expression }) => expression === 'id'),
  };
}

function suggestStyle(pageable: Pageable): Paging | undefined {
  const { fields, integers, items, headers } = pageable;
  if (items === undefined) return undefined;
  if (pageable.headers.includes('link')) return { style: 'link' };
  const names = [...pageable.arguments.keys()];
  const texts = fields.filter(({ types }) => types.has('string'));
  const more = fields.find(
    ({ words, types }) => MORE.test(words) && types.has('boolean'),
  )?.expression;
  const isAddress = ({ words, schema }: Field): boolean =>
    /\b(?:url|uri|links?|href)\b/.test(words) ||
    /^ur[il]/.test(schema.format ?? '') ||
    /\b(?:URL|link)\b/i.test(schema.description ?? '');

  const cursor = names.find((name) => CURSOR.test(name) && !integers.has(name));
  const tokens = texts.filter((field) => NEXT_CURSOR.test(field.words) && !isAddress(field));
  const token = tokens.find(({ words }) => words.includes('next')) ?? tokens[0];
  if (cursor && token)
    return { style: 'cursor', argument: cursor, next: token.expression, ...(more && { more }) };

  // An offset that the reply names may be an item's id, and not a count.
  const nextOffset = fields.find(({ words }) => /\bnext (?:page )?offset$/.test(words));
  if (nextOffset && names.includes('offset'))
    return {
      style: 'cursor',
      argument: 'offset',
      next: nextOffset.expression,
      ...(more && { more }),
    };

  const linkHeader = headers.find((name) => NEXT_LINK_HEADER.test(name));
  if (linkHeader) return { style: 'link', nextHeader: linkHeader };
  const nextHeader = headers.find((name) => NEXT_HEADER.test(name) && !/prev/.test(name));
  const taker =
    cursor ?? names.find((name) => /continuation|cursor$|(?:page|next)token$/i.test(name));
  if (nextHeader && taker)
    return { style: 'cursor', argument: taker, nextHeader, ...(more && { more }) };

  const link = texts.find((field) => NEXT_LINK.test(field.words) && isAddress(field));
  if (link) return { style: 'link', next: link.expression };

  // A bare `after` is often a time, unless the reply is built for paging.
  const after = names.find((name) => AFTER_ITEM.test(name) && (more || name !== 'after'));
  const lastId =
    texts.find(({ words }) => words === 'last id')?.expression ??
    (pageable.itemsHaveIds ? `${items}[-1].id` : undefined);
  if (after && lastId)
    return { style: 'cursor', argument: after, next: lastId, ...(more && { more }) };

  const offset = [...integers].find((name) => OFFSET.test(name));
  if (offset) return { style: 'offset', argument: offset };
  const [page] = integers;
  return page ? { style: 'page', argument: page } : undefined;
}

/** Leaves out what `applyRules` finds for each operation, so that one rule serves many. */
export function suggestRule(pageable: Pageable): Paging | undefined {
  const rule = suggestStyle(pageable);
  const totalHeader = pageable.headers.find(
    (name) => TOTAL_HEADERS.includes(name) || /total-?(?:count|items|results|records)$/.test(name),
  );
  return rule && { ...rule, ...(totalHeader && { totalHeader }) };
}

/** A document often leaves the cursor out of some replies that have it. */
function omitsCursor({ next = '' }: { next?: string }, pageable: Pageable): boolean {
  const holder = next.includes('.') && next.slice(0, next.lastIndexOf('.'));
  // With a flag for more pages, a cursor that is really missing is noticed.
  const isLikely = pageable.fields.some(
    ({ expression, words }) => expression === holder || MORE.test(words),
  );
  return Boolean(holder) && isLikely && !suggestStyle(pageable);
}

const isByLastItem = (rule: Paging): boolean =>
  rule.style === 'cursor' && Boolean(rule.next?.endsWith('[-1].id'));

function fits(rule: Paging, pageable: Pageable): boolean {
  const has = (expression: string | undefined): boolean => {
    const start = expression?.match(/^(?:[\w.]|"[^"]*")*/)?.[0];
    return (
      !expression ||
      (start ? pageable.fields.some((field) => field.expression === start) : pageable.items === '')
    );
  };
  if (rule.items === undefined ? pageable.items === undefined : !has(rule.items)) return false;
  if ('nextHeader' in rule && rule.nextHeader) {
    const header = rule.nextHeader.toLowerCase();
    // A header that the document never mentions is the user's own knowledge.
    const hasHeader = pageable.headers.includes(header) || !pageable.isDocumented(header);
    return hasHeader && (rule.style === 'link' || pageable.arguments.has(rule.argument));
  }
  if (rule.style === 'link' && !rule.next) return pageable.headers.includes('link');
  if (rule.style === 'link') {
    // One API may call both an address and a token `next`.
    const own = suggestRule(pageable);
    return has(rule.next) && !(own?.style === 'cursor' && own.next === rule.next);
  }
  if (!pageable.arguments.has(rule.argument)) return false;
  if (rule.style === 'cursor')
    return (
      (has(rule.next) || (!isByLastItem(rule) && omitsCursor(rule, pageable))) &&
      has(rule.more) &&
      (pageable.itemsHaveIds || !isByLastItem(rule))
    );
  return pageable.integers.has(rule.argument) || !CURSOR.test(rule.argument);
}

function countsFromZero({ default: preset, minimum, description = '' }: JsonSchema): boolean {
  if (preset === 0 || preset === 1) return preset === 0;
  return (
    minimum === 0 ||
    /\b(?:zero|0)[- ](?:based|indexed)|\b(?:start\w*|count\w*) (?:at|from|with) (?:0|zero)\b/i.test(
      description,
    )
  );
}

export function applyRules(rules: Paging[], pageable: Pageable): Paging | undefined {
  const rule = rules.find((rule) => fits(rule, pageable));
  if (!rule) return undefined;
  const fromZero =
    rule.style === 'page' && countsFromZero(pageable.arguments.get(rule.argument) ?? {});
  return {
    ...rule,
    ...(!rule.items && pageable.items && { items: pageable.items }),
    ...(fromZero && rule.first === undefined && { first: 0 }),
  };
}

/** One of each, with those that the API states most plainly first. */
export function mergeRules(suggested: Paging[]): Paging[] {
  const rank = (rule: Paging): number =>
    ['link', 'cursor', 'offset', 'page'].indexOf(rule.style) * 4 +
    (isByLastItem(rule) ? 2 : 0) +
    ('more' in rule ? 0 : 1);
  // A rule fits whether or not a reply has its total, so the one that names it serves for both.
  const withTotalFirst = suggested.toSorted(
    (one, other) => Number('totalHeader' in other) - Number('totalHeader' in one),
  );
  return distinctBy(withTotalFirst, ({ totalHeader, ...rule }) => JSON.stringify(rule)).sort(
    (one, other) => rank(one) - rank(other),
  );
}
