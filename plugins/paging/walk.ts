// Decides after each page whether a list goes on, has ended, or cannot be had whole.
import type { RoutedCall } from '../../runtime/core/call.js';
import type { Paging } from '../../runtime/core/declarations.js';
import { stringifyJson } from '../../runtime/core/json.js';
import { ALL_PAGES_ADVICE } from '../../runtime/core/lists.js';
import { digestOf } from './digest.js';
import type { Page, PagePlace } from './page.js';

/** What the pages so far have shown. A step leaves it usable, so a page can be read again. */
export interface Trail {
  pages: number;
  /** The items so far, repeats aside. Unknown if the walk began in the middle. */
  seen: number | undefined;
  total: number | undefined;
  /** What the latest page said of the next one, by a flag and by a link. */
  more: boolean | undefined;
  isLinked: boolean;
  /** The number of the first page that had each digest. */
  digests: Map<string, number>;
  firstItems?: Set<string> | undefined;
  /** The latest pages that repeat earlier ones, and their items. */
  repeats: number;
  repeatedItems: number;
  /** The latest pages that brought nothing new, although each named another. */
  idle: number;
  lastDigest?: string;
  lastPlace?: string;
}

export interface Step {
  trail: Trail;
  /** Absent at the end. */
  next?: PagePlace | undefined;
  /** `doubtful` items repeat earlier ones, and count only if a later page is `new`. */
  items: 'new' | 'doubtful' | 'none';
  /**
   * The reply suggests that this is the last page, in words that the manifest does not vouch for.
   */
  seemsLast?: boolean;
  /** Why the list is not whole. */
  fault?: string | undefined;
}

/** Equal pages may be real, so a few are read to see whether the list moves on. */
const MAX_REPEATS = 2;
const MAX_REPEATS_WHILE_OWED = 8;
const MAX_IDLE_PAGES = 1000;

const isCounted = ({ style }: Paging): boolean => style === 'offset' || style === 'page';

export const startTrail = ({ start }: Page): Trail => ({
  pages: 0,
  seen: start,
  total: undefined,
  more: undefined,
  isLinked: false,
  digests: new Map(),
  repeats: 0,
  repeatedItems: 0,
  idle: 0,
});

/** Says how the API has told of items that have not come, if it has. */
function owed({ more, seen, total }: Pick<Trail, 'more' | 'seen' | 'total'>): string | undefined {
  if (seen !== undefined && total !== undefined && seen < total)
    return `it gives a total of ${total} (if that is not the list's length, set paging.total in the manifest)`;
  return more ? 'it said that there are more' : undefined;
}

/**
 * A list may change while it is read. With a cursor that loses nothing, so the smallest total is
 * the one to reach. With a count, a removed item moves another onto a page that was already read.
 */
function totalAfter(trail: Trail, { total }: Page, paging: Paging): number | undefined {
  if (total === undefined || trail.total === undefined) return total ?? trail.total;
  return (isCounted(paging) ? Math.max : Math.min)(total, trail.total);
}

/** Whether an error in place of the next page only says that the list has ended. */
export function endsList({ trail, seemsLast }: Step, paging: Paging, status = 0): boolean {
  if (owed({ ...trail, seen: trail.seen && trail.seen + trail.repeatedItems })) return false;
  if (seemsLast) return [400, 404, 416, 422].includes(status);
  return isCounted(paging) && !trail.isLinked && [404, 416].includes(status);
}

function afterRepeat(before: Trail, trail: Trail, page: Page, paging: Paging, of: number): Step {
  const debt = owed(trail);
  const isDone = trail.seen === trail.total && trail.total !== undefined && !trail.more;
  if (!isDone && trail.repeats < (debt ? MAX_REPEATS_WHILE_OWED : MAX_REPEATS))
    return { trail, next: page.next, items: 'doubtful' };
  // Some APIs give their last page for any place past it. A cursor that leads back is another case.
  const isLastAgain = isCounted(paging) || (of > 0 && page.digest === before.lastDigest);
  if (!debt && (isDone || isLastAgain)) return { trail, items: 'none' };
  const fault = `The API gives the same page again${debt ? `, although ${debt}` : ' in place of the next'}.`;
  return { trail, items: 'none', fault };
}

/** Some APIs give everything when no page is named, and a part of it again as page 2. */
function isPartOfFirst({ pages, firstItems }: Trail, page: Page): boolean {
  if (pages !== 1 || !firstItems || page.count === 0 || page.count >= firstItems.size) return false;
  return page.itemDigests()?.every((digest) => firstItems.has(digest)) ?? false;
}

export function stepOver(before: Trail, page: Page, paging: Paging): Step {
  const counted = isCounted(paging);
  const place = counted ? '' : stringifyJson(page.next);
  const digest = digestOf(page.digest + place);
  const earlier = before.digests.get(digest) ?? before.pages;
  before.digests.set(digest, Math.min(earlier, before.pages));
  const isRepeat = earlier < before.pages && page.next !== undefined;
  const trail: Trail = {
    ...before,
    pages: before.pages + 1,
    total: totalAfter(before, page, paging),
    // A page with no items and no flag does not take back what the one before it promised.
    more: page.more ?? (page.count === 0 ? before.more : undefined),
    isLinked: page.link !== undefined,
    firstItems: undefined,
    lastDigest: page.digest,
    lastPlace: place,
  };

  if (isRepeat && page.more !== false && page.count > 0) {
    trail.repeats++;
    trail.repeatedItems += page.count;
    return afterRepeat(before, trail, page, paging, earlier);
  }
  // The last page again, with the same flag, brings nothing.
  if (isRepeat && page.count > 0 && before.more !== true) return endOf(trail, 'none');
  if (counted && !owed(before) && isPartOfFirst(before, page)) return { trail, items: 'none' };
  if (page.hasIds && counted && (before.repeats > 0 || isRepeat))
    return { trail, items: 'none', fault: 'The API gave one page twice, so another may be lost.' };

  if (trail.seen !== undefined) trail.seen += before.repeatedItems + page.count;
  trail.repeats = trail.repeatedItems = 0;
  trail.idle = page.count === 0 || page.digest === before.lastDigest ? before.idle + 1 : 0;
  if (counted && before.pages === 0) {
    const digests = new Set(page.itemDigests());
    if (digests.size === page.count) trail.firstItems = digests;
  }

  const reachesTotal = trail.total !== undefined && trail.seen === trail.total;
  const wasPromised = before.pages > 0 && (!counted || before.isLinked);
  if (page.isEmptyBody && wasPromised && !reachesTotal)
    return {
      trail,
      items: 'new',
      fault: 'The API named a next page, and gave an empty reply for it.',
    };
  // Some APIs give the page's own length as the total, so a first page proves nothing by it.
  const endsByTotal = reachesTotal && !trail.more && trail.total !== page.count;
  const isVouched = Boolean(paging.total || paging.totalHeader);
  const staysEmpty = page.count === 0 && (isRepeat || place === before.lastPlace);
  if (!page.next || staysEmpty) return endOf(trail, 'new');
  if ((paging.more && page.more === false) || (isVouched && endsByTotal))
    return endOf(trail, 'new');
  if (trail.idle >= MAX_IDLE_PAGES)
    return { trail, items: 'new', fault: `${MAX_IDLE_PAGES} pages in a row brought nothing new.` };
  // A page of a round number of items may be a full one.
  const mayBeFull = page.count % 5 === 0 || page.count === page.size;
  const saysLast = paging.more ? !page.more : page.more === false;
  const seemsLast =
    !owed(trail) && (saysLast || endsByTotal || (reachesTotal && counted && !mayBeFull));
  return { trail, next: page.next, items: 'new', seemsLast };
}

function endOf(trail: Trail, items: Step['items']): Step {
  const debt = owed(trail);
  return { trail, items, fault: debt && `The API gives no further page, although ${debt}.` };
}

/** What to tell a caller who has read only this page, if it may not be the last. */
export function describeRest(page: Page, call: RoutedCall): string | undefined {
  const { paging } = call.capability;
  const start = `${call.id} gave one page.`;
  if (!paging)
    return page.next && `${start} There are more pages. Ask for them by its own arguments.`;
  const { trail, next, seemsLast, fault } = stepOver(startTrail(page), page, paging);
  if (page.kind === 'other' || (!fault && (!next || seemsLast))) return undefined;
  const isSure = !isCounted(paging) || trail.isLinked || owed(trail);
  const rest = isSure ? 'There are more pages.' : 'There may be more.';
  return [start, rest, ALL_PAGES_ADVICE.get(call)].filter(Boolean).join(' ');
}
