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
  /** `embedded` is `createTools`. */
  transport: 'stdio' | 'streamable-http' | 'sse' | 'embedded';
  name: string;
  input: Record<string, unknown>;
  signal: AbortSignal;
  clientCapabilities?: ClientCapabilities;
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
