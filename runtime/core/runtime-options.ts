// The parts that a program may give a runtime in code, where variables cannot.
import type { CredentialSource } from './credential-source.js';
import type { UserInterceptor } from './router/interceptors.js';
import type { Store } from './stores/store.js';

export interface RuntimeOptions {
  /** They run in order, after the access check and after those that the manifest names. */
  interceptors?: readonly UserInterceptor[];
  /** They are asked in order for each caller's own credential, before the variables are used. */
  credentialSources?: readonly CredentialSource[];
  /** Used in place of the one that STORE_URL names. */
  store?: Store;
}
