// The sign-in of the person at this machine, as the CLI, the stdio server and the service use it.
// Nothing else of signing in is loaded until one is found.
import { STORED_CREDENTIALS, type StoredCredential } from '../../runtime/cli/index.js';
import { CREDENTIAL_SOURCES, findAddress } from '../../runtime/client/index.js';
import {
  type Api,
  type Context,
  type CredentialRequest,
  getVariables,
  LOCAL_CALLER,
  once,
  type SuppliedCredential,
} from '../../runtime/core/index.js';
import { listReplaced, nameEntry } from './names.js';
import type { SignIns } from './sign-ins.js';

/** The variable that is set, and so wins over a sign-in. */
export const findWinningVariable = ({ env }: Context, api: Api): string | undefined =>
  listReplaced(api).find(({ variable }) => env[variable]?.trim())?.variable;

/** A plain entry beside the encrypted one. It holds nothing, and only says that there is one. */
export function nameMarker({ app, env }: Context, api: string): string {
  const { origin, basePath } = findAddress(app.apis[api] as Api, env);
  return nameEntry(api, origin + basePath, LOCAL_CALLER);
}

async function isStored(context: Context, api: string): Promise<boolean> {
  if (!/^file:/i.test(context.config.STORE_URL ?? 'file:')) return false;
  // A host may have no folder, and an API no address apart from its operations' own.
  const [store, marker] = await context
    .store()
    .then((opened) => [opened, nameMarker(context, api)] as const)
    .catch(() => []);
  return Boolean(store?.isPrivate && marker && (await store.get(marker)) !== undefined);
}

/** Offers the sign-in to one API, unless that takes no token or has one in a variable. */
export function addLocalSignIn(context: Context, api: string, declared: Api): void {
  if (listReplaced(declared).length === 0 || findWinningVariable(context, declared)) return;
  const command = `${context.app.name} login${api === 'main' ? '' : ` --api=${api}`}`;
  let signIns: SignIns | undefined;
  const open = once(async () => {
    signIns = new (await import('./sign-ins.js')).SignIns(context, api);
    return signIns;
  });
  const applies = (request: Pick<CredentialRequest, 'api' | 'caller'>): boolean =>
    request.api === api && request.caller.name === LOCAL_CALLER;
  const supply = async (request: CredentialRequest): Promise<SuppliedCredential | undefined> => {
    if (!(await isStored(context, api))) return undefined;
    return (await open()).supply(LOCAL_CALLER, request, `Run "${command}" to sign in again.`);
  };
  context.provide(CREDENTIAL_SOURCES, {
    get: (request) => (applies(request) ? supply(request) : undefined),
    howToSignIn: (request) => (applies(request) ? `Or run "${command}".` : undefined),
    close: () => signIns?.close(),
  });

  const describe: StoredCredential['describe'] = async () => {
    const opened = await open();
    const request = { api, address: opened.address, caller: context.localCaller, dryRun: false };
    return (await supply(request)) && opened.describe(LOCAL_CALLER);
  };
  context.provide(STORED_CREDENTIALS, async () => {
    const variables = listReplaced(declared)
      .flatMap(getVariables)
      .map(({ name }) => name);
    return (await isStored(context, api)) ? [{ api, variables, describe }] : [];
  });
}
