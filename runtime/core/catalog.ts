// Finds capabilities, loading only the domain that is asked about.

import type { Domain } from './app.js';
import type { Access, Call, Caller } from './call.js';
import type { Context } from './context.js';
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
  readonly #context: Context;

  constructor(context: Context) {
    const { app, config } = context;
    const wanted = config.MCP_DOMAINS;
    this.#context = context;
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

  /** Gives nothing for a capability that is unknown or hidden. */
  async get(id: string, surface: Call['surface']): Promise<Capability | undefined> {
    const domain = getDomain(id);
    // A command calls one capability, so the rest of its domain is left unread.
    const found =
      surface === 'cli'
        ? (await this.domains.get(domain)?.capabilities(id))?.find((each) => each.id === id)
        : (await this.#loaders.get(domain)?.())?.get(id);
    return found && isOnSurface(found, surface) ? found : undefined;
  }

  /** A hidden capability fails exactly as an unknown one does. */
  async find(id: string, surface: Call['surface'], caller: Caller): Promise<Capability> {
    return (await this.get(id, surface)) ?? this.#refuse(id, surface, caller);
  }

  /** The same, and one that the caller is not shown fails so too. */
  async findShown(id: string, surface: Call['surface'], caller: Caller): Promise<Capability> {
    const shown = await this.listShown(surface, caller, [getDomain(id)]);
    return shown.find((each) => each.id === id) ?? this.#refuse(id, surface, caller);
  }

  /** Leaves out what is beyond the caller's access, and what the policy never lets them use. */
  async listShown(
    surface: Call['surface'],
    caller: Caller,
    domains?: Iterable<string>,
  ): Promise<Capability[]> {
    const { access } = this.#context.limit(caller);
    const barred = await this.#context.listBarred(caller);
    const all = await this.onSurface(surface, domains);
    return all.filter((each) => isWithinAccess(each, access) && !barred.has(each.id));
  }

  async #refuse(id: string, surface: Call['surface'], caller: Caller): Promise<never> {
    const siblings = await this.listShown(surface, caller, [getDomain(id)]);
    const hint = didYouMean(
      id,
      siblings.map((each) => each.id),
    );
    throw new CapsmithError(
      'unknown_capability',
      `There is no capability ${JSON.stringify(id.slice(0, 200))}.${hint}`,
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
