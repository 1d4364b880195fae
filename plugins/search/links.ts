// Joins the identifiers that capabilities need to those that others yield. Capabilities go by
// their position among the entries.
import type { SearchEntry } from '../../runtime/core/declarations.js';
import { domainOf } from '../../runtime/core/names.js';
import { synonymsOf } from './vocabulary.js';
import { WEIGHTS } from './weights.js';

export interface Need {
  /** The kinds of thing that the identifier may stand for. */
  kinds: string[];
  /** From 0 to 1: how good a source of the identifier each provider is, whatever the request. */
  fitness: Map<number, number>;
  /** It is of something that only holds the thing, as a repository holds an issue. */
  isOuter: boolean;
  /** The capability can do without it. */
  isOptional: boolean;
}

export class Links {
  readonly #entries: SearchEntry[];
  readonly #providers = new Map<string, number[]>();
  readonly #consumers = new Map<string, number[]>();
  readonly #needs = new Map<number, Need[]>();

  constructor(entries: SearchEntry[]) {
    this.#entries = entries;
    entries.forEach(({ id, needs = [], yields = {} }, position) => {
      const file = (index: Map<string, number[]>, kind: string): void => {
        const positions = index.get(kind);
        if (!positions) index.set(kind, [position]);
        else if (positions.at(-1) !== position) positions.push(position);
      };
      // Making a thing gives its identifier, but is no way to look one up.
      if (!id.endsWith('.create')) for (const kind in yields) file(this.#providers, kind);
      for (const kinds of needs) for (const kind of kinds) file(this.#consumers, kind);
    });
  }

  consumersOf(kind: string): number[] {
    return this.#consumers.get(kind) ?? [];
  }

  needsOf(consumer: number): Need[] {
    const needs = this.#needs.get(consumer) ?? this.#join(this.#entries[consumer] as SearchEntry);
    this.#needs.set(consumer, needs);
    return needs;
  }

  #join({ id, needs = [], mayNeed = [] }: SearchEntry): Need[] {
    const held = new Set(needs.flat());
    return [...needs, ...mayNeed].map((named, index) => {
      const kinds = [...new Set(named.flatMap(synonymsOf))].filter((kind) =>
        this.#providers.has(kind),
      );
      const fitness = new Map<number, number>();
      for (const kind of kinds) {
        for (const position of this.#providers.get(kind) ?? []) {
          const provider = this.#entries[position] as SearchEntry;
          const own = provider.needs ?? [];
          // What needs this very identifier cannot be the way to find it.
          if (own.some((each) => each.includes(kind))) continue;
          const further = own.filter((each) => !each.some((other) => held.has(other))).length;
          const kinship =
            provider.findsByName || domainOf(provider.id) === domainOf(id) ? 1 : WEIGHTS.stranger;
          fitness.set(
            position,
            Math.max(
              (provider.yields?.[kind] ?? 0) ** WEIGHTS.along *
                (provider.deprecated || provider.id.endsWith('.watch') ? WEIGHTS.deprecated : 1) *
                WEIGHTS.further ** further *
                kinship,
              fitness.get(position) ?? 0,
            ),
          );
        }
      }
      return {
        kinds,
        fitness,
        isOuter: index < needs.length - 1,
        isOptional: index >= needs.length,
      };
    });
  }
}
