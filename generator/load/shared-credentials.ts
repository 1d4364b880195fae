// The apps of a project read one .env, so a credential that two of them read reaches both APIs.

import type { Api, Credential } from '../../runtime/core/declarations.js';
import { secretVariablesBehind } from '../../runtime/core/secrets/variables.js';
import { type ApiManifest, locateApi } from '../manifest/format.js';
import { listApps, readAppManifest } from '../manifest/read.js';
import { declareApi } from '../model/api.js';
import { listCredentialSecrets } from '../model/credential-variables.js';
import type { AppModel } from '../model/model.js';
import type { Problem } from '../problems.js';
import { getAddress } from './credential-check.js';
import { type LoadOptions, loadApis } from './load.js';

export type OwnVariables = Pick<ApiManifest, 'baseUrlVariable' | 'auth'>;

interface Use {
  app: string;
  key: string;
  variable: string;
  address: string;
}

const listUses = (app: string, apis: Record<string, Api>): Use[] =>
  Object.entries(apis).flatMap(([key, api]) => {
    const inHeaders = Object.values(api.headers ?? {}).flatMap(secretVariablesBehind);
    const variables = new Set([...listCredentialSecrets(api), ...inHeaders]);
    return [...variables].map((variable) => ({ app, key, variable, address: getAddress(api) }));
  });

const addAppName = (app: string, variable: string): string =>
  `${app.toUpperCase().replaceAll('-', '_')}_${variable}`;

/** Each variable of a credential, by the key that names it in a manifest. */
const listSettings = (credential: Credential): [string, string][] =>
  Object.entries(credential).filter(([key]) => /variable$/i.test(key));

/** How the manifest names another variable for the credential. */
function advise({ app, key, variable }: Use, apis: Record<string, Api>): string {
  const own = addAppName(app, variable);
  for (const [name, credential] of Object.entries(apis[key]?.credentials ?? {}))
    for (const [setting, value] of listSettings(credential))
      if (value === variable) return `auth: { ${name}: { ${setting}: ${own} } }`;
  return `{ variable: ${own} }`;
}

/** The manifest keys that keep a new app apart, if another reads a variable that `api` does. */
export async function chooseOwnVariables(
  root: string,
  name: string,
  api: Api,
): Promise<OwnVariables | undefined> {
  const listVariables = ({ baseUrlVariable, credentials }: Api): string[] => [
    baseUrlVariable,
    ...Object.values(credentials).flatMap((each) => listSettings(each).map(([, value]) => value)),
  ];
  const taken: string[] = [];
  for (const other of listApps(root).filter((each) => each !== name)) {
    // An app that cannot be read is taken to have the default variables.
    const apis = (await loadApis(root, other)) ?? { main: declareApi('main', {}) };
    taken.push(...Object.values(apis).flatMap(listVariables));
  }
  if (!listVariables(api).some((variable) => taken.includes(variable))) return undefined;
  const entries = Object.entries(api.credentials).map(([scheme, each]) => [
    scheme,
    Object.fromEntries(listSettings(each).map(([key, value]) => [key, addAppName(name, value)])),
  ]);
  return {
    baseUrlVariable: addAppName(name, api.baseUrlVariable),
    ...(entries.length > 0 && { auth: Object.fromEntries(entries) }),
  };
}

/** Checks the loaded apps against each other, and against the project's other apps. */
export async function checkSharedCredentials(
  root: string,
  models: AppModel[],
  options?: LoadOptions,
): Promise<Problem[]> {
  const earlier: Use[] = [];
  for (const name of listApps(root))
    if (!models.some((model) => model.name === name))
      earlier.push(...listUses(name, (await loadApis(root, name, options)) ?? {}));
  return models.flatMap(({ name, apis }) => {
    const uses = listUses(name, apis);
    const problems = uses.flatMap((use) => {
      const other = earlier.find(
        ({ variable, address }) => variable === use.variable && address !== use.address,
      );
      if (!other) return [];
      const message = `${use.variable} is also the credential of the app "${other.app}", which has another address. A project's apps share one .env, so each API would be sent the other's secret. Give one a variable of its own: ${advise(use, apis)}`;
      return { place: locateApi(readAppManifest(root, name, []), use.key)('auth'), message };
    });
    earlier.push(...uses);
    return problems;
  });
}
