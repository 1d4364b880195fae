// Listing, revoking and tidying the sign-ins of a shared server.
import { CapsmithError } from '../../../runtime/core/index.js';
import type { User } from '../users.js';
import { type Accounts, CONNECTED_ACCOUNT, hashAccount } from './accounts.js';
import { makeGrantPrefix } from './grants.js';
import { SIGNING_KEY } from './signer.js';

/** An account that a caller connected by a link has no `client` and no `access`. */
type ListedSignIn = Record<'id' | 'caller' | 'signedInAt', string> &
  Partial<Record<'client' | 'access' | 'user' | 'email', string>>;

interface Found {
  listed: ListedSignIn;
  revoke(): Promise<void>;
}

const SWEEP_INTERVAL_MS = 60 * 60_000;

const listSignedIn = async ({ signIns }: Accounts): Promise<string[]> =>
  (await signIns.listNames()).filter((account) => /^(?:user|reader):/.test(account));

const describePerson = (
  user: User | undefined,
  at: number,
): Omit<ListedSignIn, 'id' | 'caller'> => ({
  user: user?.name,
  email: user?.email,
  signedInAt: new Date(at).toISOString(),
});

async function findAll(accounts: Accounts): Promise<Found[]> {
  const found: Found[] = [];
  for (const id of await accounts.grants.listNames()) {
    const grant = await accounts.grants.find(id);
    if (!grant) continue;
    const { name: caller, clientName: client, access, user } = grant;
    const listed = { id, caller, client, access, ...describePerson(user, grant.signedInAt) };
    found.push({ listed, revoke: () => accounts.revokeGrant(grant) });
  }
  for (const account of await accounts.signIns.listNames(CONNECTED_ACCOUNT)) {
    const signIn = await accounts.signIns.find(account);
    if (!signIn) continue;
    const { user, signedInAt } = signIn;
    const caller = account.slice(CONNECTED_ACCOUNT.length).replace(/ https?:\S+$/, '');
    const listed = { id: await hashAccount(account), caller, ...describePerson(user, signedInAt) };
    found.push({ listed, revoke: () => accounts.remove(account) });
  }
  return found.sort((one, other) => one.listed.signedInAt.localeCompare(other.listed.signedInAt));
}

export const listSignIns = async (accounts: Accounts): Promise<ListedSignIn[]> =>
  (await findAll(accounts)).map(({ listed }) => listed);

/** `who` is a sign-in's id, a caller, or a user's name or address. Gives what was revoked. */
export async function revokeSignIns(accounts: Accounts, who: string): Promise<ListedSignIn[]> {
  const chosen = (await findAll(accounts)).filter(({ listed: { id, caller, user, email } }) =>
    [id, caller, user, email].some((each) => each?.toLowerCase() === who.toLowerCase()),
  );
  if (chosen.length === 0)
    throw new CapsmithError(
      'not_found',
      `No sign-in has the id, caller, user or email ${JSON.stringify(who)}. Run this with the server's own STORE_URL and BASE_URL.`,
    );
  for (const { revoke } of chosen) await revoke();
  return chosen.map(({ listed }) => listed);
}

/** It decrypts nothing that it need not, so it also clears the way for a new STORE_KEY. */
export async function revokeEveryone(accounts: Accounts): Promise<number> {
  const ids = await accounts.grants.listNames();
  for (const id of ids) await accounts.grants.delete(id);
  const connected = await accounts.signIns.listNames(CONNECTED_ACCOUNT);
  for (const account of [...connected, ...(await listSignedIn(accounts))])
    await accounts.remove(account);
  const store = await accounts.context.secretStore();
  // A key that can be read is kept, since the clients' registrations depend on it.
  await store.get(SIGNING_KEY).catch(async (error) => {
    if (CapsmithError.from(error).code !== 'misconfigured') throw error;
    await store.delete(SIGNING_KEY);
  });
  return ids.length + connected.length;
}

/** Removes the API's tokens of people whose grants have all expired, at most once an hour. */
export async function forgetUnusedAccounts(accounts: Accounts): Promise<void> {
  const store = await accounts.context.store();
  if (!(await store.set('accounts-swept', '1', { ifAbsent: true, ttlMs: SWEEP_INTERVAL_MS })))
    return;
  // A grant is written before its account, so the accounts are listed first.
  const people = await listSignedIn(accounts);
  const ids = await accounts.grants.listNames();
  for (const account of people) {
    const prefix = await makeGrantPrefix(account);
    if (!ids.some((id) => id.startsWith(prefix))) await accounts.remove(account);
  }
}
