// The sign-in of the person at this machine, as the CLI, the stdio server and the service use it.
// Nothing else of signing in is loaded until one is found.
import { mainVariableOf } from '../../runtime/client/credentials/credentials.js';
import { addressOf } from '../../runtime/client/request/address.js';
import { type Environment, LOCAL_CALLER } from '../../runtime/core/call.js';
import type { CredentialRequest, CredentialSource } from '../../runtime/core/credential-source.js';
import type { Api, Credential } from '../../runtime/core/declarations.js';
import { host } from '../../runtime/current-host.js';
import type { Runtime } from '../../runtime/runtime.js';
import { signInKey } from './key.js';
import type { SignIns } from './sign-ins.js';

const isForPeople = (credential: Credential): boolean =>
  credential.type === 'oauth2' &&
  Boolean(credential.authorizationUrl ?? credential.deviceAuthorizationUrl);

/** The variables that a sign-in to this API can stand for. There are none if it takes no token. */
export function replacedVariablesOf(api: Api): string[] {
  const main = mainVariableOf(api);
  const variables = Object.values(api.credentials)
    .filter(({ type }) => !['session', 'aws', 'certificate'].includes(type))
    .filter((each) => each.variable === main || isForPeople(each))
    .map(({ variable }) => variable);
  return [...new Set(variables)];
}

/** The variable that is set, and so wins over a sign-in. */
export const winningVariableOf = (api: Api, env: Environment): string | undefined =>
  replacedVariablesOf(api).find((name) => env[name]?.trim());

/** The command line, such as `shop login`. */
export const loginCommand = ({ app }: Runtime, api: string): string =>
  `${app.name} login${api === 'main' ? '' : ` --api=${api}`}`;

/** A plain entry beside the encrypted one. It holds nothing, and only says that there is one. */
export function markerOf({ app, env }: Runtime, api: string): string | undefined {
  try {
    const { origin, basePath } = addressOf(app.apis[api] as Api, env);
    return signInKey(api, origin + basePath, LOCAL_CALLER);
  } catch {
    // An operation may have a server of its own, where the API has no address.
    return undefined;
  }
}

async function isMarked(runtime: Runtime, api: string): Promise<boolean> {
  if (!host.hasPrivateStore?.(runtime.config, runtime.app.name)) return false;
  const marker = markerOf(runtime, api);
  return marker !== undefined && (await (await runtime.store()).get(marker)) !== undefined;
}

/** The APIs whose credential is in no variable. */
const openApisOf = ({ app, env }: Runtime): string[] =>
  Object.entries(app.apis)
    .filter(([, api]) => replacedVariablesOf(api).length > 0 && !winningVariableOf(api, env))
    .map(([key]) => key);

/** The APIs whose calls use a stored sign-in. */
export async function signedInApis(runtime: Runtime): Promise<string[]> {
  const keys = openApisOf(runtime);
  const marked = await Promise.all(keys.map((key) => isMarked(runtime, key)));
  return keys.filter((_, index) => marked[index]);
}

/** Nothing if variables hold every credential, or the host has no folder of the user's own. */
export function localSignIn(runtime: Runtime): CredentialSource | undefined {
  const open = openApisOf(runtime);
  if (!host.hasPrivateStore || open.length === 0) return undefined;

  const opened = new Map<string, Promise<SignIns>>();
  const applies = ({ api, caller }: Pick<CredentialRequest, 'api' | 'caller'>): boolean =>
    caller.name === LOCAL_CALLER && open.includes(api);
  return {
    async get(request) {
      const { api } = request;
      if (!applies(request) || !(await isMarked(runtime, api))) return undefined;
      const signIns =
        opened.get(api) ?? import('./sign-ins.js').then(({ SignIns }) => new SignIns(runtime, api));
      opened.set(api, signIns);
      const advice = `Run "${loginCommand(runtime, api)}" to sign in again.`;
      return (await signIns).credentialOf(LOCAL_CALLER, request, advice);
    },
    howToSignIn: (request) =>
      applies(request) ? `Or run "${loginCommand(runtime, request.api)}".` : undefined,
    close: () => Promise.all([...opened.values()].map(async (each) => (await each).close())),
  };
}
