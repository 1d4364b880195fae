// What a program that embeds an app gives and gets. A built app ships these types, so they name
// nothing outside the core.
import type { Access, Authenticate, Environment, Progress } from '../core/call.js';
import type { Meta } from '../core/result.js';
import type { RuntimeOptions } from '../core/runtime-options.js';

export interface ServiceOptions extends RuntimeOptions {
  /** Used in place of the process's variables and any env file. */
  env?: Environment;
  /** The folder whose `.env` is read if ENV_FILE is unset. In `build/APP/` it is the project's. */
  project?: string;
  /** `write` by default. If MCP_ACCESS is set, it is the default and the ceiling. */
  access?: Access;
  /** Cancels every call. */
  signal?: AbortSignal;
}

export interface CallOptions {
  signal?: AbortSignal;
  /** Agrees to this one high-risk call. */
  confirmed?: boolean;
  /** Is given what there is to know beside the data, if anything. */
  onMeta?: (meta: Meta) => void;
  /** Is given what a handler reports while it works. */
  onProgress?: (progress: Progress) => void;
}

export interface HandlerOptions extends ServiceOptions {
  /** The path below which `/mcp`, `/api` and `/healthz` lie, such as `/tools`. */
  basePath?: string;
  /** Says who sent a request. One that it does not know still needs a token, if any are set. */
  authenticate?: Authenticate;
}

export interface FetchHandler {
  fetch(request: Request): Promise<Response>;
  /** Waits for the calls in flight, then releases connections and stores. */
  close(): Promise<void>;
}

export interface ToolsOptions extends ServiceOptions {
  /** Shows a person the question about a high-risk call. Without it, such a call is refused. */
  confirm?: (question: string) => boolean | Promise<boolean>;
}

/** An alias and not an interface, so that it fits where any JSON object is wanted. */
export type ToolSchema = {
  type: 'object';
  properties: Record<string, object>;
  required?: string[];
};

export interface ToolOutput {
  /** Blocks as MCP defines them. The first holds the data, which for JSON is in `text`. */
  content: { type: string; text?: string; data?: string; mimeType?: string }[];
  isError?: boolean;
}

export interface AgentTool {
  name: string;
  description: string;
  inputSchema: ToolSchema;
  annotations: { readOnlyHint?: boolean; destructiveHint?: boolean; idempotentHint?: boolean };
  /** A failure is an output with `isError`, for the model to read. `input` may be JSON text. */
  execute(input?: unknown, options?: { abortSignal?: AbortSignal }): Promise<ToolOutput>;
}

/** An idle list never keeps the process alive, so `close` is needed only to end at once. */
export type AgentTools = AgentTool[] & {
  /** What an MCP client is told at the start, for your system prompt. */
  instructions: string;
  close(): Promise<void>;
};
