// The variables that an app reads, for `doctor` and for a client's configuration.
import type { Api, FixedValue } from '../core/declarations.js';
import { secretVariablesOf } from '../core/secrets/variables.js';
import type { Runtime } from '../runtime.js';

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
    ...Object.values(credentials).flatMap((credential) => [
      {
        name: credential.variable,
        purpose:
          credential.type === 'basic' ? 'user:password for the API' : 'a credential for the API',
      },
      ...(credential.type === 'oauth2'
        ? [
            { name: credential.clientIdVariable, purpose: "the OAuth client's id" },
            { name: credential.clientSecretVariable, purpose: "the OAuth client's secret" },
          ]
        : []),
    ]),
    ...Object.entries(headers).flatMap(([header, fixed]) => fixedBy(fixed, `the ${header} header`)),
  ];
}

export async function variablesOf({ app, catalog }: Runtime): Promise<Variable[]> {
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
  return mentions
    .filter(({ name }, index) => mentions.findIndex((other) => other.name === name) === index)
    .map((mention) => ({ ...mention, secret: secrets.includes(mention.name) }));
}
