// The sign-in of the person at this machine, as the CLI, the stdio server and the service use it.
// Nothing else of signing in is loaded until one is found.
import type { StoredCredential } from '../../runtime/cli/index.js';
import { findAddress } from '../../runtime/client/index.js';
import {
  type Api,
  type Context,
  type CredentialRequest,
  type CredentialSource,
  getVariables,
  LOCAL_CALLER,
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

export class LocalSignIn implements CredentialSource {
  readonly #context: Context;
  readonly #needs: Record<string, boolean> = Object.create(null);
  /** Calls that come together share one look at the disk. */
  readonly #looks = new Map<string, Promise<boolean>>();
  readonly #opened = new Map<string, Promise<SignIns>>();

  constructor(context: Context) {
    this.#context = context;
  }

  get(request: CredentialRequest): Promise<SuppliedCredential | undefined> | undefined {
    const applies = request.caller.name === LOCAL_CALLER && this.#needsSignIn(request.api);
    return applies ? this.#supply(request) : undefined;
  }

  howToSignIn({ api, caller }: Pick<CredentialRequest, 'api' | 'caller'>): string | undefined {
    const applies = caller.name === LOCAL_CALLER && this.#needsSignIn(api);
    return applies ? `Or run "${this.#nameCommand(api)}".` : undefined;
  }

  async list(): Promise<StoredCredential[]> {
    const stored: StoredCredential[] = [];
    for (const [api, declared] of Object.entries(this.#context.app.apis)) {
      if (!(await this.#isStored(api))) continue;
      const variables = listReplaced(declared)
        .flatMap(getVariables)
        .map(({ name }) => name);
      stored.push({ api, variables, describe: () => this.#describe(api) });
    }
    return stored;
  }

  async close(): Promise<void> {
    await Promise.all([...this.#opened.values()].map(async (each) => (await each).close()));
  }

  async #describe(api: string): Promise<string | undefined> {
    const signIns = await this.#open(api);
    const { address } = signIns;
    const request = { api, address, caller: this.#context.localCaller, dryRun: false };
    return (await this.get(request)) && signIns.describe(LOCAL_CALLER);
  }

  #nameCommand(api: string): string {
    return `${this.#context.app.name} login${api === 'main' ? '' : ` --api=${api}`}`;
  }

  #needsSignIn(key: string): boolean {
    const api = this.#context.app.apis[key] as Api;
    this.#needs[key] ??= listReplaced(api).length > 0 && !findWinningVariable(this.#context, api);
    return this.#needs[key];
  }

  async #supply(request: CredentialRequest): Promise<SuppliedCredential | undefined> {
    const { api } = request;
    const look = this.#looks.get(api) ?? this.#isStored(api).finally(() => this.#looks.delete(api));
    this.#looks.set(api, look);
    if (!(await look)) return undefined;
    const advice = `Run "${this.#nameCommand(api)}" to sign in again.`;
    return (await this.#open(api)).supply(LOCAL_CALLER, request, advice);
  }

  async #isStored(api: string): Promise<boolean> {
    const context = this.#context;
    if (!this.#needsSignIn(api) || !/^file:/i.test(context.config.STORE_URL ?? 'file:'))
      return false;
    // A host may have no folder, and an API no address apart from its operations' own.
    const [store, marker] = await context
      .store()
      .then((opened) => [opened, nameMarker(context, api)] as const)
      .catch(() => []);
    return Boolean(store?.isPrivate && marker && (await store.get(marker)) !== undefined);
  }

  #open(api: string): Promise<SignIns> {
    const signIns =
      this.#opened.get(api) ??
      import('./sign-ins.js').then(({ SignIns }) => SignIns.open(this.#context, api));
    this.#opened.set(api, signIns);
    return signIns;
  }
}
