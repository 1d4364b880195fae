// A request to call a tool, in the same form whichever transport and revision brought it.

import type {
  CallToolResult,
  ClientCapabilities,
  ElicitRequestParams,
  InputRequiredResult,
} from '@modelcontextprotocol/server';
import type { AuthenticatedCaller, Call } from '../core/call.js';
import type { Context } from '../core/context.js';
import type { Capability } from '../core/declarations.js';
import { CapsmithError } from '../core/error.js';
import type { ResultFilter } from '../core/filter.js';

/** The call for the router that a tool call stands for. */
export interface Target {
  call: Call;
  capability: Capability;
  /** The caller's `jmespath`, and the filter that it became. */
  expression?: string;
  filter?: ResultFilter;
  /** What to tell the model if the result is cut, in place of the usual advice. */
  cutAdvice?: string;
}

export type Outcome = CallToolResult | InputRequiredResult;

export interface ToolRequest extends AuthenticatedCaller, Pick<Call, 'onProgress'> {
  name: string;
  input: Record<string, unknown>;
  signal: AbortSignal;
  clientCapabilities: ClientCapabilities | undefined;
  /** The revision that an older client speaks. */
  revision?: string | undefined;
  /** Asks an older client in the middle of a call. A 2026 client is asked through the result. */
  elicit?: (question: ElicitRequestParams, options: ElicitOptions) => Promise<unknown>;
  /** What a 2026 client sends back with the answers to an earlier result's questions. */
  requestState?: string;
  inputResponses?: Record<string, unknown>;
  /** Is laid over the call that the request stands for. It may hold a StateKey's value. */
  call: Partial<Omit<Call, 'id' | 'surface'>>;
  /** Aborts when the server begins to stop, after which no answer can arrive. */
  stopping: AbortSignal;
  /** Finds the capability and the arguments that the request stands for, and runs nothing. */
  resolve(): Promise<Target>;
}

export interface ElicitOptions {
  signal: AbortSignal;
  timeout: number;
}

/** A tool's failure is a result, so that the model reads it. */
export function failureOutcome({ secrets }: Context, thrown: unknown): Outcome {
  return {
    isError: true,
    content: [{ type: 'text', text: secrets.mask(CapsmithError.from(thrown).message) }],
  };
}

export const MODERN_REVISION = '2026-07-28';
const META = 'io.modelcontextprotocol/';
export const VERSION_KEY = `${META}protocolVersion`;
export const CAPABILITIES_KEY = `${META}clientCapabilities`;
export const CLIENT_INFO_KEY = `${META}clientInfo`;
export const SERVER_INFO_KEY = `${META}serverInfo`;

/** Before 2025-06-18 a client refuses a whole result that holds a link. Its text says the same. */
export function forRevision(outcome: Outcome, revision: string | undefined): Outcome {
  if (!revision || revision >= '2025-06-18' || !Array.isArray(outcome.content)) return outcome;
  return { ...outcome, content: outcome.content.filter(({ type }) => type !== 'resource_link') };
}

/** Reports progress to a client that asked for it. MCP wants each count to be above the last. */
export function progressReporter(
  progressToken: unknown,
  notify: (notification: { method: 'notifications/progress'; params: never }) => unknown,
): Call['onProgress'] {
  if (progressToken === undefined) return undefined;
  let last = Number.NEGATIVE_INFINITY;
  return (report) => {
    if (!(report.progress > last)) return;
    last = report.progress;
    notify({ method: 'notifications/progress', params: { progressToken, ...report } as never });
  };
}
