// MCP_SIGN_IN_ALLOW: who may sign in.
import {
  CapsmithError,
  type Context,
  listObtainingVariables,
  secretVariablesBehind,
} from '../../../runtime/core/index.js';
import type { Provider } from '../provider.js';
import type { Settings } from '../settings.js';
import type { User } from '../users.js';

type Server = { context: Context; settings: Settings; provider: Provider };

/** A sign that only becomes a letter in lower case, as Kelvin's does, must not pass for it. */
const foldCase = (text = ''): string =>
  text.replace(/./gu, (sign) =>
    sign.toLowerCase().toUpperCase() === sign ? sign.toLowerCase() : sign,
  );

/**
 * An entry's form decides what it is compared with, so a name cannot pose as an address. A person
 * who was let in by version 0.2 is judged as then, until they sign in again.
 */
function matches(entry: string, user: User, trustsEmails: boolean): boolean {
  if (entry.startsWith('id:')) return entry === `id:${user.id}`;
  const { username, isEmailVerified = trustsEmails } = user.checked ?? {
    username: user.name,
    isEmailVerified: true,
  };
  const wanted = foldCase(entry).replace(/^\*@/, '@');
  if (!wanted.includes('@')) return wanted === foldCase(username);
  const email = isEmailVerified ? foldCase(user.email) : '';
  return wanted.startsWith('@') ? email.endsWith(wanted) : email === wanted;
}

/** `user` is absent if the API does not say who is signed in. */
export function isAllowed(settings: Settings, user: User | undefined): boolean {
  const { MCP_SIGN_IN_ALLOW: entries, MCP_SIGN_IN_TRUST_EMAILS: trustsEmails } = settings;
  if (entries.length === 0 || entries.includes('*')) return true;
  return user !== undefined && entries.some((entry) => matches(entry, user, trustsEmails));
}

export function explainRefusal({ context, settings }: Server, user: User | undefined): string {
  const who = user ? `The account ${JSON.stringify(user.name)} (id:${user.id})` : 'This account';
  const refusal = `${who} may not use ${context.app.name}`;
  if (!user || !isAllowed(settings, { ...user, checked: { isEmailVerified: true } }))
    return `${refusal}. Ask its operator to add it to MCP_SIGN_IN_ALLOW.`;
  return `${refusal}, since the provider does not say that its email address is verified. Verify it there, or ask the operator to add the id to MCP_SIGN_IN_ALLOW. If the provider verifies every address, they can set MCP_SIGN_IN_TRUST_EMAILS.`;
}

/** Anyone may open an account at a public API, and must not get the operator's credentials by it. */
export function assertNothingIsShared({ context: { app, env }, settings, provider }: Server): void {
  if (settings.MCP_SIGN_IN_ALLOW.length > 0) return;
  const ownVariable = provider.credential.variable;
  const ofApis = Object.entries(app.apis).flatMap(([key, { credentials, headers = {} }]) => {
    const isShared = (variable: string): boolean => key !== 'main' || variable !== ownVariable;
    return [
      ...Object.values(credentials)
        .filter(({ variable }) => isShared(variable))
        .flatMap((credential) => [credential.variable, ...listObtainingVariables(credential)]),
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
