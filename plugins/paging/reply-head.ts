// Carries what paging needs of a reply to the router, which puts the page in its place.

import { headerOf, type Reply, urlOf } from '../../runtime/client/transport/exchange.js';
import type { Interceptor } from '../../runtime/core/call.js';
import type { Deadline } from '../../runtime/core/deadline.js';
import type { Result } from '../../runtime/core/result.js';

export function withReplyHead(result: Result, reply: Reply): Result {
  const header = (name: string): string | undefined => headerOf(reply, name.toLowerCase());
  return { head: { status: reply.status, url: () => urlOf(reply.request), header }, ...result };
}

/** By the call's deadline, which stays the same object when an interceptor copies the call. */
const pages = new WeakMap<Deadline, Result['page']>();

/**
 * The router's innermost step. It sees the reply before anything is masked or withheld, so the next
 * page is asked for with the real cursor. Nothing is read until a surface asks for the page.
 */
export const attachPage: Interceptor = (next) => async (call) => {
  const { head, ...result } = await next(call);
  const { paging, mutates } = call.capability;
  if (mutates || call.dryRun || !(paging || head?.header('link'))) return result;
  const page: Result['page'] = async () =>
    (await import('./read-page.js')).readPage(call, result, head);
  pages.set(call.deadline, page);
  return { ...result, page };
};

/** Stands outside the app's own interceptors, which may return a result of their own making. */
export const restorePage: Interceptor = (next) => async (call) => {
  const result = await next(call);
  const page = result.page ?? pages.get(call.deadline);
  return page ? { ...result, page } : result;
};
