// What plug-ins may add to the MCP surface.

import type { Access, BuiltIn, Call, Dispatch } from '../core/call.js';
import type { Context } from '../core/context.js';
import type { JsonSchema, Tool } from '../core/declarations.js';
import { type Around, Hook, StateKey } from '../core/keys.js';
import type { Result } from '../core/result.js';
import type { Continuation } from './present.js';
import type { Outcome, Target, ToolRequest } from './tool-request.js';

export type { Target };

export type ListedTool = Pick<Tool, 'name' | 'description' | 'inputSchema'> & {
  title?: string;
  annotations: Partial<Tool['annotations']>;
};

export interface Answer {
  result: Result;
  continuation?: Continuation;
}

/** A tool that stands for none of the app's own capabilities. */
export interface OwnTool {
  tool: ListedTool;
  isOffered(access: Access): boolean;
  /** `call` has the tool's name and arguments. */
  resolve(call: Call): Target | Promise<Target>;
}

export const OWN_TOOLS = new Hook<OwnTool>();
/** Gives the only ids to list as tools of their own, or nothing to list them all. */
export const TOOL_SELECTION = new Hook<(access: Access) => string[] | undefined>();
/** Changes how a capability's arguments are shown to a model. */
export const TOOL_LISTING = new Hook<(schema: JsonSchema) => Promise<JsonSchema>>();
/** Lines for what a client is told at the start. */
export const INSTRUCTIONS = new Hook<
  (caller: Call['caller']) => string | undefined | Promise<string | undefined>
>();
/** Around a whole request, where the client can be asked. A tool's failure is still thrown here. */
export const TOOL_REQUESTS = new Hook<Around<(request: ToolRequest) => Promise<Outcome>>>();
/** Around the call to the router, before its result is cut to fit. */
export const TOOL_ANSWERS = new Hook<Around<(target: Target) => Promise<Answer>>>();
/** Reads the resource that a result linked to. */
export const RESOURCES = new Hook<
  (uri: string, caller: Call['caller']) => Promise<{ uri: string; mimeType: string; blob: string }>
>();

/** The capability behind a tool whose name is its id with underscores. */
export function declareBuiltIn(
  { name, inputSchema, annotations }: ListedTool,
  run: Dispatch,
): BuiltIn {
  const mutates = !annotations.readOnlyHint;
  const flags = { mutates, risk: 'normal', destructive: false, idempotent: !mutates } as const;
  return { capability: { id: name.replaceAll('_', '.'), input: inputSchema, ...flags }, run };
}

export function targetBuiltIn(call: Call, builtIn: BuiltIn, cutAdvice?: string): Target {
  const { capability } = builtIn;
  return { call: { ...call, id: capability.id, builtIn }, capability, cutAdvice };
}

export async function applyListing<Shown extends Pick<Tool, 'inputSchema'>>(
  context: Context,
  tool: Shown,
): Promise<Shown> {
  let { inputSchema } = tool;
  for (const change of context.provided(TOOL_LISTING)) inputSchema = await change(inputSchema);
  return { ...tool, inputSchema };
}

/** Set on a result that a client can also read as a resource. It is shown as a link. */
export const RESOURCE = new StateKey<{ uri: string; name: string; mimeType: string; size: number }>(
  'resource',
);
