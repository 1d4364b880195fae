// The rule that an operation's names and descriptions suggest.
import { namesNextPage } from '../../plugins/paging/envelope.js';
import * as names from '../../plugins/paging/names.js';
import type { Paging } from '../../runtime/core/declarations.js';
import type { Operation } from '../openapi/document.js';
import { readDeclaredRule } from './declared.js';
import type { Argument, Pageable, ReplyField } from './pageable.js';

const SAYS_PAGE =
  /^(?:the )?(?:page (?:number|index|of)|number of the page)|n[uú]mero d[aei] (?:la )?p[aá]g/i;
const SAYS_OFFSET =
  /\boffset\b|\bskip(?:ped)?\b|\b(?:index|position) of the first\b|\bstart(?:ing)? (?:index|position|row|record)\b/i;
const SAYS_ALONE =
  /n[o']t be \w+ (?:together )?with (?:any )?other\b[^.]*\b(?:param|arg|filter|field)|\bno other (?:\w+ )?(?:param|arg|filter|field)|\b(?:be|as) the only (?:\w+ )?(?:param|arg|field)|\b(?:used|sent|passed) alone\b/i;

const isNumeric = ({ types }: { types: Set<string> }): boolean =>
  types.has('integer') || types.has('number');
const describe = ({ schema }: Argument): string => schema.description ?? '';

export const mentionsLinkHeader = (operation: Operation): boolean =>
  [operation, ...operation.shape().inputs.map(({ schema }) => schema)].some(
    ({ description = '' }) => /\blink\W{0,2} (?:response |http )?header/i.test(description),
  );

const isAddress = ({ keys, node }: ReplyField): boolean =>
  keys.some((key) => names.LINK.test(names.simplifyName(key))) ||
  /^ur[il]/.test(node.format ?? '') ||
  /^.{0,40}\b(?:UR[IL]|link)\b/i.test(node.description ?? '');

/** The fields that could hold a cursor. */
const listTokens = ({ fields, items }: Pageable): ReplyField[] =>
  fields.filter(
    (field) => !field.types.has('boolean') && field.expression !== items && !isAddress(field),
  );

const isSized = (pageable: Pageable): boolean =>
  pageable.arguments.some(({ name }) => names.PAGE_SIZE.test(name));

/** Many documents type every query value as text. But text may also be a cursor, or a page's title. */
function takesNumber(argument: Argument, pageable: Pageable): boolean {
  const { name, types, schema } = argument;
  if (isNumeric(argument) || /^\d+$/.test(`${schema.default}`)) return true;
  if (
    types.has('object') ||
    types.has('boolean') ||
    /token|cursor|opaque/i.test(describe(argument))
  )
    return false;
  const answer = listTokens(pageable).find((field) => field.name === name || namesNextPage(field));
  const isHinted = isSized(pageable) || /\b[01]\b/.test(describe(argument));
  return /\bnumber\b/i.test(describe(argument)) || (answer ? isNumeric(answer) : isHinted);
}

/** Whether an argument counts items or pages. */
export function judgeCount(argument: Argument, pageable: Pageable): 'offset' | 'page' | undefined {
  const { name, schema } = argument;
  const text = describe(argument);
  if (names.PAGE_SIZE.test(name) || !takesNumber(argument, pageable)) return undefined;
  if (names.PAGE_NUMBER.test(name) || SAYS_PAGE.test(text)) return 'page';
  // The pairs of MyBatis and of Elasticsearch.
  if (isNumeric(argument) && pageable.arguments.some((each) => each.name === 'size')) {
    if (name === 'current') return 'page';
    if (name === 'from' && !/time|date/i.test(text)) return 'offset';
  }
  if (names.OFFSET.test(name)) return /^date/.test(schema.format ?? '') ? undefined : 'offset';
  // A bare `start` or `from` is as often a time.
  const isBare =
    /^(?:start|from|inicio|debut|marker|index|first)$/.test(name) &&
    (isSized(pageable) || /\bpag|\bskip/i.test(text)) &&
    !/\b(?:time|timestamp|date|\w*seconds|millis)\b/i.test(text);
  const isLikely =
    SAYS_OFFSET.test(text) ||
    /^[01]$/.test(`${schema.default}`) ||
    (name === 'start' && isNumeric(argument));
  return isBare && isLikely ? 'offset' : undefined;
}

function suggestCursor(pageable: Pageable): Paging | undefined {
  const tokens = listTokens(pageable);
  const leads = tokens.filter(namesNextPage);
  // Of `next` and `next.after`, the inner one is the cursor.
  const lead = leads.find(
    ({ expression }) => !leads.some((other) => other.expression.startsWith(`${expression}.`)),
  );
  const findTwin = ({ name }: Argument): ReplyField | undefined =>
    tokens.find((field) => field.name === `next${name}` || field.name === `nextpage${name}`);
  const findEcho = ({ name }: Argument): ReplyField | undefined =>
    tokens.find(
      (field) =>
        field.name === name && !isNumeric(field) && (names.CURSOR.test(name) || name === 'offset'),
    );
  const uncounted = pageable.arguments.filter((each) => !judgeCount(each, pageable));
  // Where nothing counts pages or items, a number under `next` can only be the next `from`.
  const isOnlyLead = lead && isNumeric(lead) && uncounted.length === pageable.arguments.length;
  const taker =
    // An offset that the reply names may be an item's id, and not a count.
    pageable.arguments.find((each) => findTwin(each) && judgeCount(each, pageable) !== 'page') ??
    uncounted.find(({ name }) => names.CURSOR.test(name) && name !== 'after') ??
    uncounted.find(({ name }) => /^(?:after|startingafter|start|token|page|offset)$/.test(name)) ??
    (isOnlyLead ? uncounted.find((each) => each.name === 'from' && isNumeric(each)) : undefined);
  if (!taker) return undefined;
  const alone = SAYS_ALONE.test(describe(taker)) && { alone: true };
  const next = (findTwin(taker) ?? lead ?? findEcho(taker))?.expression;
  // Some documents name the header only in the argument's description.
  const described = /\bheader/i.test(describe(taker))
    ? describe(taker)
        .toLowerCase()
        .match(/\w+(?:-\w+){2,}|x-\w+/g)
    : [];
  const nextHeader = [...pageable.headers, ...(described ?? [])].find(
    (name) => names.NEXT_HEADER.test(name) && !/prev|link$|ur[il]$/.test(name),
  );
  const source = next ? { next } : nextHeader && { nextHeader };
  return source ? { style: 'cursor', argument: taker.path, ...source, ...alone } : undefined;
}

function suggestStyle(pageable: Pageable): Paging | undefined {
  const { fields, headers, items, arguments: all } = pageable;
  if (items === undefined && !pageable.mayBeList) return undefined;
  if (headers.includes('link')) return { style: 'link' };
  const flag = fields.find(({ name, types }) => names.MORE.test(name) && types.has('boolean'));
  const more = flag && { more: flag.expression };
  const cursor = suggestCursor(pageable);
  if (cursor) return { ...cursor, ...more };

  const nextHeader = headers.find((name) => /next-?(?:page-?)?(?:link|ur[il])$/.test(name));
  if (nextHeader) return { style: 'link', nextHeader };
  const links = fields.filter((field) => namesNextPage(field) && field.types.has('string'));
  const link = links.find(isAddress);
  if (link) return { style: 'link', next: link.expression };

  // A bare `after` is often a time, unless the reply is built for paging.
  const after = all.find(
    ({ name }) => /^(?:start(?:ing)?after|afterid)$/.test(name) || (flag && name === 'after'),
  );
  const lastId =
    fields.find(({ name }) => name === 'lastid')?.expression ??
    (pageable.itemsHaveIds && `${items}[-1].id`);
  if (after && lastId) return { style: 'cursor', argument: after.path, next: lastId, ...more };

  for (const style of ['offset', 'page'] as const) {
    const argument = all.find((each) => judgeCount(each, pageable) === style);
    if (argument) return { style, argument: argument.path };
  }
  const bare = links.find(({ name }) => /^next(?:page)?$/.test(name));
  if (bare) return { style: 'link', next: bare.expression };
  return mentionsLinkHeader(pageable.operation) ? { style: 'link' } : undefined;
}

/** Leaves out what `applyRules` finds for each operation, so that one rule serves many. */
export function suggestRule(pageable: Pageable): Paging | undefined {
  const rule = readDeclaredRule(pageable) ?? suggestStyle(pageable);
  const totalHeader = pageable.headers.find((name) => names.TOTAL_HEADER.test(name));
  return rule && { ...rule, ...(totalHeader && { totalHeader }) };
}
