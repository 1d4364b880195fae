// The app's MCP tools as plain functions, for an agent in the same process.

import { CapsmithError } from '../core/error.js';
import { isRecord, parseJson } from '../core/json.js';
import type { App } from '../core/plugin.js';
import { McpApp } from '../mcp/mcp-app.js';
import type { ToolRequest } from '../mcp/tool-request.js';
import { eitherSignal, openRuntime } from './open.js';
import type { AgentTool, AgentTools, ToolOutput, ToolsOptions } from './options.js';

/** OpenAI's function calls give their arguments as JSON text, whose numbers are then kept exact. */
function readArguments(input: unknown): Record<string, unknown> {
  const values = typeof input === 'string' ? parseJson(input.trim() || '{}') : (input ?? {});
  if (!isRecord(values)) throw new Error('they are not an object');
  return values;
}

/** `confirm` takes the part of an MCP client that can ask its user. */
function askThrough({ confirm }: ToolsOptions): Pick<ToolRequest, 'clientCapabilities' | 'elicit'> {
  if (!confirm) return { clientCapabilities: undefined };
  return {
    clientCapabilities: { elicitation: {} },
    elicit: async ({ message }) => ({
      action: 'accept',
      content: { confirm: await confirm(message) },
    }),
  };
}

export async function createAppTools(app: App, options: ToolsOptions = {}): Promise<AgentTools> {
  const runtime = await openRuntime(app, options);
  const mcp = new McpApp(runtime);
  await runtime.check();
  const sender = { ...mcp.localSender, ...askThrough(options) };

  const execute = async (name: string, given: unknown, own?: AbortSignal): Promise<ToolOutput> => {
    let input: Record<string, unknown>;
    try {
      input = readArguments(given);
    } catch (error) {
      const text = `The arguments must be a JSON object: ${CapsmithError.from(error).message}.`;
      return { isError: true, content: [{ type: 'text', text: runtime.secrets.mask(text) }] };
    }
    const signal = eitherSignal(own, options.signal) ?? new AbortController().signal;
    return (await mcp.callTool({
      ...sender,
      transport: 'embedded',
      name,
      input,
      signal,
    })) as ToolOutput;
  };

  // A copy, since agent libraries change the schemas that they are given.
  const listed: AgentTool[] = JSON.parse(
    JSON.stringify(await mcp.toolset.list(runtime.localCaller)),
  );
  const tools = listed.map(
    ({ name, description, inputSchema, annotations }): AgentTool => ({
      name,
      description,
      inputSchema,
      annotations,
      execute: (input, { abortSignal } = {}) => execute(name, input, abortSignal),
    }),
  );
  return Object.defineProperties(tools, {
    instructions: { value: await mcp.toolset.writeInstructions(runtime.localCaller) },
    close: { value: () => runtime.close() },
  }) as AgentTools;
}
