// Paging rules: those that an operation suggests, and the first of an API's rules that fits it.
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
  hasLinkHeader: boolean;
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
  return {
    arguments: open,
    integers: new Set(
      [...open]
        .filter(
          ([name, schema]) =>
            (OFFSET.test(name) || PAGE.test(name)) &&
            [...typesOf(schema, document.inputDefinitions)].some(
              (type) => type === 'integer' || type === 'number',
            ),
        )
        .map(([name]) => name),
    ),
    hasLinkHeader: shape.responseHeaders.includes('link'),
    fields,
    items: list?.expression,
    itemsHaveIds:
      item !== undefined &&
      fieldsOf(item, definitions).some(({ expression }) => expression === 'id'),
  };
}

/** Leaves out what `applyRules` finds for each operation, so that one rule serves many. */
export function suggestRule(pageable: Pageable): Paging | undefined {
  const { fields, integers, items } = pageable;
  if (items === undefined) return undefined;
  if (pageable.hasLinkHeader) return { style: 'link' };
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
  if (rule.style === 'link' && !rule.next) return pageable.hasLinkHeader;
  if (rule.style === 'link') {
    // One API may call both an address and a token `next`.
    const own = suggestRule(pageable);
    return has(rule.next) && !(own?.style === 'cursor' && own.next === rule.next);
  }
  if (!pageable.arguments.has(rule.argument)) return false;
  if (rule.style === 'cursor')
    return has(rule.next) && has(rule.more) && (pageable.itemsHaveIds || !isByLastItem(rule));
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
  return distinctBy(suggested, (rule) => JSON.stringify(rule)).sort(
    (one, other) => rank(one) - rank(other),
  );
}
