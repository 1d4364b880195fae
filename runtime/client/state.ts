// What a router step may tell the HTTP client about one call, and what it learns of the reply.
import { StateKey } from '../core/keys.js';

/** It is not masked. Its parts are functions, so that printing a result shows none of them. */
export interface ReplyHead {
  status: number;
  /** The address that answered. It may hold a credential. */
  url(): string;
  header(name: string): string | undefined;
  /** All but the cookies. */
  headers(): Record<string, string>;
}

/** On the result of an endpoint. */
export const REPLY_HEAD = new StateKey<ReplyHead>('reply head');
/** On a call: headers such as If-Match. One that the caller or the manifest gives wins. */
export const REQUEST_HEADERS = new StateKey<Record<string, string>>('request headers');
/** On a call: this write may be sent again, as one with an idempotency key may. */
export const SAFE_TO_RETRY = new StateKey<boolean>('safe to retry');
/** On a call: an address that a reply named, such as the next page's, to ask in place of its own. */
export const LINKED_URL = new StateKey<string>('linked URL');
/** On an error: the API gave only a status, and a body that says nothing. */
export const IS_BARE = new StateKey<true>('is bare');

/** On an error: a web page came in place of data. */
export const IS_WEB_PAGE = new StateKey<true>('is a web page');
