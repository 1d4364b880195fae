// One page of a list, as the router reads it from an unmasked reply.
import { LINKED_URL } from '../../runtime/client/index.js';
import { type Call, StateKey } from '../../runtime/core/index.js';

/** What turns a call into the call for another page. */
export interface Place {
  arguments?: Record<string, unknown>;
  url?: string;
}

/** Its items, places and addresses may hold a secret, so no surface shows them unchecked. */
export interface Page {
  /** False for a reply that is no page at all, such as an error. */
  isList: boolean;
  items: unknown[];
  /** Where the items are, if a path of keys leads there. */
  keys?: string[];
  /** How many items come before it, where the call alone says so. */
  start?: number;
  next?: Place;
  /** `next` is page 1, after a call that named no page. It is this page again, or the second. */
  mayRepeat?: boolean;
  /** The address that was asked, and the one that a Link header or the reply names as next. */
  url?: string;
  link?: string;
  /** The link names a withheld field, so neither it nor its arguments may be shown. */
  isLinkWithheld?: boolean;
  /** What the rule's `next` found in the reply. */
  cursor?: unknown;
  /** The fields that lead to the next page under one of the usual names. */
  leads: string[][];
  /** Its envelope's status codes, and its other fields' names unless it has an empty list. */
  outline: string[];
  /** A 200 with nothing in it, as a proxy may send. */
  isEmptyBody?: boolean;
  /** The page size that the call asked for, if it plainly did. */
  size?: number;
  /** Whether the reply says that more pages follow. */
  more?: boolean;
  total?: number;
}

/** On a result: reads its reply as a page, as it was before anything was masked or withheld. */
export const PAGE = new StateKey<() => Promise<Page>>('page');
/** On a call whose maker goes on to the next page, and so needs no note about it. */
export const IS_FOLLOWED = new StateKey<true>('is followed');

export const moveTo = (call: Call, place: Place): Call =>
  LINKED_URL.with({ ...call, arguments: { ...call.arguments, ...place.arguments } }, place.url);
