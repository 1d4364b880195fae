// `APP login` and `APP logout`, and what `doctor` says of a sign-in.
import { parseArgs } from 'node:util';
import { canAsk, note } from '../../../runtime/cli/terminal.js';
import { usageError } from '../../../runtime/cli/usage.js';
import { mainVariableOf } from '../../../runtime/client/credentials/credentials.js';
import { LOCAL_CALLER } from '../../../runtime/core/call.js';
import type { Api } from '../../../runtime/core/declarations.js';
import { CapsmithError } from '../../../runtime/core/error.js';
import type { Runtime } from '../../../runtime/runtime.js';
import type { Tokens } from '../../oauth/client.js';
import { hasBrowser, openBrowser } from '../../pages/node/browser.js';
import { loginCommand, markerOf, replacedVariablesOf, winningVariableOf } from '../local.js';
import type { Provider, User } from '../provider.js';
import { SignIns } from '../sign-ins.js';
import { listenOnLoopback } from './loopback.js';
import { readSecret } from './secret.js';

interface Target {
  key: string;
  api: Api;
  signIns: SignIns;
  marker: string;
}

const SWITCH = { type: 'boolean' } as const;
const API_FLAG = { api: { type: 'string' } } as const;
const LOGIN_FLAGS = { ...API_FLAG, device: SWITCH, token: SWITCH, 'no-browser': SWITCH };

function parse<T>(read: () => { values: T }): T {
  try {
    return read().values;
  } catch (error) {
    // The library's message repeats a stray word, which here is likely to be the token.
    const isWord = Object(error).code === 'ERR_PARSE_ARGS_UNEXPECTED_POSITIONAL';
    throw usageError(
      isWord
        ? 'This command takes no further words. It asks for a token, or reads it from a pipe.'
        : `${(error as Error).message}.`,
    );
  }
}

async function targetOf(runtime: Runtime, wanted: string | undefined): Promise<Target> {
  const { apis, name } = runtime.app;
  const keys = Object.keys(apis).filter((key) => replacedVariablesOf(apis[key] as Api).length > 0);
  const key = wanted ?? (keys.length === 1 ? keys[0] : undefined) ?? 'main';
  if (keys.length === 0) throw usageError(`${name} has no API that a person signs in to.`);
  if (!keys.includes(key)) throw usageError(`Give --api with one of: ${keys.join(', ')}.`);
  const signIns = new SignIns(runtime, key);
  if (!(await runtime.store()).isPrivate)
    throw new CapsmithError(
      'misconfigured',
      'STORE_URL names a shared store, where others would use your sign-in. Unset it, or name a folder.',
    );
  return { key, api: apis[key] as Api, signIns, marker: markerOf(runtime, key) ?? '' };
}

const signedInTo = (address: string, user?: User): string =>
  `Signed in to ${address}${user ? ` as ${user.name}` : ''}.`;

/** `keep` stores the tokens, and gives what to tell the person. */
async function inBrowser(
  runtime: Runtime,
  provider: Provider,
  opens: boolean,
  keep: (tokens: Tokens) => Promise<string>,
): Promise<string> {
  const loopback = await listenOnLoopback(provider.credential.redirectUri);
  try {
    const { url, pending } = await provider.startAuthorization(loopback.redirectUri);
    const arriving = loopback.callbackWith(pending.state);
    note(`To sign in, open this address in a browser on this machine:\n\n  ${url.href}\n`);
    if (opens) openBrowser(url);
    const { query, answer } = await arriving;
    try {
      const outcome = await keep(await provider.finishAuthorization(query, pending, LOCAL_CALLER));
      await answer(`${runtime.app.name} is signed in`, `${outcome}\nYou can close this tab.`);
      return outcome;
    } catch (error) {
      await answer('The sign-in failed', runtime.secrets.mask(CapsmithError.from(error).message));
      throw error;
    }
  } finally {
    loopback.close();
  }
}

async function withToken(runtime: Runtime, { api, signIns }: Target): Promise<string> {
  const main = Object.values(api.credentials).find((each) => each.variable === mainVariableOf(api));
  const what = main?.type === 'basic' ? 'user:password' : 'Token';
  const secret = await readSecret(`${what} for ${signIns.address} (not shown): `);
  runtime.secrets.add(secret);
  await signIns.saveSecret(LOCAL_CALLER, secret);
  return `Stored for ${signIns.address}. The next call will show whether the API takes it.`;
}

export async function login(runtime: Runtime, args: string[]): Promise<void> {
  const flags = parse(() => parseArgs({ args, options: LOGIN_FLAGS }));
  const target = await targetOf(runtime, flags.api);
  const { signIns, api, marker } = target;
  const { provider } = signIns;
  if (flags.device && !provider?.credential.deviceAuthorizationUrl)
    throw usageError('The device flow needs deviceAuthorizationUrl under auth in the manifest.');
  // A store that cannot be written should fail before the person has signed in.
  await runtime.secretStore();
  const store = await runtime.store();
  const wasMarked = !(await store.set(marker, '', { ifAbsent: true }));

  const keep = async (tokens: Tokens): Promise<string> => {
    const user = await provider?.userOf(tokens.accessToken).catch((error) => {
      note(runtime.secrets.mask(CapsmithError.from(error).message));
      return undefined;
    });
    await signIns.save(LOCAL_CALLER, tokens, user, { keepsClient: true });
    return signedInTo(signIns.address, user);
  };
  const signIn = async (): Promise<string> => {
    if (!provider || flags.token) return withToken(runtime, target);
    const { clientIdVariable, authorizationUrl, deviceAuthorizationUrl, grant } =
      provider.credential;
    if (!provider.read(clientIdVariable)) {
      const how = `To sign in through OAuth, register a client with the API and set ${clientIdVariable}.`;
      if (flags.device || flags['no-browser']) throw new CapsmithError('misconfigured', how);
      if (canAsk()) note(`${how} Or give a token here.`);
      return withToken(runtime, target).catch((error) => {
        throw error.code === 'cancelled'
          ? new CapsmithError('cancelled', `${error.message} ${how}`)
          : error;
      });
    }
    const opens = !flags['no-browser'] && hasBrowser();
    const prefersDevice =
      grant === 'device_code' || !(authorizationUrl && (opens || flags['no-browser']));
    if (!deviceAuthorizationUrl || !(flags.device || prefersDevice))
      return inBrowser(runtime, provider, opens, keep);
    const show = (url: string, code: string): void =>
      note(`To sign in, open this address on any device:\n\n  ${url}\n\nThe code is ${code}\n`);
    return keep(await provider.authorizeDevice(show, LOCAL_CALLER));
  };
  try {
    note(await signIn());
  } catch (error) {
    if (!wasMarked) await store.delete(marker);
    throw error;
  }
  const winner = winningVariableOf(api, runtime.env);
  if (winner) note(`${winner} is set, and calls use it instead. Unset it to use the sign-in.`);
}

export async function logout(runtime: Runtime, args: string[]): Promise<void> {
  const flags = parse(() => parseArgs({ args, options: API_FLAG }));
  const { signIns, marker } = await targetOf(runtime, flags.api);
  const store = await runtime.store();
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

/** Who is signed in to an API, if anyone. Throws if the sign-in no longer works. */
export async function describeSignIn(runtime: Runtime, key: string): Promise<string | undefined> {
  const signIns = new SignIns(runtime, key);
  const { address } = signIns;
  const request = { api: key, address, caller: runtime.localCaller, dryRun: false };
  const advice = `Run "${loginCommand(runtime, key)}" to sign in again.`;
  try {
    if (!(await signIns.credentialOf(LOCAL_CALLER, request, advice))) return undefined;
    const { user, tokenUrl } = (await signIns.find(LOCAL_CALLER)) ?? {};
    return tokenUrl ? signedInTo(address, user) : `A token is stored for ${address}.`;
  } finally {
    await signIns.close();
  }
}
