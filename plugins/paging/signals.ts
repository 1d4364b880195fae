// What a reply says of its list under the usual names, where the manifest names nothing.
import { isRecord } from '../../runtime/core/json.js';

export const TOTAL_HEADERS = [
  'x-total-count',
  'x-total',
  'total-count',
  'x-total-results',
  'x-total-items',
  'x-pagination-total-count',
  'x-wp-total',
];

const TOTAL =
  /^(?:total(?:count|items|results|entries|elements|records?|recordcount|rows|size|hits)?|odatacount|numfound)$/;
const MORE = /^(?:hasmore(?:items|results|pages)?|hasnext(?:page)?|more|istruncated)$/;
const LAST = /^(?:islast(?:page)?|last|lastpage)$/;
const PAGE = /^(?:page|currentpage|pagenumber|pageindex)$/;
const WRAPPER = /^(?:meta|metadata|paging|pagination|page|pageinfo|responsemetadata)$/;
const VERDICT = /^(?:ok|success)$/;
const COMPLAINT = /^(?:errors?|errormessages?|exception|fault)$/;
const REMARK = /^(?:message|msg|detail|reason)$/;

type Field = [name: string, value: unknown];

const fieldsOf = (value: unknown): Field[] =>
  Object.entries(isRecord(value) ? value : {}).map(([key, field]) => [
    key.toLowerCase().replace(/[^a-z]/g, ''),
    field,
  ]);

/** JMESPath's idea of truth, in which empty text, lists and objects are false. */
export function isTruthy(value: unknown): boolean {
  if (Array.isArray(value)) return value.length > 0;
  return isRecord(value) ? Object.keys(value).length > 0 : Boolean(value) || value === 0;
}

export function countIn(value: unknown): number | undefined {
  const isCount = /^(?:number|string)$/.test(typeof value) && /^\d{1,15}$/.test(String(value));
  return isCount ? Number(value) : undefined;
}

/** `holders` are the objects around the list, from the innermost to the reply itself. */
export function signalsIn(holders: unknown[]): { more?: boolean; total?: number; page?: number } {
  const fields = holders.flatMap(fieldsOf);
  for (const [name, value] of fields) if (WRAPPER.test(name)) fields.push(...fieldsOf(value));
  const flag = (pattern: RegExp): boolean | undefined =>
    fields.find(([name, value]) => pattern.test(name) && typeof value === 'boolean')?.[1] as
      | boolean
      | undefined;
  const isLast = flag(LAST);
  // Beside links or a number of pages, `count` is the whole list's. Elsewhere it is as often the
  // page's size.
  const isWhole = fields.some(([name]) => name === 'previous' || name === 'pages');
  const totals = fields.filter(([name]) => TOTAL.test(name) || (isWhole && name === 'count'));
  // A bare `total` beside `totalCount` is a sum of something else.
  totals.sort(([one], [other]) => other.length - one.length);
  return {
    page: countIn(fields.find(([name, value]) => PAGE.test(name) && !isRecord(value))?.[1]),
    more: flag(MORE) ?? (isLast === undefined ? undefined : !isLast),
    total: totals.map(([, value]) => countIn(value)).find((total) => total !== undefined),
  };
}

/** For a reply with no items: whether it tells of an error, and so is not the end of a list. */
export function tellsOfError(data: unknown): boolean {
  return fieldsOf(data).some(
    ([name, value]) =>
      (VERDICT.test(name) && value === false) ||
      (COMPLAINT.test(name) && value !== 0 && isTruthy(value)) ||
      (name === 'status' && /^(?:error|fail|nok|[45]\d\d$)/i.test(String(value))),
  );
}

/** APIs leave an empty list out. A record, a message or another list is not such a page. */
export function mayBeEmptyPage(data: unknown): boolean {
  if (!isRecord(data)) return data === null;
  const fields = fieldsOf(data);
  const isSuccess =
    fields.some(([name, value]) => VERDICT.test(name) && value === true) ||
    signalsIn([data]).total === 0;
  return !fields.some(
    ([name, value]) =>
      name === 'id' ||
      (Array.isArray(value) && value.length > 0) ||
      (REMARK.test(name) && !isSuccess && !/^(?:ok|success|null|)$/i.test(String(value))),
  );
}
