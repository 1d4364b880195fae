// Answers search mode's two questions: which capability, and how to call it.
import type { Access } from '../../core/call.js';
import { countWithin, isWithinAccess } from '../../core/catalog.js';
import type { JsonSchema, SearchEntry } from '../../core/declarations.js';
import { CapsmithError } from '../../core/error.js';
import { isRecord } from '../../core/json.js';
import { domainOf } from '../../core/names.js';
import { once } from '../../core/once.js';
import { definitionsFor } from '../../core/router/validate.js';
import { listedSchema } from '../../core/schema/listed.js';
import { branchesOf, type Definitions } from '../../core/schema/walk.js';
import { didYouMean } from '../../core/suggestion.js';
import type { Runtime } from '../../runtime.js';
import { DEFAULT_RESULTS } from '../catalog-tools.js';
import type { Ranker } from './ranker.js';

/** Ten results stay under 4,000 bytes. */
const RESULT_BYTES = 385;

function shortened(text: string, bytes: number): string {
  const characters = [...text];
  while (characters.length > 0 && Buffer.byteLength(JSON.stringify(characters.join(''))) > bytes)
    characters.length -= Math.min(characters.length, 4);
  return characters.length === [...text].length ? text : `${characters.join('')}…`;
}

function resultOf({ id, summary, required, mutates, risk, deprecated }: SearchEntry): object {
  const result = {
    id,
    summary: '',
    required,
    mutates,
    risk: risk === 'high' ? risk : undefined,
    deprecated,
  };
  const room = (value: object): number => RESULT_BYTES - Buffer.byteLength(JSON.stringify(value));
  const fitting =
    room(result) >= 60
      ? result
      : { ...result, required: `${Object.keys(required).length} arguments: use describe` };
  return { ...fitting, summary: shortened(summary, room(fitting) - 3) };
}

/** The schemas that a dotted path leads to. Lists, maps and unions are passed through. */
function partAt(input: JsonSchema, path: string, definitions: Definitions): JsonSchema {
  let schemas = [input];
  for (const step of path.split(/[./[\]]+/).filter((each) => each && !/^\d+$/.test(each))) {
    const holders = new Set(schemas.flatMap((schema) => branchesOf(schema, definitions)));
    for (const { items, additionalProperties } of holders) {
      for (const inner of [items, additionalProperties])
        if (isRecord(inner))
          for (const branch of branchesOf(inner, definitions)) holders.add(branch);
    }
    const properties = [...holders].flatMap((holder) => Object.entries(holder.properties ?? {}));
    schemas = [
      ...new Set(properties.filter(([name]) => name === step).map(([, schema]) => schema)),
    ];
    if (schemas.length === 0) {
      throw new CapsmithError(
        'invalid_arguments',
        `path: there is no ${JSON.stringify(step)} there.${didYouMean(
          step,
          properties.map(([name]) => name),
        )}`,
      );
    }
  }
  return schemas.length === 1 && schemas[0] ? schemas[0] : { anyOf: schemas };
}

export class Explorer {
  readonly #runtime: Runtime;
  readonly #entries: () => Promise<SearchEntry[]>;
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
    { query = '', limit }: { query?: string; limit?: number },
    access: Access,
  ): Promise<object> {
    const wanted = query.trim();
    if (!wanted) return { results: [], domains: this.#domains(access) };
    const entries = (await this.#entries()).filter((entry) => isWithinAccess(entry, access));
    const prefix = `${wanted.replace(/\.\*?$/, '')}.`;
    const members = entries.filter(({ id }) => id.startsWith(prefix));
    const count = limit ?? DEFAULT_RESULTS;
    const found =
      members.length > 0
        ? members.slice(0, count)
        : (await this.#rankerOf(entries, access)).rank(wanted, count);
    const hint =
      found.length === 0
        ? 'Nothing matches. Try other words, or no query to list the domains.'
        : undefined;
    return {
      results: found.map(resultOf),
      total: members.length > found.length ? members.length : undefined,
      hint,
    };
  }

  async describe(
    { id = '', path }: { id?: string; path?: string },
    access: Access,
  ): Promise<object> {
    const { app, catalog } = this.#runtime;
    const { input, mutates, risk, destructive, paging } = await catalog.find(id, 'mcp', access, {
      onlyShown: true,
    });
    if (path) {
      const definitions = await definitionsFor(app, input);
      const wrapped = listedSchema(
        { type: 'object', properties: { part: partAt(input, path, definitions) } },
        definitions,
      );
      return { id, path, schema: wrapped.properties?.part };
    }
    const [tools, outlines] = await Promise.all([
      catalog.domains.get(domainOf(id))?.tools(),
      app.outlines(),
    ]);
    const tool = tools?.find((each) => each.id === id);
    return {
      id,
      description: tool?.description,
      mutates,
      risk,
      destructive,
      arguments: tool?.inputSchema,
      returns: outlines[id],
      paging,
    };
  }

  /** Readers get an index of their own, so that nothing beyond their access shapes their results. */
  async #rankerOf(entries: SearchEntry[], access: Access): Promise<Ranker> {
    const { Ranker } = await import('./ranker.js');
    const ranker = this.#rankers.get(access === 'read') ?? new Ranker(entries);
    this.#rankers.set(access === 'read', ranker);
    return ranker;
  }

  #domains(access: Access): Record<string, number> {
    const counts = [...this.#runtime.catalog.domains].map(
      ([name, { toolCounts }]) => [name, countWithin(toolCounts, access)] as const,
    );
    return Object.fromEntries(counts.filter(([, count]) => count > 0));
  }
}
