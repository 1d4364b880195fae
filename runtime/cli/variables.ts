// The variables that an app reads, for `doctor` and for a client's configuration.
import { purposesOf } from '../client/credentials/purposes.js';
import type { Api, FixedValue } from '../core/declarations.js';
import { secretVariablesOf } from '../core/secrets/variables.js';
import type { Runtime } from '../runtime.js';
import { replacedVariablesOf, signedInApis } from '../sign-in/local.js';

export interface Variable {
  name: string;
  purpose: string;
  secret: boolean;
  /** The manifest gives what is used when it is unset. */
  hasDefault?: boolean;
}

type Mention = Omit<Variable, 'secret'>;

const fixedBy = (fixed: FixedValue | undefined, purpose: string): Mention[] =>
  fixed && 'variable' in fixed ? [{ name: fixed.variable, purpose }] : [];

function mentionsOf({ baseUrlVariable, baseUrl, credentials, headers = {} }: Api): Mention[] {
  return [
    { name: baseUrlVariable, purpose: "the API's address", hasDefault: baseUrl !== undefined },
    ...Object.values(credentials)
      .flatMap(purposesOf)
      .map(([name, purpose]) => ({ name, purpose })),
    ...Object.entries(headers).flatMap(([header, fixed]) => fixedBy(fixed, `the ${header} header`)),
  ];
}

export async function variablesOf(runtime: Runtime): Promise<Variable[]> {
  const { app, catalog } = runtime;
  const { gate } = app;
  const secrets = secretVariablesOf(app);
  const capabilities = await Promise.all(
    [...catalog.domains.values()].map((domain) => domain.capabilities()),
  );
  const parameters = capabilities.flat().flatMap(({ endpoint }) => endpoint?.parameters ?? []);
  const mentions: Mention[] = [
    ...Object.values(app.apis).flatMap(mentionsOf),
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
    ...parameters.flatMap(({ fixed, name }) => fixedBy(fixed, `the ${name} parameter`)),
    ...secrets.map((name) => ({ name, purpose: "a secret that the app's handlers use" })),
  ];
  // A stored sign-in stands for an API's credentials, and a placeholder for one would win over it.
  const spared = (await signedInApis(runtime)).flatMap((key) => {
    const api = app.apis[key] as Api;
    const replaced = replacedVariablesOf(api);
    const credentials = Object.values(api.credentials).filter(({ variable }) =>
      replaced.includes(variable),
    );
    return credentials.flatMap(purposesOf).map(([name]) => name);
  });
  return mentions
    .filter(({ name }) => !spared.includes(name))
    .filter(({ name }, index) => mentions.findIndex((other) => other.name === name) === index)
    .map((mention) => ({ ...mention, secret: secrets.includes(mention.name) }));
}
