// The variables that an app's manifest names, for `doctor`, a client's entry and a desktop bundle.
import type { AppDeclarations } from '../core/app.js';
import type { Api, Endpoint, FixedValue } from '../core/declarations.js';
import { secretVariablesOf } from '../core/secrets/variables.js';
import { mainVariableOf } from './credentials/credentials.js';
import { purposesOf } from './credentials/purposes.js';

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

const fixedBy = (fixed: FixedValue | undefined, purpose: string): Mention[] =>
  fixed && 'variable' in fixed ? [{ name: fixed.variable, purpose }] : [];

/** The credentials that some operation needs, if the main one is used wherever it is accepted. */
function neededCredentials(api: Api, endpoints: Endpoint[]): Set<string> {
  const main = mainVariableOf(api);
  const isMain = (name: string): boolean => api.credentials[name]?.variable === main;
  const needed = [api.security, ...endpoints.map(({ security }) => security ?? [])].flatMap(
    (choices) => choices.find((names) => names.some(isMain)) ?? choices[0] ?? [],
  );
  const inPath = ([, each]: [string, object]): boolean => 'in' in each && each.in === 'path';
  const always = Object.entries(api.credentials).filter((each) => isMain(each[0]) || inPath(each));
  return new Set([...needed, ...always.map(([name]) => name)]);
}

function mentionsOf(api: Api, endpoints: Endpoint[]): Mention[] {
  const { baseUrlVariable, baseUrl, credentials, headers = {} } = api;
  const needed = neededCredentials(api, endpoints);
  return [
    { name: baseUrlVariable, purpose: "the API's address", hasDefault: baseUrl !== undefined },
    ...Object.entries(credentials).flatMap(([key, credential]) =>
      purposesOf(credential).map(([name, purpose]) => ({
        name,
        purpose,
        isAlternative: !needed.has(key),
      })),
    ),
    ...Object.entries(headers).flatMap(([header, fixed]) => fixedBy(fixed, `the ${header} header`)),
  ];
}

export function appVariablesOf(
  app: Pick<AppDeclarations, 'apis' | 'gate' | 'secretVariables'>,
  endpoints: Endpoint[],
): AppVariable[] {
  const { apis, gate } = app;
  const secrets = secretVariablesOf(app);
  const mentions: Mention[] = [
    ...Object.entries(apis).flatMap(([key, api]) =>
      mentionsOf(
        api,
        endpoints.filter((endpoint) => endpoint.api === key),
      ),
    ),
    ...(gate
      ? [
          {
            name: gate.urlVariable,
            purpose: "the subscription check's address",
            hasDefault: gate.defaultUrl !== undefined,
          },
          { name: gate.tokenVariable, purpose: "the subscription's token" },
        ]
      : []),
    ...endpoints
      .flatMap(({ parameters }) => parameters)
      .flatMap(({ fixed, name }) => fixedBy(fixed, `the ${name} parameter`)),
  ];
  const byName = new Map<string, Mention>();
  for (const mention of mentions)
    if (byName.get(mention.name)?.isAlternative ?? !byName.has(mention.name))
      byName.set(mention.name, mention);
  for (const name of secrets)
    if (!byName.has(name))
      byName.set(name, { name, purpose: "a secret that the app's handlers use" });
  return [...byName.values()].map((each) => ({ ...each, secret: secrets.includes(each.name) }));
}
