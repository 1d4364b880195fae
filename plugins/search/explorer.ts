// Answers search mode's two questions: which capability, and how to call it.
import {
  type Caller,
  type Capability,
  CapsmithError,
  type Context,
  definitionsFor,
  getDomain,
  isWithinAccess,
  type SearchEntry,
  shorten,
  type Tool,
  tally,
} from '../../runtime/core/index.js';
import { applyListing, listedSchema } from '../../runtime/mcp/index.js';
import { DEFAULT_RESULTS } from './catalog-tools.js';
import { printLiteral } from './notation.js';
import { findPart } from './part.js';
import { Ranker } from './ranker.js';
import { listVocabulary, showResults } from './results.js';
import { type Described, printSignatures } from './signature.js';

/** What one caller may see. Nothing else shapes their results. */
interface View {
  entries: SearchEntry[];
  ranker?: Ranker;
}

/** The least that each of several queries gets by default, and the most that a miss gets. */
const RESULTS_PER_QUERY = 3;
const MAX_QUOTED_LENGTH = 40;

/** A signature shows `api.<id>`, so an id may come back in that form. */
const dropPrefix = (id: string): string => id.trim().replace(/^api\.(?=[^.]+\.[^.]+\.)/, '');

/** The best of each list, then the second of each, and so on. */
function interleave<T>(lists: T[][]): T[] {
  const ranked = lists.flatMap((list) => list.map((item, rank) => ({ item, rank })));
  return [...new Set(ranked.sort((one, other) => one.rank - other.rank).map(({ item }) => item))];
}

export class Explorer {
  readonly #context: Context;
  /** By what the policy bars, and then for writers and for readers. */
  readonly #views = new WeakMap<ReadonlySet<string>, View[]>();

  constructor(context: Context) {
    this.#context = context;
  }

  async countByDomain(caller: Caller): Promise<Record<string, number>> {
    const { entries } = await this.#openView(caller);
    return Object.fromEntries(tally(entries.map(({ id }) => getDomain(id))));
  }

  async search(
    { query = '', queries = [], limit }: { query?: string; queries?: string[]; limit?: number },
    caller: Caller,
  ): Promise<object> {
    const wanted = [query, ...queries].map((each) => each.trim()).filter(Boolean);
    if (wanted.length === 0) return { results: [], domains: await this.countByDomain(caller) };
    const view = await this.#openView(caller);
    const { entries } = view;
    const count = limit ?? Math.max(DEFAULT_RESULTS, wanted.length * RESULTS_PER_QUERY);
    // Each query fills its share of the results, with some to spare for those that they share.
    const each = Math.min(count, Math.ceil(count / wanted.length) + DEFAULT_RESULTS);
    const missed: string[] = [];
    const answers = wanted.map((text) => {
      const prefix = `${dropPrefix(text).replace(/\.\*?$/, '')}.`;
      const members = entries.filter(({ id }) => id.startsWith(prefix));
      if (members.length > 0) return members;
      view.ranker ??= new Ranker(entries);
      const { found, isMiss } = view.ranker.rank(text, each);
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

  async describe(
    { id, ids = [], path }: { id?: string; ids?: string[]; path?: string },
    caller: Caller,
  ): Promise<object> {
    const wanted = [...new Set([...(id ? [id] : []), ...ids].map(dropPrefix))];
    if (wanted.length === 0)
      throw new CapsmithError('invalid_arguments', 'Give ids, or one id. Search finds them.');
    if (path && wanted.length > 1)
      throw new CapsmithError('invalid_arguments', 'path expands an argument of one id.');
    // One wrong id among several costs no second call for the others.
    const [described, errors]: [Described[], string[]] = [[], []];
    for (const each of wanted) {
      try {
        described.push(await this.#load(each, caller));
      } catch (thrown) {
        if (CapsmithError.from(thrown).code !== 'unknown_capability') throw thrown;
        errors.push(CapsmithError.from(thrown).message);
      }
    }
    if (!described[0]) throw new CapsmithError('unknown_capability', errors.join(' '));
    const { capability, tool, returns } = described[0];
    if (path) return this.#expand(capability, path);
    const signatures = printSignatures(described);
    if (ids.length > 0) return { signatures, errors: errors.length > 0 ? errors : undefined };
    const { mutates, risk, destructive, paging } = capability;
    const { description, inputSchema } = tool;
    const flags = { mutates, risk, destructive };
    return {
      id: tool.id,
      signature: signatures[0],
      description,
      ...flags,
      arguments: inputSchema,
      returns,
      paging,
    };
  }

  async #openView(caller: Caller): Promise<View> {
    const { app, catalog } = this.#context;
    const { access } = this.#context.limit(caller);
    const [barred, all] = await Promise.all([
      this.#context.listBarred(caller),
      app.searchEntries(),
    ]);
    const views = this.#views.get(barred) ?? [];
    this.#views.set(barred, views);
    const isShown = (entry: SearchEntry): boolean =>
      catalog.domains.has(getDomain(entry.id)) &&
      isWithinAccess(entry, access) &&
      !barred.has(entry.id);
    const slot = Number(access === 'read');
    views[slot] ??= { entries: all.filter(isShown) };
    return views[slot];
  }

  async #load(id: string, caller: Caller): Promise<Described> {
    const { app, catalog } = this.#context;
    const capability = await catalog.findShown(id, 'mcp', caller);
    const tool = (await catalog.domains.get(getDomain(id))?.tools())?.find(
      (each) => each.id === id,
    );
    const returns = (await app.outlines())[id];
    return { capability, tool: await applyListing(this.#context, tool as Tool), returns };
  }

  async #expand({ id, input }: Capability, path: string): Promise<object> {
    const definitions = await definitionsFor(this.#context.app, input);
    const properties = { part: findPart(input, path, definitions) };
    const inputSchema = listedSchema({ type: 'object', properties }, definitions);
    const shown = (await applyListing(this.#context, { inputSchema })).inputSchema;
    return { id, path, schema: shown.properties?.part };
  }
}
