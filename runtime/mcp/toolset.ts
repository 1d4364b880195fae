// What an MCP client may list and call: a tool for each capability, and those of the plug-ins.
import type { Access, Call, Caller } from '../core/call.js';
import { isWithinAccess } from '../core/catalog.js';
import type { Context } from '../core/context.js';
import type { Capability, JsonSchema, Tool } from '../core/declarations.js';
import { CapsmithError } from '../core/error.js';
import { openFilter } from '../core/filter.js';
import { chain } from '../core/keys.js';
import { capabilityIdToMcpTool, getDomain } from '../core/names.js';
import { didYouMean } from '../core/suggestion.js';
import { shortenMessage } from '../core/text.js';
import {
  type Answer,
  applyListing,
  INSTRUCTIONS,
  type ListedTool,
  OWN_TOOLS,
  type OwnTool,
  type Target,
  TOOL_ANSWERS,
  TOOL_SELECTION,
} from './hooks.js';
import { presentResult, type ToolResult } from './present.js';

export type ToolCall = Omit<Call, 'id' | 'surface'>;

const MAX_DESCRIPTION_LENGTH = 300;
const SWITCHED_OFF =
  'Some operations are switched off. If the one that a task needs is missing, tell the person, and do not use a similar one in its place.';
const FILTER_SCHEMA: JsonSchema = {
  type: 'string',
  description: 'Optional JMESPath filter for the reply.',
};

/** MCP makes this a protocol error. An unknown id given to a tool is that tool's own error. */
export class UnknownTool extends CapsmithError {}

export class Toolset {
  readonly #context: Context;
  /** By the name of its tool. */
  readonly #capabilities = new Map<string, Capability>();
  readonly #answer: (target: Target) => Promise<Answer>;

  constructor(context: Context) {
    this.#context = context;
    this.#answer = chain(context.provided(TOOL_ANSWERS), async ({ call, filter }) => {
      const result = await context.call(call);
      return { result: filter ? await filter(result) : result };
    });
  }

  /** Clients cut a long text at its end, so the short lines and the team's own come first. */
  async writeInstructions(caller: Caller): Promise<string> {
    const { app, config } = this.#context;
    const isNarrowed =
      app.hasSwitchedOff ||
      config.MCP_DOMAINS.length > 0 ||
      this.#context.limit(caller).access === 'read' ||
      (await this.#context.listBarred(caller)).size > 0;
    const lines = [
      app.description.slice(0, MAX_DESCRIPTION_LENGTH),
      app.language &&
        `The operations are described in ${app.language}, so search for them in ${app.language}.`,
      isNarrowed && SWITCHED_OFF,
      app.instructions,
      ...(await Promise.all(this.#context.provided(INSTRUCTIONS).map((line) => line(caller)))),
    ];
    return lines.filter(Boolean).join('\n');
  }

  /** The capability and arguments that a tool call stands for. */
  async resolve(name: string, given: ToolCall): Promise<Target> {
    const call: Call = { id: name, surface: 'mcp', ...given };
    const { access } = this.#context.limit(call.caller);
    const own = this.#listOwnTools(access).find(({ tool }) => tool.name === name);
    if (own) return own.resolve(call);
    const capability = this.#capabilities.get(name) ?? (await this.#find(name, call.caller));
    call.id = capability.id;
    if (call.arguments.jmespath === undefined || capability.input.properties?.jmespath)
      return { call, capability };
    const { jmespath, ...values } = call.arguments;
    if (typeof jmespath !== 'string' && jmespath !== null)
      throw new CapsmithError('invalid_arguments', 'jmespath must be a string.');
    return { call: { ...call, arguments: values }, capability, expression: jmespath ?? undefined };
  }

  /** Rejects with a CapsmithError. */
  async call(name: string, given: ToolCall): Promise<ToolResult> {
    const limit = this.#context.config.MAX_RESULT_CHARACTERS;
    try {
      const target = await this.#prepare(name, given);
      const { result, continuation } = await this.#answer(target);
      const { capability, cutAdvice } = target;
      const subject = { mutates: capability.mutates, cutAdvice };
      return await presentResult(result, subject, limit, continuation);
    } catch (thrown) {
      const error = CapsmithError.from(thrown);
      error.message = shortenMessage(this.#context.secrets.mask(error.message), limit);
      throw error;
    }
  }

  async #prepare(name: string, given: ToolCall): Promise<Target> {
    let target: Target | undefined;
    try {
      target = await this.resolve(name, given);
      const { capability, expression } = target;
      if (!expression) return target;
      const filter = await openFilter(this.#context, expression, capability.mutates);
      return { ...target, filter };
    } catch (thrown) {
      const refused = target?.call ?? { ...given, id: name, surface: 'mcp' };
      this.#context.refuse(refused, CapsmithError.from(thrown));
      throw thrown;
    }
  }

  #listOwnTools(access: Access): OwnTool[] {
    return this.#context.provided(OWN_TOOLS).filter((each) => each.isOffered(access));
  }

  async list(caller: Caller): Promise<ListedTool[]> {
    const { access } = this.#context.limit(caller);
    const barred = await this.#context.listBarred(caller);
    const selected = this.#context.provided(TOOL_SELECTION)[0]?.(access);
    const domains = [...this.#context.catalog.domains].filter(
      ([name]) => selected?.some((id) => getDomain(id) === name) ?? true,
    );
    const tools = (await Promise.all(domains.map(([, domain]) => domain.tools()))).flat();
    const direct = tools.filter(
      ({ id, risk, annotations }) =>
        (selected?.includes(id) ?? true) &&
        !barred.has(id) &&
        isWithinAccess({ mutates: !annotations.readOnlyHint, risk }, access),
    );
    const own = this.#listOwnTools(access)
      .map(({ tool }) => tool)
      .filter(({ annotations }) => annotations.readOnlyHint || access !== 'read');
    return [...own, ...(await Promise.all(direct.map((tool) => this.#listTool(tool))))];
  }

  async #listTool(declared: Tool): Promise<ListedTool> {
    const { id, risk, ...tool } = await applyListing(this.#context, declared);
    const properties = { ...tool.inputSchema.properties };
    properties.jmespath ??= FILTER_SCHEMA;
    return { ...tool, inputSchema: { ...tool.inputSchema, properties } };
  }

  /** A domain's name may hold underscores too, so more than one may begin a tool's name. */
  async #find(name: string, caller: Caller): Promise<Capability> {
    const { catalog } = this.#context;
    const domains = [...catalog.domains.keys()].filter((domain) => name.startsWith(`${domain}_`));
    const candidates = await catalog.onSurface('mcp', domains);
    const found = candidates.find(({ id }) => capabilityIdToMcpTool(id) === name);
    if (found) {
      this.#capabilities.set(name, found);
      return found;
    }
    const shown = (await catalog.listShown('mcp', caller, domains)).map(({ id }) =>
      capabilityIdToMcpTool(id),
    );
    throw new UnknownTool(
      'unknown_capability',
      `There is no tool ${JSON.stringify(name.slice(0, 200))}.${didYouMean(name, shown)}`,
    );
  }
}
