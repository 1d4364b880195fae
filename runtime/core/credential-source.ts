// Where a caller's own credential for an API comes from, such as a sign-in or a vault.
import type { Caller } from './call.js';

export interface CredentialRequest {
  /** The API's key in the manifest. The main API is `main`. */
  api: string;
  /** The base URL that the credential will be sent to, with no slash at the end. */
  address: string;
  caller: Caller;
  /** Nothing will be sent, so an expired credential need not be renewed. */
  dryRun: boolean;
}

export interface SuppliedCredential {
  /** What the credential's variable would hold. It is masked from then on. */
  secret: string;
  /** The entry under `auth` that it is for. By default, the API's main credential. */
  name?: string;
  /** In milliseconds since 1970. */
  expiresAt?: number;
  /** What an error calls it, such as "your sign-in". */
  label?: string;
  /** What to do if the API refuses it, as a sentence. */
  advice?: string;
  /**
   * Is called when the API answers 401. The source is then asked again, and a read is repeated if
   * it gives another secret. It is not called for a resource that a new secret did not open.
   */
  onRefused?(): unknown;
  /** For an API that refuses a secret with another status than 401. */
  isRefusedBy?(reply: { status: number; body: Uint8Array }): boolean;
}

export interface CredentialSource {
  /**
   * Is asked before each request. To leave it to the next source, and at last to the variables,
   * give nothing. To refuse the call, throw a CapsmithError.
   */
  get(
    request: CredentialRequest,
  ): Promise<SuppliedCredential | undefined> | SuppliedCredential | undefined;
  /** A sentence for the error of a call that went out with no credential and was refused. */
  howToSignIn?(request: Pick<CredentialRequest, 'api' | 'caller'>): string | undefined;
  /** Is called once the app's last call has ended. */
  close?(): unknown;
}
