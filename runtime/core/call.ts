// One call on its way through the router.
import type { Capability, Surface } from './declarations.js';
import type { Result } from './result.js';

export type Environment = Readonly<Record<string, string | undefined>>;

export const DEFAULT_TIMEOUT_MS = 30_000;

export const ACCESS_LEVELS = ['read', 'write', 'high'] as const;
export type Access = (typeof ACCESS_LEVELS)[number];

export interface Caller {
  /** Unique to the caller and never a secret, since it is written to the audit log. */
  name: string;
  /** The router lowers it to MCP_ACCESS. */
  access: Access;
  /** The caller's own main credential for an API, by the API's key. */
  credentials?: Record<string, string>;
}

/** A caller, with the bearer token that it showed. */
export interface AuthenticatedCaller {
  caller: Caller;
  token: string;
}

export interface Call {
  id: string;
  arguments: Record<string, unknown>;
  caller: Caller;
  /** `domain` is a call that one domain makes to another. */
  surface: Surface | 'domain';
  signal?: AbortSignal;
  /** Set by a surface once a person has agreed to this very call. */
  confirmed?: boolean;
  /** Answers with what would be sent, and sends nothing. */
  dryRun?: boolean;
  /** The next page's address, as an earlier result of the same capability gave it in `nextUrl`. */
  pageUrl?: string;
  /** Asks for JSON Lines and server-sent events item by item. Calls that this one makes do not. */
  stream?: boolean;
  /**
   * Is handed what gives a large reply's memory back, to run once the answer has been written or
   * the caller has gone. Without it, that happens as the call ends. It is not for nested calls.
   */
  onceAnswered?: (release: () => void) => void;
}

/** After validation, `arguments` holds an int64 past 2^53 as a bigint. */
export interface RoutedCall extends Call {
  capability: Capability;
}

export type Dispatch = (call: RoutedCall) => Promise<Result>;
export type Interceptor = (next: Dispatch) => Dispatch;

export function lowerAccess(one: Access, other: Access): Access {
  return ACCESS_LEVELS.indexOf(one) <= ACCESS_LEVELS.indexOf(other) ? one : other;
}
