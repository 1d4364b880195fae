// Which variables hold an app's secrets.

import type { AppDeclarations } from '../app.js';
import type { Environment } from '../call.js';
import type { Config } from '../config/config.js';
import type { Api, Credential, CredentialVariable, FixedValue } from '../declarations.js';
import { DISTINCTIVE_LENGTH, isOrdinary } from './forms.js';
import type { Secret } from './secrets.js';

export const getVariables = ({ variable, variables }: Credential): CredentialVariable[] =>
  variables ?? [{ name: variable, purpose: 'the credential', secret: true }];

export const listObtainingVariables = (credential: Credential): string[] =>
  getVariables(credential).flatMap(({ name, obtains }) => (obtains ? name : []));

export const listApiVariables = ({ credentials }: Api): CredentialVariable[] =>
  Object.values(credentials).flatMap(getVariables);

/** The variable behind a fixed value, if it must be masked. */
export const secretVariablesBehind = (fixed: FixedValue): string[] =>
  'variable' in fixed && fixed.secret !== false ? [fixed.variable] : [];

/** Every variable whose value the app treats as a secret. */
export function listSecretVariables(
  app: Pick<AppDeclarations, 'apis' | 'gate' | 'secretVariables'>,
): string[] {
  const ofApis = Object.values(app.apis).flatMap((api) => [
    ...listApiVariables(api).flatMap(({ name, secret }) => (secret ? name : [])),
    ...Object.values(api.headers ?? {}).flatMap(secretVariablesBehind),
  ]);
  const ofGate = app.gate ? [app.gate.tokenVariable] : [];
  return [...new Set([...ofApis, ...ofGate, ...(app.secretVariables ?? [])])];
}

/** The app's secrets, each with the way in which it is sent. */
export function listSecrets(env: Environment, app: AppDeclarations, config: Config): Secret[] {
  const read = (name: string): string => env[name]?.trim() ?? '';
  const secrets: Secret[] = [];
  const add = (variable: string, sent?: Partial<Secret>): void =>
    void secrets.push({ value: read(variable), ...sent });

  for (const { credentials, headers = {} } of Object.values(app.apis)) {
    for (const credential of Object.values(credentials)) {
      const { variable, prefix } = credential;
      const isKey = credential.type === 'key';
      add(variable, isKey ? { name: credential.name, inPath: credential.in === 'path' } : {});
      // A short or ordinary secret is not recognised inside other text, but with its prefix it is.
      const value = read(variable);
      if (prefix && value && (value.length < DISTINCTIVE_LENGTH || isOrdinary(value)))
        add(variable, { value: prefix + value });
    }
    for (const [name, fixed] of Object.entries(headers))
      for (const variable of secretVariablesBehind(fixed)) add(variable, { name });
  }
  if (app.gate) add(app.gate.tokenVariable, { inPath: true });
  for (const variable of listSecretVariables(app)) add(variable);
  for (const entry of config.MCP_BEARER_TOKEN)
    secrets.push({ value: entry.split(/\s/, 1)[0] ?? '' });
  return [...secrets, { value: config.STORE_KEY ?? '' }];
}
