// `APP login` and `APP logout`.
import { findMainVariable } from '../../../runtime/client/index.js';
import {
  type Api,
  CapsmithError,
  type Context,
  LOCAL_CALLER,
} from '../../../runtime/core/index.js';
import { canAsk, note, usageError } from '../../../runtime/node/index.js';
import type { Tokens } from '../../oauth/index.js';
import { loadBrowser } from '../../pages/index.js';
import { findWinningVariable, nameMarker } from '../local.js';
import { listReplaced } from '../names.js';
import { SignIns } from '../sign-ins.js';
import { findUser } from '../users.js';
import { signInByBrowser } from './loopback.js';
import { readSecret } from './secret.js';

type Flags = { api?: string; device?: boolean; token?: boolean; 'no-browser'?: boolean };

/** Gives the API's key. */
async function chooseApi(context: Context, wanted: string | undefined): Promise<string> {
  const { apis, name } = context.app;
  const keys = Object.keys(apis).filter((key) => listReplaced(apis[key] as Api).length > 0);
  const key = wanted ?? (keys.length === 1 ? keys[0] : undefined) ?? 'main';
  if (keys.length === 0) throw usageError(`${name} has no API that a person signs in to.`);
  if (!keys.includes(key)) throw usageError(`Give --api with one of: ${keys.join(', ')}.`);
  if ((await context.store()).isPrivate) return key;
  throw new CapsmithError(
    'misconfigured',
    'STORE_URL names a shared store, where others would use your sign-in. Unset it, or name a folder.',
  );
}

/** `advice` says what else the person could do. */
async function storeToken(
  context: Context,
  api: Api,
  signIns: SignIns,
  advice = '',
): Promise<string> {
  const main = listReplaced(api).find(({ variable }) => variable === findMainVariable(api));
  const what = main?.type === 'basic' ? 'user:password' : 'Token';
  const secret = await readSecret(`${what} for ${signIns.address} (not shown): `);
  if (!secret)
    throw new CapsmithError(
      'cancelled',
      `No token was given, so nothing was stored. ${advice}`.trim(),
    );
  context.secrets.add(secret);
  // With no `name` it stands for the main credential, and with no `tokenUrl` it is never refreshed.
  await signIns.write(LOCAL_CALLER, { version: 1, accessToken: secret, signedInAt: Date.now() });
  return `Stored for ${signIns.address}. The next call will show whether the API takes it.`;
}

/** Gives what to tell the person. */
async function signIn(context: Context, api: Api, signIns: SignIns, flags: Flags): Promise<string> {
  const { provider } = signIns;
  if (!provider || flags.token) return storeToken(context, api, signIns);
  const { clientIdVariable, grant } = provider.credential;
  if (!provider.clientId) {
    const how = `To sign in through OAuth, register a client with the API and set ${clientIdVariable}.`;
    if (flags.device || flags['no-browser']) throw new CapsmithError('misconfigured', how);
    if (canAsk()) note(`${how} Or give a token here.`);
    return storeToken(context, api, signIns, how);
  }
  const keep = async (tokens: Tokens): Promise<string> => {
    const user = await findUser(provider, tokens).catch((error) => {
      note(context.secrets.mask(CapsmithError.from(error).message));
      return undefined;
    });
    await signIns.save(LOCAL_CALLER, tokens, { user, client: provider.clientVariables });
    return signIns.describe(LOCAL_CALLER);
  };
  const opens = !flags['no-browser'] && (await loadBrowser()).hasBrowser();
  const prefersDevice =
    grant === 'device_code' ||
    !((await provider.has('authorizationUrl')) && (opens || flags['no-browser']));
  if (!(await provider.has('deviceAuthorizationUrl')) || !(flags.device || prefersDevice))
    return signInByBrowser(context, provider, opens, keep);
  const show = (url: string, code: string): void =>
    note(`To sign in, open this address on any device:\n\n  ${url}\n\nThe code is ${code}\n`);
  return keep(await provider.authorizeDevice(show, LOCAL_CALLER));
}

export async function login(context: Context, flags: Flags): Promise<void> {
  const key = await chooseApi(context, flags.api);
  const api = context.app.apis[key] as Api;
  const [signIns, marker] = [new SignIns(context, key), nameMarker(context, key)];
  if (flags.device && !(await signIns.provider?.has('deviceAuthorizationUrl')))
    throw usageError('The device flow needs deviceAuthorizationUrl under auth in the manifest.');
  // A store that cannot be written should fail before the person has signed in.
  await context.secretStore();
  const store = await context.store();
  const wasMarked = !(await store.set(marker, '', { ifAbsent: true }));
  try {
    note(await signIn(context, api, signIns, flags));
  } catch (error) {
    if (!wasMarked) await store.delete(marker);
    throw error;
  }
  const winner = findWinningVariable(context, api);
  if (winner) note(`${winner} is set, and calls use it instead. Unset it to use the sign-in.`);
}

export async function logout(context: Context, flags: Flags): Promise<void> {
  const key = await chooseApi(context, flags.api);
  const [signIns, marker] = [new SignIns(context, key), nameMarker(context, key)];
  const store = await context.store();
  const { address } = signIns;
  const isMarked = (await store.get(marker)) !== undefined;
  const removed = isMarked ? await signIns.remove(LOCAL_CALLER) : undefined;
  await store.delete(marker);
  if (!removed) return note(`Nobody is signed in to ${address}.`);
  if (removed.isRevoked) return note(`Signed out of ${address}, and the token is revoked.`);
  const stillValid = "It may still be valid, so revoke it in the API's own settings.";
  if (!removed.failure)
    return note(`Signed out of ${address}. The token is forgotten here. ${stillValid}`);
  throw new CapsmithError(
    'api_error',
    `The token is forgotten here, but could not be revoked. ${stillValid}\n${removed.failure}`,
  );
}
