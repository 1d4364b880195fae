// A credential that is obtained or computed as the app runs. Each kind loads on first use.
import type { Access, Environment } from '../../core/call.js';
import type { Api, Endpoint } from '../../core/declarations.js';
import type { Secrets } from '../../core/secrets/secrets.js';
import type { Address } from '../request/address.js';
import type { Field } from '../request/field.js';
import type { Outgoing, Reply } from '../transport/exchange.js';
import type { Transport } from '../transport/transport.js';

/** What one request carries. */
export interface Lease {
  fields: Field[];
  /** Runs last, on the request as it will be sent. */
  finish?(request: Outgoing): Promise<Outgoing>;
  /** Sees the reply, and says whether it refuses the credential. A 401 always does. */
  isRefusedBy?(reply: Reply, request: Outgoing): boolean;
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

export interface LiveParts {
  api: Api;
  env: Environment;
  secrets: Secrets;
  transport: Transport;
  address: Address;
  /** The most that any caller may do. */
  access: Access;
}
