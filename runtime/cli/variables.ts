// The app's own variables that are still for the user to set, for `doctor` and a client's entry.

import { type AppVariable, appVariablesOf } from '../client/app-variables.js';
import type { Context } from '../core/context.js';
import type { Capability } from '../core/declarations.js';
import { listStoredCredentials } from './hooks.js';

export const allCapabilities = async ({ catalog }: Context): Promise<Capability[]> =>
  (await Promise.all([...catalog.domains.values()].map((domain) => domain.capabilities()))).flat();

export async function listWantedVariables(context: Context): Promise<AppVariable[]> {
  const { app } = context;
  const endpoints = (await allCapabilities(context)).flatMap(({ endpoint }) => endpoint ?? []);
  // A stored sign-in stands for an API's credentials, and a placeholder for one would win over it.
  const spared = (await listStoredCredentials(context)).flatMap(({ variables }) => variables);
  return appVariablesOf(app, endpoints).filter(({ name }) => !spared.includes(name));
}
