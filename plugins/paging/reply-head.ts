// Carries what paging needs of a reply to the router, which puts the page in its place.

import { REPLY_HEAD } from '../../runtime/client/state.js';
import type { Interceptor } from '../../runtime/core/call.js';
import type { Deadline } from '../../runtime/core/deadline.js';
import { withMeta } from '../../runtime/core/result.js';
import { IS_FOLLOWED, PAGE, type Page } from './page.js';

/** By the call's deadline, which stays the same object when an interceptor copies the call. */
const pages = new WeakMap<Deadline, () => Promise<Page>>();

/**
 * The router's innermost step. It sees the reply before anything is masked or withheld, so the next
 * page is asked for with the real cursor. Nothing is read until a surface asks for the page.
 */
export const attachPage: Interceptor = (next) => async (call) => {
  const result = await next(call);
  const head = REPLY_HEAD.get(result);
  const { paging, mutates } = call.capability;
  if (mutates || call.dryRun || !(paging || head?.header('link'))) return result;
  const page = async (): Promise<Page> =>
    (await import('./read-page.js')).readPage(call, result, head);
  pages.set(call.deadline, page);
  return PAGE.with(result, page);
};

/**
 * Tells every surface when a result is only one page. It stands outside the app's own
 * interceptors, which may return a result of their own making.
 */
export const notePage: Interceptor = (next) => async (call) => {
  const answer = await next(call);
  const read = pages.get(call.deadline);
  if (!read) return answer;
  const result = PAGE.with(answer, read);
  if (IS_FOLLOWED.get(call)) return result;
  const note = (await import('./walk.js')).describeRest(await read(), call);
  return note ? withMeta(result, { notes: [note] }) : result;
};
