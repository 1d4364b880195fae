// The app's own variables that are still for the user to set, for `doctor` and a client's entry.

import { replacedVariablesOf, signedInApis } from '../../plugins/sign-in/local.js';
import { type AppVariable, appVariablesOf } from '../client/app-variables.js';
import { purposesOf } from '../client/credentials/purposes.js';
import type { Context } from '../core/context.js';
import type { Api, Capability } from '../core/declarations.js';

export const allCapabilities = async ({ catalog }: Context): Promise<Capability[]> =>
  (await Promise.all([...catalog.domains.values()].map((domain) => domain.capabilities()))).flat();

export async function variablesOf(context: Context): Promise<AppVariable[]> {
  const { app } = context;
  const endpoints = (await allCapabilities(context)).flatMap(({ endpoint }) => endpoint ?? []);
  // A stored sign-in stands for an API's credentials, and a placeholder for one would win over it.
  const spared = (await signedInApis(context as never)).flatMap((key) => {
    const api = app.apis[key] as Api;
    const replaced = replacedVariablesOf(api);
    const credentials = Object.values(api.credentials).filter(({ variable }) =>
      replaced.includes(variable),
    );
    return credentials.flatMap(purposesOf).map(([name]) => name);
  });
  return appVariablesOf(app, endpoints).filter(({ name }) => !spared.includes(name));
}
