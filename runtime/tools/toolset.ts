// What an MCP client may list and call: each capability as its own tool, or the four tools of
// search mode.

import {
  ACCESS_LEVELS,
  type Access,
  type BuiltIn,
  type Call,
  type Caller,
  lowerAccess,
} from '../core/call.js';
import { countWithin, isWithinAccess } from '../core/catalog.js';
import type { JsonSchema, Tool } from '../core/declarations.js';
import { CapsmithError } from '../core/error.js';
import { parseJson } from '../core/json.js';
import { assertJsonLimits } from '../core/json-limits.js';
import { capabilityIdToMcpTool, domainOf } from '../core/names.js';
import { once } from '../core/once.js';
import type { Result } from '../core/result.js';
import { createArgumentReader } from '../core/router/validate.js';
import { didYouMean } from '../core/suggestion.js';
import type { Runtime } from '../runtime.js';
import { SCRIPT_TOOLS, scriptBuiltIns } from '../scripts/script-tools.js';
import { answerCall, type PreparedCall } from './answer.js';
import { explorerBuiltIns } from './built-ins.js';
import {
  CATALOG_TOOLS,
  EXECUTE_TOOL,
  instructionsFor,
  type ListedTool,
  READ_TOOL,
} from './catalog-tools.js';
import type { ToolResult } from './present.js';

export type { ListedTool, ToolResult };
export type ToolCall = Pick<
  Call,
  'arguments' | 'caller' | 'signal' | 'confirmed' | 'ask' | 'onProgress' | 'onceAnswered'
>;
type Values = Record<string, unknown>;

/** Some clients take no more tools than this. */
const MAX_DIRECT_TOOLS = 40;
const FILTER_SCHEMA: JsonSchema = {
  type: 'string',
  description: 'Optional JMESPath filter for the reply.',
};

/**
 * MCP makes this a protocol error. An unknown id given to a catalog tool is that tool's own error.
 */
export class UnknownTool extends CapsmithError {}

const readers = new Map(
  CATALOG_TOOLS.map((tool) => [
    tool.name,
    once(() => createArgumentReader(tool.inputSchema, () => undefined)),
  ]),
);

function listed({ id, risk, ...tool }: Tool): ListedTool {
  const properties = { ...tool.inputSchema.properties };
  properties.jmespath ??= FILTER_SCHEMA;
  return { ...tool, inputSchema: { ...tool.inputSchema, properties } };
}

function innerArguments(given: unknown): Values {
  if (typeof given !== 'string') return (given ?? {}) as Values;
  assertJsonLimits(given);
  try {
    return parseJson(given) as Values;
  } catch {
    throw new CapsmithError('invalid_arguments', 'arguments must be an object.');
  }
}

export class Toolset {
  readonly #runtime: Runtime;
  /** The levels of access whose callers get search mode. */
  readonly #searching: Access[];
  readonly #pinned: string[];
  readonly #limit: number;
  readonly #lists = new Map<Access, Promise<ListedTool[]>>();
  readonly #ids = new Map<string, string>();
  readonly #builtIns: Map<string, BuiltIn>;

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
    this.#builtIns = new Map([...explorerBuiltIns(runtime), ...scriptBuiltIns(runtime)]);
    const mode = runtime.config.MCP_TOOLS;
    const toolsWithin = (access: Access): number =>
      [...runtime.catalog.domains.values()].reduce(
        (count, { toolCounts }) => count + countWithin(toolCounts, access),
        0,
      );
    this.#searching = ACCESS_LEVELS.filter((access) =>
      mode === 'auto' ? toolsWithin(access) > MAX_DIRECT_TOOLS : mode === 'search',
    );
    this.#pinned = runtime.config.MCP_PINNED;
    this.#limit = runtime.config.MAX_RESULT_CHARACTERS;
  }

  /** Every caller gets the same, so it names only the domains in which a reader sees something. */
  get instructions(): string {
    const { app, catalog, access } = this.#runtime;
    const domains = this.#searching.includes(access) ? [...catalog.domains] : [];
    return instructionsFor(
      app.description,
      domains.map(([name, { toolCounts }]) => [name, toolCounts.read]),
    );
  }

  /** Throws if MCP_PINNED or MCP_FILES_DIR is wrong, so that a server does not start with it. */
  async check(): Promise<void> {
    await this.#runtime.files?.();
    for (const id of this.#pinned) {
      await this.#runtime.catalog.find(id, 'mcp', 'high').catch((error: Error) => {
        throw new CapsmithError('misconfigured', `MCP_PINNED: ${error.message}`);
      });
    }
  }

  list(caller: Caller): Promise<ListedTool[]> {
    const access = this.#accessOf(caller);
    const list = this.#lists.get(access) ?? this.#makeList(access);
    this.#lists.set(access, list);
    return list;
  }

  /** Whether the tool asks a person while it runs, and not before. */
  asksMidway(name: string): boolean {
    return this.#builtIns.get(name)?.asks === true;
  }

  /** The capability and arguments that a tool call stands for. */
  async target(name: string, given: Values): Promise<{ id: string; arguments: Values }> {
    const builtIn = this.#builtIns.get(name);
    if (builtIn) return { id: builtIn.capability.id, arguments: given };
    const { id, values } = await this.#resolve(name, given, this.#runtime.access);
    return { id, arguments: values };
  }

  /** Rejects with a CapsmithError. */
  async call(name: string, call: ToolCall): Promise<ToolResult> {
    try {
      return await answerCall(this.#runtime, await this.#prepare(name, call), this.#limit);
    } catch (thrown) {
      const error = CapsmithError.from(thrown);
      error.message = this.#runtime.secrets.mask(error.message).slice(0, this.#limit);
      throw error;
    }
  }

  /** Turns a tool call into a call for the router. */
  async #prepare(name: string, call: ToolCall): Promise<PreparedCall> {
    const { catalog, router } = this.#runtime;
    const access = this.#accessOf(call.caller);
    const routed: Call = { id: name, surface: 'mcp', ...call };
    const files = this.#runtime.files && (await this.#runtime.files());
    if (name === files?.tool.name) {
      const builtIn = await files.downloadFor(routed);
      const { capability } = builtIn;
      return { routed: { ...routed, id: capability.id, builtIn }, capability };
    }
    const builtIn = this.#builtIns.get(name);
    if (builtIn && this.#ownTools(access).some((tool) => tool.name === name)) {
      const { capability } = builtIn;
      return { routed: { ...routed, id: capability.id, builtIn }, capability };
    }
    try {
      const { id, values, expression } = await this.#resolve(name, call.arguments, access);
      Object.assign(routed, { id, arguments: values });
      const capability = await catalog.find(id, 'mcp', access);
      if (name === READ_TOOL.name && capability.mutates && access !== 'read')
        throw new CapsmithError(
          'forbidden',
          `${id} mutates, so ${READ_TOOL.name} refuses it. Call it with ${EXECUTE_TOOL.name}.`,
        );
      if (!expression) return { routed, capability };
      const { compileFilter, filterResult } = await import('../core/jmespath.js');
      const compiled = compileFilter(expression);
      const filter = (result: Result): Result => filterResult(result, compiled, capability.mutates);
      return { routed, capability, filter };
    } catch (thrown) {
      router.refuse(routed, CapsmithError.from(thrown));
      throw thrown;
    }
  }

  #accessOf(caller: Caller): Access {
    return lowerAccess(caller.access, this.#runtime.access);
  }

  /**
   * The runtime's own tools that a caller can call. The router refuses a reader those that write.
   */
  #ownTools(access: Access): ListedTool[] {
    const searches = this.#searching.includes(access);
    const { MCP_SCRIPTS } = this.#runtime.config;
    const scripts = MCP_SCRIPTS === 'on' || (MCP_SCRIPTS === 'auto' && searches);
    return [
      ...(searches ? CATALOG_TOOLS : []),
      ...(scripts ? SCRIPT_TOOLS.filter(({ name }) => this.#builtIns.has(name)) : []),
    ];
  }

  #isCatalogTool(name: string, access: Access): boolean {
    return readers.has(name) && this.#searching.includes(access);
  }

  async #makeList(access: Access): Promise<ListedTool[]> {
    const searches = this.#searching.includes(access);
    const domains = [...this.#runtime.catalog.domains].filter(
      ([name]) => !searches || this.#pinned.some((id) => domainOf(id) === name),
    );
    const tools = (await Promise.all(domains.map(([, domain]) => domain.tools()))).flat();
    const direct = tools.filter(
      ({ id, risk, annotations }) =>
        (!searches || this.#pinned.includes(id)) &&
        isWithinAccess({ mutates: !annotations.readOnlyHint, risk }, access),
    );
    const builtIn = this.#ownTools(access).filter(
      ({ annotations }) => annotations.readOnlyHint || access !== 'read',
    );
    const files = await this.#runtime.files?.();
    if (!files) return [...builtIn, ...direct.map(listed)];
    return [...builtIn, files.tool, ...direct.map((tool) => listed(files.withPaths(tool)))];
  }

  async #read(name: string, given: Values): Promise<Values> {
    return (await readers.get(name)?.())?.(given) ?? given;
  }

  async #resolve(
    name: string,
    given: Values,
    access: Access,
  ): Promise<{ id: string; values: Values; expression?: string }> {
    if (this.#isCatalogTool(name, access)) {
      // The inner arguments are read by the router, against the capability's own schema.
      const { id, jmespath } = await this.#read(name, { ...given, arguments: undefined });
      return {
        id: id as string,
        values: innerArguments(given.arguments),
        expression: jmespath as string | undefined,
      };
    }
    const id = this.#ids.get(name) ?? (await this.#idOf(name, access));
    if (given.jmespath === undefined) return { id, values: given };
    const { input } = await this.#runtime.catalog.find(id, 'mcp', access);
    if (input.properties?.jmespath) return { id, values: given };
    const { jmespath, ...values } = given;
    if (typeof jmespath !== 'string' && jmespath !== null)
      throw new CapsmithError('invalid_arguments', 'jmespath must be a string.');
    return { id, values, expression: jmespath ?? undefined };
  }

  /** A domain's name may hold underscores too, so more than one may begin a tool's name. */
  async #idOf(name: string, access: Access): Promise<string> {
    const domains = [...this.#runtime.catalog.domains.keys()].filter((domain) =>
      name.startsWith(`${domain}_`),
    );
    const candidates = await this.#runtime.catalog.onSurface('mcp', domains);
    const found = candidates.find(({ id }) => capabilityIdToMcpTool(id) === name);
    if (found) {
      this.#ids.set(name, found.id);
      return found.id;
    }
    const shown = candidates
      .filter((capability) => isWithinAccess(capability, access))
      .map(({ id }) => capabilityIdToMcpTool(id));
    throw new UnknownTool(
      'unknown_capability',
      `There is no tool ${JSON.stringify(name.slice(0, 200))}.${didYouMean(name, shown)}`,
    );
  }
}
