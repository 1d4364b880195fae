// The variables that an app's manifest names, for `doctor`, a client's entry and a desktop bundle.
import { findMainVariable } from '../client/credentials/credentials.js';
import type { AppDeclarations } from '../core/app.js';
import type { Context } from '../core/context.js';
import type { Api, Capability, Endpoint, FixedValue } from '../core/declarations.js';
import { getVariables, listSecretVariables } from '../core/secrets/variables.js';
import { listStoredCredentials } from './hooks.js';

export interface AppVariable {
  name: string;
  purpose: string;
  secret: boolean;
  /** The manifest gives what is used when it is unset. */
  hasDefault?: boolean;
  /** It belongs to a credential that is only another way to sign in. */
  isAlternative?: boolean;
}

type Mention = Omit<AppVariable, 'secret'>;

const mentionFixed = (fixed: FixedValue | undefined, purpose: string): Mention[] =>
  fixed && 'variable' in fixed ? [{ name: fixed.variable, purpose }] : [];

function listMentions(api: Api, endpoints: Endpoint[]): Mention[] {
  const { baseUrlVariable, baseUrl, credentials, headers = {} } = api;
  const isMain = (key: string): boolean => credentials[key]?.variable === findMainVariable(api);
  // What some operation needs, if the main credential is used wherever it is accepted.
  const needed = [api.security, ...endpoints.map(({ security }) => security ?? [])].flatMap(
    (choices) => choices.find((keys) => keys.some(isMain)) ?? choices[0] ?? [],
  );
  return [
    { name: baseUrlVariable, purpose: "the API's address", hasDefault: baseUrl !== undefined },
    ...Object.entries(credentials).flatMap(([key, each]) => {
      const isAlternative = !(
        needed.includes(key) ||
        isMain(key) ||
        ('in' in each && each.in === 'path')
      );
      return getVariables(each).map(({ name, purpose }) => ({ name, purpose, isAlternative }));
    }),
    ...Object.entries(headers).flatMap(([name, fixed]) =>
      mentionFixed(fixed, `the ${name} header`),
    ),
  ];
}

export function listAppVariables(
  app: Pick<AppDeclarations, 'apis' | 'gate' | 'secretVariables'>,
  endpoints: Endpoint[],
): AppVariable[] {
  const { apis, gate } = app;
  const mentions = Object.entries(apis).flatMap(([key, api]) =>
    listMentions(
      api,
      endpoints.filter((endpoint) => endpoint.api === key),
    ),
  );
  if (gate) {
    const hasDefault = gate.defaultUrl !== undefined;
    mentions.push({
      name: gate.urlVariable,
      purpose: "the subscription check's address",
      hasDefault,
    });
    mentions.push({ name: gate.tokenVariable, purpose: "the subscription's token" });
  }
  for (const { fixed, name } of endpoints.flatMap(({ parameters }) => parameters))
    mentions.push(...mentionFixed(fixed, `the ${name} parameter`));
  const byName = new Map<string, Mention>();
  for (const each of mentions)
    if (byName.get(each.name)?.isAlternative ?? !byName.has(each.name)) byName.set(each.name, each);
  const secrets = listSecretVariables(app);
  for (const name of secrets)
    if (!byName.has(name))
      byName.set(name, { name, purpose: "a secret that the app's handlers use" });
  return [...byName.values()].map((each) => ({ ...each, secret: secrets.includes(each.name) }));
}

export const allCapabilities = async ({ catalog }: Context): Promise<Capability[]> =>
  (await Promise.all([...catalog.domains.values()].map((domain) => domain.capabilities()))).flat();

/** Those that are still for the user to set. */
export async function listWantedVariables(context: Context): Promise<AppVariable[]> {
  const { app } = context;
  const endpoints = (await allCapabilities(context)).flatMap(({ endpoint }) => endpoint ?? []);
  // A stored sign-in stands for an API's credentials, and a placeholder for one would win over it.
  const spared = (await listStoredCredentials(context)).flatMap(({ variables }) => variables);
  return listAppVariables(app, endpoints).filter(({ name }) => !spared.includes(name));
}
