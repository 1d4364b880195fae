// Answers search mode's two questions: which capability, and how to call it.
import type { Access } from '../../core/call.js';
import { countWithin, isWithinAccess } from '../../core/catalog.js';
import type { Capability, SearchEntry, Tool } from '../../core/declarations.js';
import { CapsmithError } from '../../core/error.js';
import { domainOf } from '../../core/names.js';
import { once } from '../../core/once.js';
import { definitionsFor } from '../../core/router/validate.js';
import { listedSchema } from '../../core/schema/listed.js';
import type { Runtime } from '../../runtime.js';
import { DEFAULT_RESULTS } from '../catalog-tools.js';
import { partAt } from './part.js';
import { Ranker } from './ranker.js';
import { resultsOf, vocabularyOf } from './results.js';
import { type Described, signaturesOf } from './signature.js';

/** With several queries and no limit, each may add this many results. */
const RESULTS_PER_QUERY = 3;

/** A signature shows `api.<id>`, so an id may come back in that form. */
const withoutPrefix = (id: string): string => id.trim().replace(/^api\.(?=[^.]+\.[^.]+\.)/, '');

/** The best of each list, then the second of each, and so on. */
function interleave<T>(lists: T[][]): T[] {
  const ranked = lists.flatMap((list) => list.map((item, rank) => ({ item, rank })));
  return [...new Set(ranked.sort((one, other) => one.rank - other.rank).map(({ item }) => item))];
}

export class Explorer {
  readonly #runtime: Runtime;
  readonly #entries: () => Promise<SearchEntry[]>;
  /** Readers get their own, so that nothing beyond their access shapes their results. */
  readonly #rankers = new Map<boolean, Ranker>();

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
    this.#entries = once(async () =>
      (await runtime.app.searchEntries()).filter(({ id }) =>
        runtime.catalog.domains.has(domainOf(id)),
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
    const answers = wanted.map((text) => {
      const prefix = `${withoutPrefix(text).replace(/\.\*?$/, '')}.`;
      const members = entries.filter(({ id }) => id.startsWith(prefix));
      if (members.length > 0) return { text, found: members };
      const ranker = this.#rankers.get(access === 'read') ?? new Ranker(entries);
      this.#rankers.set(access === 'read', ranker);
      return { text, ...ranker.rank(text, count) };
    });
    const all = interleave(answers.map(({ found }) => found));
    const results = resultsOf(all.slice(0, count), entries);
    const total = answers.some(({ found }) => found.length > count) ? all.length : undefined;
    const missed = answers.filter((answer) => 'isMiss' in answer && answer.isMiss);
    if (missed.length === 0) return { results, total };
    const which =
      wanted.length > 1 ? ` query ${missed.map((each) => answers.indexOf(each) + 1)}` : '';
    return {
      results,
      total,
      hint: `No capability has the words of${which || ' this query'}. Try the API's own, or no query to list the domains.`,
      vocabulary:
        results.length <= DEFAULT_RESULTS / 2 || which ? vocabularyOf(entries) : undefined,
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
    const { app, catalog } = this.#runtime;
    const capability = await this.#find(id, access);
    const [tools = [], outlines] = await Promise.all([
      catalog.domains.get(domainOf(id))?.tools(),
      app.outlines(),
    ]);
    const tool = tools.find((each) => each.id === id) as Tool;
    return { capability, tool, returns: outlines[id] };
  }

  async #expand(id: string, path: string, access: Access): Promise<object> {
    const { input } = await this.#find(id, access);
    const definitions = await definitionsFor(this.#runtime.app, input);
    const wrapped = listedSchema(
      { type: 'object', properties: { part: partAt(input, path, definitions) } },
      definitions,
    );
    return { id, path, schema: wrapped.properties?.part };
  }

  #find(id: string, access: Access): Promise<Capability> {
    return this.#runtime.catalog.find(id, 'mcp', access, { onlyShown: true });
  }

  #domains(access: Access): Record<string, number> {
    const counts = [...this.#runtime.catalog.domains].map(
      ([name, { toolCounts }]) => [name, countWithin(toolCounts, access)] as const,
    );
    return Object.fromEntries(counts.filter(([, count]) => count > 0));
  }
}
