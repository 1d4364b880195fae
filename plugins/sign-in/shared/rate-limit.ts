// Limits the requests that need no token, by sender and in all. Each process counts for itself, so
// a flood never reaches the store.
import ipaddr from 'ipaddr.js';
import { type HttpRequest, Refusal } from '../../../runtime/http/http.js';
import { isPublicAddress } from '../../pages/public-address.js';

const WINDOW_MS = 60_000;
/** A sign-in takes four, and a whole office may share one address. */
const MAX_PER_SENDER = 300;
const MAX_IN_ALL = 6000;

/** A private address may be a balancer's, so the last public one on the way counts. */
function senderOf(request: HttpRequest): string {
  const forwarded = request.header('x-forwarded-for')?.split(',') ?? [];
  const way = [...forwarded, request.remoteAddress ?? ''].map((hop) => hop.trim());
  const sender = way.findLast(isPublicAddress) ?? way[0] ?? '';
  if (!ipaddr.isValid(sender)) return '';
  const address = ipaddr.process(sender);
  // One subscriber has a whole /64.
  return address.toByteArray().slice(0, 8).join();
}

/** The function counts a request, and throws if it is one too many. */
export function createRateLimit(): (request: HttpRequest) => void {
  const counts = new Map<string, number>();
  let total = 0;
  let endsAt = 0;
  return (request) => {
    if (performance.now() >= endsAt) {
      counts.clear();
      [total, endsAt] = [0, performance.now() + WINDOW_MS];
    }
    const sender = senderOf(request);
    const count = counts.get(sender) ?? 0;
    if (count >= MAX_PER_SENDER || total >= MAX_IN_ALL)
      throw new Refusal('overloaded', 'There are too many sign-ins. Try again in a minute.', {
        headers: { 'retry-after': `${Math.ceil((endsAt - performance.now()) / 1000)}` },
      });
    counts.set(sender, count + 1);
    total++;
  };
}
