// What plug-ins may add to the HTTP client.
import type { RoutedCall } from '../core/call.js';
import type { WireRequest } from '../core/connections.js';
import type { Context } from '../core/context.js';
import type { CredentialSource } from '../core/credential-source.js';
import type { Api, Credential, Endpoint } from '../core/declarations.js';
import { Hook } from '../core/keys.js';
import type { Result } from '../core/result.js';
import type { Address } from './request/address.js';
import type { Content } from './request/body.js';
import type { Field } from './request/field.js';
import type { Reply, Streaming } from './transport/reply.js';
import type { Transport } from './transport/transport.js';

/** What one request carries of a credential that the app obtains or computes. */
export interface Lease {
  fields: Field[];
  /** Runs last, on the request as it will be sent. */
  finish?(request: WireRequest): Promise<WireRequest>;
  /** Sees the reply, and says whether it refuses the credential. A 401 always does. */
  isRefusedBy?(reply: Reply, request: WireRequest): boolean;
  /** Present where a refused credential can be replaced. */
  renewal?: {
    /** Tells it from the credentials before and after it. */
    id: string;
    discard(): unknown;
    /** It ends without notice, so a write that it failed is sent again too. */
    repeatsWrites?: boolean;
  };
}

export interface LiveCredential {
  lease(endpoint: Endpoint): Promise<Lease>;
}

/** What it takes to obtain a credential for the API at `address`. */
export interface LiveParts extends Pick<Context, 'env' | 'secrets'> {
  api: Api;
  address: Address;
  transport: Transport;
  /** The most that any caller may do. */
  access: Context['config']['MCP_ACCESS'];
}

/** A type of credential that the app obtains or computes. They are leased in the order of the hook. */
export interface CredentialKind {
  type: Credential['type'];
  /** No ready text can stand for it: its variable is a key that never leaves the machine. */
  isComputed?: boolean;
  /** How a ready secret, or the mask for one, is sent. The default is as a token. */
  write?(credential: Credential, secret: string, source: string): Field[];
  /** What to tell someone whose obtained credential was refused. */
  advise?(variables: string): string;
  /** Is called once for each credential of this type and each address that it is used at. */
  open(credential: Credential, parts: LiveParts): Promise<LiveCredential>;
}

/** Rewrites what was written in UTF-8. It refuses those of `fields` that do not fit. */
export interface Transcoder {
  encodeAddress(escaped: string, fields: Field[]): string;
  encodeContent(content: Content, fields: Field[]): Content;
}

/** The call that a reply answers. For a handler's request, `endpoint` is made from that request. */
export interface ReplyContext {
  call: RoutedCall;
  api: Api;
  endpoint: Endpoint;
  address: Address;
}

/** Middleware around the reading of a reply with a 2xx status. */
export interface ReplyReader {
  /**
   * Is asked when the headers are in, and once more if the `body` grows large. With an answer, the
   * rest of the reply comes as `chunks`, for `read` to take.
   */
  chooseStreaming?(reply: Reply, context: ReplyContext): Streaming | undefined;
  /** `next` throws for a reply that has a fault. */
  read(reply: Reply, context: ReplyContext, next: () => Promise<Result>): Promise<Result>;
}

export const CREDENTIAL_KINDS = new Hook<CredentialKind>();
/** Asked in order, after the user's own, for a caller's own credential. */
export const CREDENTIAL_SOURCES = new Hook<CredentialSource>();
/** An app has at most one. It gives nothing for an endpoint that is all in UTF-8. */
export const TRANSCODERS = new Hook<
  (api: Api, endpoint: Endpoint) => Promise<Transcoder> | undefined
>();
export const REPLY_READERS = new Hook<ReplyReader>();
