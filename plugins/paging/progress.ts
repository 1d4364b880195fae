// Decides after each page whether a list goes on, has ended, or cannot be had whole.
import { IS_BARE } from '../../runtime/client/index.js';
import { type CapsmithError, isRecord, type Paging } from '../../runtime/core/index.js';
import type { Page, Place } from './page.js';
import { digest, findId, findRepeats, type Mark, markItem, WINDOW } from './repeats.js';

/** What the pages so far have shown. A step leaves it usable, so a page can be read again. */
export interface Progress {
  /** The latest page's own facts. Absent before the first. */
  last?: {
    digest: string;
    place: string;
    isLinked: boolean;
    isShort: boolean;
    mayRepeat?: boolean;
  };
  pages: number;
  /** Where the first page had its items. */
  keys?: string[];
  outline: Page['outline'];
  /** The items so far, repeats aside. NaN if the walk began in the middle. */
  seen: number;
  dropped: number;
  largestPage: number;
  firstTotal?: number;
  total?: number;
  more?: boolean;
  /** The reply suggests that it is the last, in words that the manifest does not vouch for. */
  seemsLast?: boolean;
  /** The number of the first page that had each digest. */
  digests: Map<string, number>;
  /** The latest items. Absent once a page has shown that this list may hold an item twice. */
  recent?: Mark[];
  /** The latest pages that equal earlier ones, and their items. */
  equalPages: number;
  equalItems: number;
  /** The latest pages that brought nothing new, although each named another. */
  idlePages: number;
}

export interface Step {
  progress: Progress;
  /** Absent at the end. */
  next?: Place;
  /** A `doubtful` page equals an earlier one, and counts only if a later page is `new`. */
  verdict: 'new' | 'doubtful' | 'repeated';
  /** The positions of the items of a new page that came before. */
  repeats?: Set<number>;
  /** Why the list is not whole. */
  fault?: string;
}

/** Equal pages may be real, so a few are read to see whether the list moves on. */
const MAX_EQUAL_PAGES = 2;
const MAX_EQUAL_PAGES_WHILE_MISSING = 8;
const MAX_IDLE_PAGES = 1000;

const isCounted = ({ style }: Paging): boolean => style === 'offset' || style === 'page';

export const startProgress = ({ start = Number.NaN, total, keys, outline }: Page): Progress => ({
  pages: 0,
  keys,
  outline,
  seen: start,
  dropped: 0,
  largestPage: 0,
  firstTotal: total,
  digests: new Map(),
  recent: [],
  equalPages: 0,
  equalItems: 0,
  idlePages: 0,
});

/** How far the total is off. An item that was added behind us pushed another into a later page. */
function countMissing({ seen, dropped, total = Number.NaN, firstTotal = total }: Progress): number {
  return total - seen - Math.min(dropped, Math.max(total - firstTotal, 0));
}

/** Says how the API has told of items that have not come, if it has. */
export function explainMissing(progress: Progress): string | undefined {
  if (countMissing(progress) > 0)
    return `it gives a total of ${progress.total} (if that is not the list's length, set paging.total in the manifest)`;
  return progress.more ? 'it said that there are more' : undefined;
}

/** Whether anything but its own failure says that the page after these is past the end. */
function expectsEnd(progress: Progress, paging: Paging, isUsualEnd: boolean): boolean {
  const { last, seemsLast, seen, equalItems } = progress;
  if (explainMissing({ ...progress, seen: seen + equalItems })) return false;
  if (seemsLast || countMissing(progress) === 0) return true;
  return isCounted(paging) && !last?.isLinked && (isUsualEnd || Boolean(last?.isShort));
}

/** Whether an error in place of the next page only says that the list has ended. */
export function endsList(progress: Progress, paging: Paging, error: CapsmithError): boolean {
  const { apiStatus = 0 } = error;
  const isUsualEnd =
    apiStatus === paging.end ||
    apiStatus === 416 ||
    (apiStatus === 404 && Boolean(IS_BARE.get(error)));
  const statuses = progress.seemsLast ? [400, 404, 422] : [404];
  if (progress.seemsLast && countMissing(progress) === 0) statuses.push(500);
  return (isUsualEnd || statuses.includes(apiStatus)) && expectsEnd(progress, paging, isUsualEnd);
}

function end(progress: Progress, step: Pick<Step, 'verdict' | 'repeats'>): Step {
  // Items that were added since the first page may lie behind us.
  const { total = Number.NaN, firstTotal = total } = progress;
  const missing = explainMissing({ ...progress, total: Math.min(total, firstTotal) });
  return {
    progress,
    ...step,
    fault: missing && `The API gives no further page, although ${missing}.`,
  };
}

function stepOverEqualPage(progress: Progress, page: Page, isLastAgain: boolean): Step {
  progress.equalPages++;
  progress.equalItems += page.items.length;
  const missing = explainMissing(progress);
  const isDone = countMissing(progress) === 0 && !progress.more;
  if (!isDone && progress.equalPages < (missing ? MAX_EQUAL_PAGES_WHILE_MISSING : MAX_EQUAL_PAGES))
    return { progress, next: page.next, verdict: 'doubtful' };
  if (!missing && (isDone || isLastAgain)) return { progress, verdict: 'repeated' };
  const fault = `The API gives the same page again${missing ? `, although ${missing}` : ' in place of the next'}.`;
  return { progress, verdict: 'repeated', fault };
}

/** Counts a page's items into `progress`, and gives the positions of those that came before. */
function countItems(
  progress: Progress,
  { items }: Page,
  marks: Mark[],
  shifts: boolean,
): Set<number> {
  if (new Set(marks.map(({ identity }) => identity)).size < marks.length)
    progress.recent = undefined;
  // Equal numbers or words may well be real, and so may equal records one to a page.
  const canTell =
    shifts || (progress.largestPage > 1 && (isRecord(items[0]) || progress.last?.isShort));
  const repeats = findRepeats(marks, (canTell && progress.recent) || [], shifts);
  // New items that stand before a repeat were added at the front, and bring the end no nearer.
  const fresh = repeats.has(items.length - 1) ? 0 : items.length - repeats.size;
  const added = [
    ...marks.filter((_, index) => !repeats.has(index)),
    ...items.slice(WINDOW).slice(-WINDOW).map(markItem),
  ];
  if (fresh > 0) progress.recent &&= [...progress.recent, ...added].slice(-2 * WINDOW);
  progress.seen += progress.equalItems + fresh;
  progress.dropped += items.length - fresh;
  progress.equalPages = progress.equalItems = 0;
  return repeats;
}

export function advance(before: Progress, page: Page, paging: Paging): Step {
  const { items, next, mayRepeat, size = 0 } = page;
  const count = items.length;
  if (count > 0 && before.keys && `${page.keys}` !== `${before.keys}`)
    return {
      progress: before,
      verdict: 'repeated',
      fault: 'A page holds another list than the first did. Set paging.items in the manifest.',
    };
  const counted = isCounted(paging);
  const marks = items.slice(0, WINDOW).map(markItem);
  const last = {
    digest: digest([count, marks]),
    place: counted ? '' : digest(next),
    isLinked: Boolean(page.link) || (counted && page.leads.length > 0),
    // A round number below the size that was asked may be the API's own limit.
    isShort: count < before.largestPage || (count < size && count % 10 > 0),
    mayRepeat,
  };
  if (before.last?.mayRepeat && last.digest === before.last.digest)
    return { progress: { ...before, last }, next, verdict: 'new', repeats: new Set(items.keys()) };

  // A list may change while it is read. With a cursor that loses nothing, so the smallest total is
  // the one to reach. With a count, a removed item moves another onto a page that was already read.
  const totals = [before.total ?? [], page.total ?? []].flat();
  const progress: Progress = {
    ...before,
    last,
    pages: before.pages + 1,
    largestPage: Math.max(before.largestPage, count),
    total: totals.length > 0 ? (counted ? Math.max : Math.min)(...totals) : undefined,
    // A page with no items and no flag does not take back what the one before it promised.
    more: page.more ?? (count === 0 ? before.more : undefined),
    seemsLast: false,
  };
  const hasGrown = Number(page.total) > Number(before.firstTotal) + before.dropped;
  const earlier = before.digests.get(last.digest + last.place) ?? before.pages;
  before.digests.set(last.digest + last.place, Math.min(earlier, before.pages));
  const isEqual = earlier < before.pages && next !== undefined && !(hasGrown && counted);
  if (isEqual && count > 0 && page.more !== false) {
    // Some APIs give their last page for any place past it. A cursor that leads back is a fault.
    const isLastAgain = counted || (earlier > 0 && last.digest === before.last?.digest);
    return stepOverEqualPage(progress, page, isLastAgain);
  }
  if (isEqual && count > 0 && !before.more) return end(progress, { verdict: 'repeated' });
  if (counted && findId(items[0]) !== undefined && (isEqual || before.equalPages > 0))
    return {
      progress,
      verdict: 'repeated',
      fault: 'The API gave one page twice, so another may be lost.',
    };

  const shifts = hasGrown || Boolean(before.last?.mayRepeat && isRecord(items[0]));
  const repeats = countItems(progress, page, marks, shifts);
  const isStale = count === 0 || repeats.has(count - 1);
  progress.idlePages = isStale || last.digest === before.last?.digest ? before.idlePages + 1 : 0;

  const step = { progress, verdict: 'new', repeats } as const;
  // An error may come with the status 200, in an envelope that is unlike the first page's.
  const isUnlike = count === 0 && page.outline.some((part) => !before.outline.includes(part));
  const oddity = page.isEmptyBody ? 'an empty reply' : isUnlike && 'an error or another reply';
  if (oddity && before.last && !expectsEnd(before, paging, paging.end === 'empty'))
    return { ...step, fault: `The API gave ${oddity} in place of the next page.` };
  // Some APIs give the page's own length as the total, so a first page proves nothing by it.
  const reachesTotal = countMissing(progress) === 0;
  const endsByTotal = reachesTotal && !progress.more && progress.total !== count;
  const isStuck =
    count === 0
      ? isEqual || last.place === before.last?.place
      : isStale && last.isShort && !explainMissing(progress);
  const isVouchedEnd =
    (paging.more && page.more === false) || ((paging.total || paging.totalHeader) && endsByTotal);
  if (!next || isStuck || isVouchedEnd) return end(progress, step);
  if (progress.idlePages >= MAX_IDLE_PAGES)
    return { ...step, fault: `${MAX_IDLE_PAGES} pages in a row brought nothing new.` };
  // A page of a round number of items may be a full one.
  const mayBeFull = count % 5 === 0 || count === size;
  const saysLast = paging.more ? !page.more : page.more === false;
  progress.seemsLast =
    !explainMissing(progress) &&
    (saysLast || endsByTotal || (reachesTotal && counted && !mayBeFull));
  return { ...step, next };
}
