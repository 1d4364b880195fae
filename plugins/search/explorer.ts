// Answers search mode's two questions: which capability, and how to call it.

import type { Access } from '../../runtime/core/call.js';
import { countWithin, isWithinAccess } from '../../runtime/core/catalog.js';
import type { Context } from '../../runtime/core/context.js';
import type { Capability, SearchEntry, Tool } from '../../runtime/core/declarations.js';
import { CapsmithError } from '../../runtime/core/error.js';
import { domainOf } from '../../runtime/core/names.js';
import { once } from '../../runtime/core/once.js';
import { definitionsFor } from '../../runtime/core/router/validate.js';
import { applyListing } from '../../runtime/mcp/hooks.js';
import { listedSchema } from '../../runtime/mcp/listing/listed.js';
import { shorten } from '../../runtime/mcp/listing/listed-keywords.js';
import { DEFAULT_RESULTS } from './catalog-tools.js';
import { literal } from './notation.js';
import { partAt } from './part.js';
import { Ranker, type Ranking } from './ranker.js';
import { resultsOf, vocabularyOf } from './results.js';
import { type Described, signaturesOf } from './signature.js';

/** The least that each of several queries gets by default, and the most that a miss gets. */
const RESULTS_PER_QUERY = 3;
const MAX_QUOTED_LENGTH = 40;

/** A signature shows `api.<id>`, so an id may come back in that form. */
const withoutPrefix = (id: string): string => id.trim().replace(/^api\.(?=[^.]+\.[^.]+\.)/, '');

/** The best of each list, then the second of each, and so on. */
function interleave<T>(lists: T[][]): T[] {
  const ranked = lists.flatMap((list) => list.map((item, rank) => ({ item, rank })));
  return [...new Set(ranked.sort((one, other) => one.rank - other.rank).map(({ item }) => item))];
}

export class Explorer {
  readonly #context: Context;
  readonly #entries: () => Promise<SearchEntry[]>;
  /** Readers get their own, so that nothing beyond their access shapes their results. */
  readonly #rankers = new Map<boolean, Ranker>();

  constructor(context: Context) {
    this.#context = context;
    this.#entries = once(async () =>
      (await context.app.searchEntries()).filter(({ id }) =>
        context.catalog.domains.has(domainOf(id)),
      ),
    );
  }

  async search(
    { query = '', queries = [], limit }: { query?: string; queries?: string[]; limit?: number },
    access: Access,
  ): Promise<object> {
    const wanted = [query, ...queries].map((each) => each.trim()).filter(Boolean);
    if (wanted.length === 0) return { results: [], domains: this.#domains(access) };
    const entries = (await this.#entries()).filter((entry) => isWithinAccess(entry, access));
    const count = limit ?? Math.max(DEFAULT_RESULTS, wanted.length * RESULTS_PER_QUERY);
    // Each query fills its share of the results, with some to spare for those that they share.
    const each = Math.min(count, Math.ceil(count / wanted.length) + DEFAULT_RESULTS);
    const answers = wanted.map((text): Ranking => {
      const prefix = `${withoutPrefix(text).replace(/\.\*?$/, '')}.`;
      const members = entries.filter(({ id }) => id.startsWith(prefix));
      if (members.length > 0) return { found: members, isMiss: false };
      const ranker = this.#rankers.get(access === 'read') ?? new Ranker(entries);
      this.#rankers.set(access === 'read', ranker);
      const { found, isMiss } = ranker.rank(text, each);
      return { found: isMiss ? found.slice(0, RESULTS_PER_QUERY) : found, isMiss };
    });
    const all = interleave(answers.map(({ found }) => found));
    const results = resultsOf(all.slice(0, count), entries);
    const isCutListing = all.length > count && answers.some(({ found }) => found.length > each);
    const total = isCutListing ? all.length : undefined;
    const missed = wanted.filter((_, index) => answers[index]?.isMiss);
    if (missed.length === 0) return { results, total };
    const quoted = missed.map((text) => literal(shorten(text, MAX_QUOTED_LENGTH))).join(' or ');
    return {
      results,
      total,
      hint: `Nothing is about ${quoted}. Try the API's own words, or no query for the domains.`,
      vocabulary: vocabularyOf(entries),
    };
  }

  async describe(
    { id, ids = [], path }: { id?: string; ids?: string[]; path?: string },
    access: Access,
  ): Promise<object> {
    const wanted = [...new Set([...(id ? [id] : []), ...ids].map(withoutPrefix))];
    const [first] = wanted;
    if (first === undefined)
      throw new CapsmithError('invalid_arguments', 'Give ids, or one id. Search finds them.');
    if (path && wanted.length > 1)
      throw new CapsmithError('invalid_arguments', 'path expands an argument of one id.');
    if (path) return this.#expand(first, path, access);
    if (ids.length > 0) return this.#signatures(wanted, access);
    const described = await this.#described(first, access);
    const { mutates, risk, destructive, paging } = described.capability;
    return {
      id: first,
      signature: signaturesOf([described])[0],
      description: described.tool.description,
      mutates,
      risk,
      destructive,
      arguments: described.tool.inputSchema,
      returns: described.returns,
      paging,
    };
  }

  /** One wrong id among several costs no second call for the others. */
  async #signatures(ids: string[], access: Access): Promise<object> {
    const outcomes = await Promise.allSettled(ids.map((id) => this.#described(id, access)));
    const described = outcomes.flatMap((each) => (each.status === 'fulfilled' ? each.value : []));
    const errors = outcomes.flatMap((each) =>
      each.status === 'rejected' ? CapsmithError.from(each.reason) : [],
    );
    const fault = errors.find(({ code }) => code !== 'unknown_capability');
    if (fault) throw fault;
    const messages = errors.map(({ message }) => message);
    if (described.length === 0) throw new CapsmithError('unknown_capability', messages.join(' '));
    return { signatures: signaturesOf(described), ...(errors.length > 0 && { errors: messages }) };
  }

  async #described(id: string, access: Access): Promise<Described> {
    const { app, catalog } = this.#context;
    const capability = await this.#find(id, access);
    const [tools = [], outlines] = await Promise.all([
      catalog.domains.get(domainOf(id))?.tools(),
      app.outlines(),
    ]);
    const tool = tools.find((each) => each.id === id) as Tool;
    return { capability, tool: await applyListing(this.#context, tool), returns: outlines[id] };
  }

  async #expand(id: string, path: string, access: Access): Promise<object> {
    const { input } = await this.#find(id, access);
    const definitions = await definitionsFor(this.#context.app, input);
    const inputSchema = listedSchema(
      { type: 'object', properties: { part: partAt(input, path, definitions) } },
      definitions,
    );
    const shown = (await applyListing(this.#context, { inputSchema })).inputSchema;
    return { id, path, schema: shown.properties?.part };
  }

  #find(id: string, access: Access): Promise<Capability> {
    return this.#context.catalog.find(id, 'mcp', access, { onlyShown: true });
  }

  #domains(access: Access): Record<string, number> {
    const counts = [...this.#context.catalog.domains].map(
      ([name, { toolCounts }]) => [name, countWithin(toolCounts, access)] as const,
    );
    return Object.fromEntries(counts.filter(([, count]) => count > 0));
  }
}
