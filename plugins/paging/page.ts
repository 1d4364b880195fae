// One page of a list, as the router reads it from an unmasked reply.
import { StateKey } from '../../runtime/core/keys.js';

/** On a result: reads its reply as a page, as it was before anything was masked or withheld. */
export const PAGE = new StateKey<() => Promise<Page>>('page');
/** On a call whose maker goes on to the next page, and so needs no note about it. */
export const IS_FOLLOWED = new StateKey<true>('is followed');

export type { ReplyHead } from '../../runtime/client/state.js';

/** What turns a call into the call for another page. */
export interface PagePlace {
  arguments?: Record<string, unknown>;
  pageUrl?: string;
}

/** Its places and addresses may hold a secret, so a surface shows none that it has not checked. */
export interface Page {
  /** `blank` is a reply that leaves the list out. `other` is no page at all, such as an error. */
  kind: 'list' | 'blank' | 'other';
  count: number;
  /** How many items come before it, where the call alone says so. */
  start?: number;
  /** Equal for pages of equal items. */
  digest: string;
  /** One for each item, unless the page is huge. */
  itemDigests(): string[] | undefined;
  /** Items with ids cannot rightly come twice. */
  hasIds: boolean;
  next?: PagePlace;
  /** The address that was asked, and the one that a Link header or the reply names as next. */
  url?: string;
  link?: string;
  /** The link names a withheld field, so neither it nor its arguments may be shown. */
  isLinkWithheld?: boolean;
  /** A 200 with nothing in it, as a proxy may send. */
  isEmptyBody?: boolean;
  /** The page size that the call asked for, if it plainly did. */
  size?: number;
  /** Whether the reply says that more pages follow. */
  more?: boolean;
  total?: number;
}

/** Stands for a page of a read that declares no paging, whose items cannot be found. */
export const UNREAD_PAGE: Page = {
  kind: 'list',
  count: 0,
  digest: '',
  itemDigests: () => undefined,
  hasIds: false,
};
