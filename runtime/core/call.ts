// One call on its way through the router.
import type { Deadline } from './deadline.js';
import type { Capability, Surface } from './declarations.js';
import { StateKey } from './keys.js';
import type { Result } from './result.js';

export type Environment = Readonly<Record<string, string | undefined>>;

export const DEFAULT_TIMEOUT_MS = 30_000;

export const ACCESS_LEVELS = ['read', 'write', 'high'] as const;
export type Access = (typeof ACCESS_LEVELS)[number];

/** The name of the caller on a surface with no sign-in. */
export const LOCAL_CALLER = 'local';

export interface Caller {
  /** Unique to the caller and never a secret, since it is written to the audit log. */
  name: string;
  /** Identifies the token that it came with, even if that is renamed. It is not a secret. */
  id?: string;
  /** The router lowers it to MCP_ACCESS. */
  access: Access;
  /** The groups that its token or its issuer puts it in. */
  groups?: string[];
  /** The OAuth issuer of its token. */
  issuer?: string;
  /** When its token ends, in milliseconds since 1970. Work that is done in its name ends then too. */
  expiresAt?: number;
  /** Whom it acts for, as a scheduled task does. Its calls carry that caller's sign-in. */
  owner?: Pick<Caller, 'name' | 'id'>;
  /** The caller's own main credential for an API, by the API's key. */
  credentials?: Record<string, string>;
}

/** Gives the caller who sent a web request, or nothing for a request that it does not know. */
export type Authenticate = (
  request: Request,
) => Caller | undefined | null | Promise<Caller | undefined | null>;

/** A caller, with the bearer token that it showed. */
export interface AuthenticatedCaller {
  caller: Caller;
  token: string;
}

export interface Progress {
  /** How much is done. It grows with each report. */
  progress: number;
  total?: number;
  message?: string;
}

/** A request that is ready to go out, with its credentials. Its origin cannot be changed. */
export interface OutgoingRequest {
  readonly method: string;
  url: URL;
  headers: Headers;
  body: string | Uint8Array | undefined;
}

/** Changes the request in place. */
export type RequestHook = (request: OutgoingRequest) => unknown;

/** A capability that the runtime itself provides, such as search. */
export interface BuiltIn {
  capability: Capability;
  run: Dispatch;
}

export interface Verdict {
  /** Why the call waits for a person. Absent if it runs. */
  waits?: 'risk' | 'undecided' | 'policy';
  /** Whole sentences, for the person and for the model. */
  reason?: string;
  /** The entry of the policy that decided. */
  entry?: string;
  /** Whoever answers must be in each of these lists, of callers' names and `group:NAME`. */
  approvers?: string[][];
}

/** A person's yes to the question that they were shown. */
export interface Approval {
  covers: 'call' | 'script' | 'hour';
  /** The caller's name of who answered. */
  by: string;
}

/** As much of a call as is known. A request with no accepted token has no caller. */
export type RefusedRequest = Pick<Call, 'surface' | 'confirmed'> &
  Partial<Pick<Call, 'id' | 'arguments'>> & { caller?: Pick<Caller, 'name'> };

/** What became of a call. Every copy of the call shares it, and the audit log is made from it. */
export interface AuditRecord {
  request: RefusedRequest;
  openedAt: number;
  /** Joins the two lines of a write. */
  callId?: string;
  /** The call as it was last seen, once its capability is known. */
  call?: RoutedCall;
  verdict?: Verdict;
  approval?: Approval;
  /** Takes what must not be logged out of the call's arguments. */
  conceal?(values: unknown): unknown;
}

export interface Call {
  id: string;
  arguments: Record<string, unknown>;
  caller: Caller;
  /** A handler's own calls are `handler`. Those that a domain makes by itself are `domain`. */
  surface: Surface | 'handler' | 'domain';
  /** The call that makes this one, and whose end also ends it. */
  parent?: RoutedCall;
  signal?: AbortSignal;
  /** A yes that was given beforehand, as by `--yes`. It answers no question of the policy's. */
  confirmed?: boolean;
  /** Asks for confirmation of destructive calls too, and whatever the caller's access. */
  cautious?: boolean;
  onProgress?: (progress: Progress) => void;
  /** Is given each request that the call sends to an API. */
  onRequest?: RequestHook;
  builtIn?: BuiltIn;
  /** Answers with what would be sent, and sends nothing. */
  dryRun?: boolean;
}

/**
 * On a call: is handed what gives a large reply's memory back, to run once the answer has been
 * written or the caller has gone. Without it, that happens as the call ends.
 */
export const ON_ANSWERED = new StateKey<(release: () => void) => void>('on answered');

/** After validation, `arguments` holds an int64 past 2^53 as a bigint. */
export interface RoutedCall extends Call {
  capability: Capability;
  /** The one time limit for all that the call waits on. It also ends if the call is cancelled. */
  deadline: Deadline;
  record: AuditRecord;
}

export type Dispatch = (call: RoutedCall) => Promise<Result>;
export type Interceptor = (next: Dispatch) => Dispatch;

export function lowerAccess(one: Access, other: Access): Access {
  return ACCESS_LEVELS.indexOf(one) <= ACCESS_LEVELS.indexOf(other) ? one : other;
}
