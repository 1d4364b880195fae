// Gives a result what paging needs of the reply that it came from.
import { httpUrl } from '../../core/http-syntax.js';
import type { Result } from '../../core/result.js';
import { headerOf, type Reply, urlOf } from '../transport/exchange.js';
import { nextLinkIn } from './link-header.js';

export function withReplyHead(result: Result, reply: Reply): Result {
  const link = headerOf(reply, 'link');
  const nextUrl = link && httpUrl(nextLinkIn(link), urlOf(reply.request))?.href;
  return nextUrl ? { ...result, nextUrl } : result;
}
