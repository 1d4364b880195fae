// Which variables hold an app's secrets.
import type { Environment } from '../call.js';
import { listSetting } from '../config/settings.js';
import type { Api, App, FixedValue } from '../declarations.js';
import { DISTINCTIVE_LENGTH } from './secrets.js';

export const credentialVariablesOf = ({ credentials }: Api): string[] =>
  Object.values(credentials).flatMap((each) =>
    each.type === 'oauth2' ? [each.variable, each.clientSecretVariable] : each.variable,
  );

/** The variable behind a fixed value, if it must be masked. */
export const secretVariablesBehind = (fixed: FixedValue): string[] =>
  'variable' in fixed && fixed.secret !== false ? [fixed.variable] : [];

/** Every variable whose value the app treats as a secret. */
export function secretVariablesOf(app: App): string[] {
  const ofApis = Object.values(app.apis).flatMap((api) => [
    ...credentialVariablesOf(api),
    ...Object.values(api.headers ?? {}).flatMap(secretVariablesBehind),
  ]);
  return [
    ...new Set([
      ...ofApis,
      ...(app.gate ? [app.gate.tokenVariable] : []),
      ...(app.secretVariables ?? []),
    ]),
  ];
}

/** The secrets as they are sent. A short one is not recognised inside other text, so it is listed with its prefix too. */
export function secretsIn(env: Environment, app: App): (string | undefined)[] {
  const read = (name: string): string | undefined => env[name]?.trim();
  const prefixed = Object.values(app.apis)
    .flatMap((api) => Object.values(api.credentials))
    .map(({ prefix, variable }) => {
      const secret = read(variable);
      return prefix && secret && secret.length < DISTINCTIVE_LENGTH ? prefix + secret : undefined;
    });
  const bearerTokens = listSetting(env, 'MCP_BEARER_TOKEN').map((entry) => entry.split(/\s/, 1)[0]);
  return [...secretVariablesOf(app).map(read), ...prefixed, ...bearerTokens];
}
