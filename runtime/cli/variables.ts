// The app's own variables that are still for the user to set, for `doctor` and a client's entry.
import { type AppVariable, appVariablesOf } from '../client/app-variables.js';
import { purposesOf } from '../client/credentials/purposes.js';
import type { Api, Capability } from '../core/declarations.js';
import type { Runtime } from '../runtime.js';
import { replacedVariablesOf, signedInApis } from '../sign-in/local.js';

export const allCapabilities = async ({ catalog }: Runtime): Promise<Capability[]> =>
  (await Promise.all([...catalog.domains.values()].map((domain) => domain.capabilities()))).flat();

export async function variablesOf(runtime: Runtime): Promise<AppVariable[]> {
  const { app } = runtime;
  const endpoints = (await allCapabilities(runtime)).flatMap(({ endpoint }) => endpoint ?? []);
  // A stored sign-in stands for an API's credentials, and a placeholder for one would win over it.
  const spared = (await signedInApis(runtime)).flatMap((key) => {
    const api = app.apis[key] as Api;
    const replaced = replacedVariablesOf(api);
    const credentials = Object.values(api.credentials).filter(({ variable }) =>
      replaced.includes(variable),
    );
    return credentials.flatMap(purposesOf).map(([name]) => name);
  });
  return appVariablesOf(app, endpoints).filter(({ name }) => !spared.includes(name));
}
