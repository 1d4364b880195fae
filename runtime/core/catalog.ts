// Finds capabilities, loading only the domain that is asked about.

import type { AppDeclarations, Domain } from './app.js';
import type { Access, Call } from './call.js';
import type { Capability, Flags } from './declarations.js';
import { CapsmithError } from './error.js';
import { getDomain } from './names.js';
import { once } from './once.js';
import { didYouMean } from './suggestion.js';

/**
 * Whether a caller is shown a capability. High-risk ones show under `write`, where they need
 * confirming.
 */
export function isWithinAccess(
  { mutates, risk }: Pick<Flags, 'mutates' | 'risk'>,
  access: Access,
): boolean {
  return access !== 'read' || (!mutates && risk !== 'high');
}

/** How many of a domain's tools or commands a caller is shown. */
export const countWithin = (counts: Domain['toolCounts'], access: Access): number =>
  access === 'read' ? counts.read : counts.write;

/** A domain may call whatever an agent may. Only a running handler also reaches `handler`. */
function isOnSurface({ surfaces }: Capability, surface: Call['surface']): boolean {
  if (!surfaces || (surface !== 'domain' && surfaces.includes(surface))) return true;
  return (surface === 'domain' || surface === 'handler') && surfaces.includes('mcp');
}

export class Catalog {
  /** The app's domains, narrowed to MCP_DOMAINS. */
  readonly domains: ReadonlyMap<string, Domain>;
  readonly #loaders: Map<string, () => Promise<Map<string, Capability>>>;

  constructor(app: AppDeclarations, wanted: readonly string[] = []) {
    const names = Object.keys(app.domains);
    const unknown = wanted.find((name) => !names.includes(name));
    if (unknown)
      throw new CapsmithError(
        'misconfigured',
        `MCP_DOMAINS names "${unknown}", which is not a domain of ${app.name}.${didYouMean(unknown, names)}`,
      );
    this.domains = new Map(
      Object.entries(app.domains).filter(([name]) => wanted.length === 0 || wanted.includes(name)),
    );
    this.#loaders = new Map(
      [...this.domains].map(([name, domain]) => [
        name,
        once(
          async () =>
            new Map((await domain.capabilities()).map((capability) => [capability.id, capability])),
        ),
      ]),
    );
  }

  /**
   * A hidden capability fails exactly as an unknown one does. With `onlyShown`, so does one beyond
   * `access` or in `barred`.
   */
  async find(
    id: string,
    surface: Call['surface'],
    access: Access,
    { onlyShown = false, barred }: { onlyShown?: boolean; barred?: ReadonlySet<string> } = {},
  ): Promise<Capability> {
    // A command calls one capability, so the rest of its domain is left unread.
    const alone =
      surface === 'cli' ? await this.domains.get(getDomain(id))?.capabilities(id) : undefined;
    if (alone?.[0]?.id === id && isOnSurface(alone[0], surface)) return alone[0];
    const siblings = await this.#loaders.get(getDomain(id))?.();
    const capability = siblings?.get(id);
    const isShown = (each: Capability): boolean =>
      isWithinAccess(each, access) && !barred?.has(each.id);
    if (capability && isOnSurface(capability, surface) && (!onlyShown || isShown(capability)))
      return capability;
    const shown = [...(siblings?.values() ?? [])].filter(
      (sibling) => isOnSurface(sibling, surface) && isShown(sibling),
    );
    throw new CapsmithError(
      'unknown_capability',
      `There is no capability ${JSON.stringify(id.slice(0, 200))}.${didYouMean(
        id,
        shown.map((sibling) => sibling.id),
      )}`,
    );
  }

  async onSurface(
    surface: Call['surface'],
    domains: Iterable<string> = this.domains.keys(),
  ): Promise<Capability[]> {
    const loaded = await Promise.all([...domains].map((name) => this.#loaders.get(name)?.()));
    return loaded
      .flatMap((capabilities) => [...(capabilities?.values() ?? [])])
      .filter((capability) => isOnSurface(capability, surface));
  }
}
