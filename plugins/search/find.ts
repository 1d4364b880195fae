// Answers a search: which capabilities serve these queries.
import type { Cache, Call, Caller, Context, SearchEntry } from '../../runtime/core/index.js';
import { distinctBy, getDomain, isWithinAccess, shorten, tally } from '../../runtime/core/index.js';
import { dropPrefix, printLiteral } from './notation.js';
import { Ranker } from './ranker.js';
import { listVocabulary, showResults } from './results.js';

type Arguments = { query?: string; queries?: string[]; limit?: number };

const DEFAULT_RESULTS = 10;
/** The least that each of several queries gets by default, and the most that a miss gets. */
const RESULTS_PER_QUERY = 3;
const MAX_QUOTED_LENGTH = 40;

/** The best of each list, then the second of each, and so on. */
function interleave(lists: SearchEntry[][]): SearchEntry[] {
  const ranked = lists.flatMap((list) => list.map((item, rank) => ({ item, rank })));
  ranked.sort((one, other) => one.rank - other.rank);
  return distinctBy(ranked, ({ item }) => item.id).map(({ item }) => item);
}

/** What one caller may see. Nothing else shapes their results. */
async function listEntries(context: Context, caller: Caller): Promise<SearchEntry[]> {
  const { access } = context.limit(caller);
  const barred = await context.listBarred(caller);
  return (await context.app.searchEntries()).filter(
    (entry) =>
      context.catalog.domains.has(getDomain(entry.id)) &&
      isWithinAccess(entry, access) &&
      !barred.has(entry.id),
  );
}

export const countByDomain = async (context: Context, caller: Caller): Promise<object> =>
  Object.fromEntries(tally((await listEntries(context, caller)).map(({ id }) => getDomain(id))));

/** `rankers` are kept by the ids that they rank. */
export async function find(context: Context, call: Call, rankers: Cache<Ranker>): Promise<object> {
  const { query = '', queries = [], limit }: Arguments = call.arguments;
  const wanted = [query, ...queries].map((each) => each.trim()).filter(Boolean);
  if (wanted.length === 0)
    return { results: [], domains: await countByDomain(context, call.caller) };
  const entries = await listEntries(context, call.caller);
  const ids = entries.map(({ id }) => id).join();
  const count = limit ?? Math.max(DEFAULT_RESULTS, wanted.length * RESULTS_PER_QUERY);
  // Each query fills its share of the results, with some to spare for those that they share.
  const each = Math.min(count, Math.ceil(count / wanted.length) + DEFAULT_RESULTS);
  const missed: string[] = [];
  const answers = wanted.map((text) => {
    const prefix = `${dropPrefix(text).replace(/\.\*?$/, '')}.`;
    const members = entries.filter(({ id }) => id.startsWith(prefix));
    if (members.length > 0) return members;
    const ranker = rankers.set(ids, rankers.get(ids) ?? new Ranker(entries));
    const { found, isMiss } = ranker.rank(text, each);
    if (isMiss) missed.push(printLiteral(shorten(text, MAX_QUOTED_LENGTH)));
    return isMiss ? found.slice(0, RESULTS_PER_QUERY) : found;
  });
  const all = interleave(answers);
  const results = showResults(all.slice(0, count), entries);
  const isCutListing = all.length > count && answers.some(({ length }) => length > each);
  const total = isCutListing ? all.length : undefined;
  if (missed.length === 0) return { results, total };
  const hint = `Nothing is about ${missed.join(' or ')}. Try the API's own words, or no query for the domains.`;
  return { results, total, hint, vocabulary: listVocabulary(entries) };
}
