// MCP_SIGN_IN_ALLOW: who may sign in.
import { CapsmithError } from '../../../runtime/core/error.js';
import {
  obtainingVariablesOf,
  secretVariablesBehind,
} from '../../../runtime/core/secrets/variables.js';
import type { Runtime } from '../../../runtime/runtime.js';
import type { User } from '../provider.js';

/** An entry's form decides what it is compared with, so a name cannot pose as an address. */
function matches(entry: string, { id, name, email = '' }: User): boolean {
  if (entry.startsWith('id:')) return entry === `id:${id}`;
  const wanted = entry.toLowerCase().replace(/^\*@/, '@');
  if (wanted.startsWith('@')) return email.toLowerCase().endsWith(wanted);
  return wanted === (wanted.includes('@') ? email : name).toLowerCase();
}

/** `user` is absent if the API does not say who is signed in. */
export function isAllowed(entries: string[], user: User | undefined): boolean {
  if (entries.length === 0 || entries.includes('*')) return true;
  return user !== undefined && entries.some((entry) => matches(entry, user));
}

/**
 * Anyone may open an account at a public API, and must not get the operator's credentials by it.
 */
export function assertNothingIsShared({ app, env, config }: Runtime, ownVariable: string): void {
  if (config.MCP_SIGN_IN_ALLOW.length > 0) return;
  const ofApis = Object.entries(app.apis).flatMap(([key, { credentials, headers = {} }]) => {
    const isShared = (variable: string): boolean => key !== 'main' || variable !== ownVariable;
    return [
      ...Object.values(credentials)
        .filter(({ variable }) => isShared(variable))
        .flatMap((credential) => [credential.variable, ...obtainingVariablesOf(credential)]),
      ...Object.values(headers).flatMap(secretVariablesBehind).filter(isShared),
    ];
  });
  // These are the secrets of fixed parameters and of handlers.
  const others = app.secretVariables?.filter((variable) => variable !== ownVariable) ?? [];
  const shared = [...ofApis, ...others].find((variable) => env[variable]?.trim());
  if (shared)
    throw new CapsmithError(
      'misconfigured',
      `Everyone with an account at the API could sign in, and make calls that carry ${shared}. List who may sign in in MCP_SIGN_IN_ALLOW, or set that to * for everyone.`,
    );
}
