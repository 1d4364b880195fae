// Which of an API's paging rules an operation takes.
import { CURSOR, MORE } from '../../plugins/paging/names.js';
import { parsePath } from '../../plugins/paging/paths.js';
import { distinctBy } from '../../runtime/core/collections.js';
import type { JsonSchema, Paging } from '../../runtime/core/declarations.js';
import { isEqualJson } from '../../runtime/core/json.js';
import { once } from '../../runtime/core/once.js';
import { didYouMean } from '../../runtime/core/suggestion.js';
import type { ApiLock } from '../import/lock.js';
import type { Locate } from '../manifest/format.js';
import { inputKey, nameArguments } from '../naming/argument-names.js';
import type { ApiDocument, Operation } from '../openapi/document.js';
import type { Problem } from '../problems.js';
import { readDeclaredRule } from './declared.js';
import { describePageable, type Pageable } from './pageable.js';
import { judgeCount, mentionsLinkHeader, suggestRule } from './suggest.js';

const isByLastItem = (rule: Paging): boolean =>
  rule.style === 'cursor' && Boolean(rule.next?.endsWith('[-1].id'));

const documentedHeaders = new WeakMap<ApiDocument, Set<string>>();

/** A header that the document never mentions is the user's own knowledge. */
function maySend(header: string, { headers, document }: Pageable): boolean {
  const documented =
    documentedHeaders.get(document) ??
    new Set(
      document.operations.flatMap((each) => [
        ...each.shape().responseHeaders,
        mentionsLinkHeader(each) ? 'link' : '',
      ]),
    );
  documentedHeaders.set(document, documented);
  return headers.includes(header.toLowerCase()) || !documented.has(header.toLowerCase());
}

function hasField(expression: string | undefined, pageable: Pageable): boolean {
  const start = expression?.match(/^(?:[\w.]|"[^"]*")*/)?.[0];
  if (!expression) return true;
  return start ? pageable.find(parsePath(start) ?? ['']) !== undefined : pageable.items === '';
}

function fits(rule: Paging, pageable: Pageable): boolean {
  const { mayBeList, fields } = pageable;
  if (!mayBeList && (rule.items ? !hasField(rule.items, pageable) : pageable.items === undefined))
    return false;
  const own = suggestRule(pageable);
  if (rule.style === 'link') {
    if (own?.style === 'link' && !own.next && !rule.next && own.nextHeader === rule.nextHeader)
      return true;
    if (!rule.next) return !mayBeList && maySend(rule.nextHeader ?? 'link', pageable);
    // One API may use the name `next` for an address, for a token, and for an object that holds one.
    const isCursor = own?.style === 'cursor' && `${own.next}.`.startsWith(`${rule.next}.`);
    return hasField(rule.next, pageable) && !isCursor;
  }
  const argument = pageable.arguments.find(
    ({ path }) => path === rule.argument || rule.argument.startsWith(`${path}.`),
  );
  if (!argument) return false;
  if (rule.style !== 'cursor') {
    // The same name may count pages in one operation, items in another, and be a cursor in a third.
    const counts = argument.path === rule.argument ? judgeCount(argument, pageable) : undefined;
    if (argument.path === rule.argument && argument.types.has('object')) return false;
    if (counts) return counts === rule.style || own?.style !== counts;
    return (
      !(own?.style === 'cursor' && own.argument === rule.argument) && !CURSOR.test(argument.name)
    );
  }
  if (rule.nextHeader) return isEqualJson(rule, own) || maySend(rule.nextHeader, pageable);
  if (isByLastItem(rule))
    return pageable.itemsHaveIds && hasField(rule.next, pageable) && hasField(rule.more, pageable);
  if (hasField(rule.next, pageable)) return hasField(rule.more, pageable);
  // A document often leaves the cursor out of some replies that have it. With a flag for more
  // pages, a cursor that is really missing is noticed.
  const holder = rule.next?.slice(0, Math.max(rule.next.lastIndexOf('.'), 0));
  const isLikely =
    holder && (hasField(holder, pageable) || fields.some(({ name }) => MORE.test(name)));
  return !own && (mayBeList || Boolean(isLikely && hasField(rule.more, pageable)));
}

/** The number of the first page or item, where the document says so. */
function findFirst(
  { default: preset, minimum, description = '' }: JsonSchema,
  style: string,
): number | undefined {
  if (/^[01]$/.test(`${preset}`)) return Number(preset);
  const stated =
    /\b(zero|0|one|1)[- ](?:based|indexed)|\b(?:start\w*|count\w*|first \w+ is) (?:at |from |with )?(zero|0|one|1)\b/i.exec(
      description,
    );
  if (stated) return /one|1/i.test(stated[1] ?? stated[2] ?? '') ? 1 : 0;
  // An offset of at least 1 may still count from 0, which is asked for by leaving it out.
  return style === 'page' && (minimum === 0 || minimum === 1) ? minimum : undefined;
}

/** The first rule that fits, unless the document declares another of them for this operation. */
function chooseRule(rules: Paging[], pageable: Pageable): Paging | undefined {
  const declared = readDeclaredRule(pageable);
  return (
    rules.find(({ totalHeader, ...rule }) => isEqualJson(rule, declared)) ??
    rules.find((rule) => fits(rule, pageable))
  );
}

/** Without `rules`, the operation's own suggestion holds. */
export function applyRules(rules: Paging[] | undefined, pageable: Pageable): Paging | undefined {
  const rule = rules ? chooseRule(rules, pageable) : suggestRule(pageable);
  if (!rule) return undefined;
  const schema =
    (rule.style === 'page' || rule.style === 'offset') &&
    pageable.arguments.find(({ path }) => path === rule.argument)?.schema;
  const first = schema ? findFirst(schema, rule.style) : undefined;
  const isUsual = first === undefined || (first === 0 && rule.style === 'offset');
  return {
    ...rule,
    ...(!rule.items && pageable.items && { items: pageable.items }),
    ...(!isUsual && !('first' in rule) && { first }),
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

/** A rule counts as used even by an operation that the manifest leaves out. */
export function checkRules(
  rules: Paging[],
  document: ApiDocument,
  lock: () => ApiLock,
  locate?: Locate,
): Problem[] {
  if (rules.length === 0) return [];
  const describe = (operation: Operation): Pageable => {
    const { inputs } = operation.shape();
    const names = nameArguments(inputs, lock()[`${operation.method} ${operation.path}`]?.arguments);
    return describePageable(
      operation,
      inputs.map((input) => [names[inputKey(input)] as string, input]),
      document,
    );
  };
  const pageables = document.operations.map((operation) => once(() => describe(operation)));
  return rules.flatMap((rule, index) => {
    if (pageables.some((pageable) => chooseRule([rule], pageable()))) return [];
    const known = pageables.flatMap((pageable) => pageable().arguments.map(({ path }) => path));
    if (rule.style !== 'link' && !known.includes(rule.argument))
      return {
        place: locate?.('paging', index, 'argument'),
        message: `No operation has the argument "${rule.argument}".${didYouMean(rule.argument, known) || ' Correct or remove this rule.'}`,
      };
    return {
      place: locate?.('paging', index),
      message:
        'This paging rule fits no operation: the document shows no list with all that it names. Correct or remove it, or set it as "paging" under an operation, where it needs no fit.',
    };
  });
}
