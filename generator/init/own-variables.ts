// The apps of a project read one .env, so a further app gets variables of its own.
import type { Api, Credential } from '../../runtime/core/declarations.js';
import { loadApis } from '../load/load.js';
import type { ApiManifest } from '../manifest/format.js';
import { listApps } from '../manifest/read.js';
import { declareApi } from '../model/api.js';

export type OwnVariables = Pick<ApiManifest, 'baseUrlVariable' | 'auth'>;

/** Each variable of a credential, by the key that names it in a manifest. */
const variablesByKey = (credential: Credential): [string, string][] =>
  Object.entries(credential).flatMap(([key, value]) =>
    /variable$/i.test(key) ? [[key, String(value)] as [string, string]] : [],
  );

const listVariables = ({ baseUrlVariable, credentials }: Api): string[] => [
  baseUrlVariable,
  ...Object.values(credentials).flatMap((credential) =>
    variablesByKey(credential).map(([, variable]) => variable),
  ),
];

function prefixed(name: string, { baseUrlVariable, credentials }: Api): OwnVariables {
  const prefix = `${name.toUpperCase().replaceAll('-', '_')}_`;
  const entries = Object.entries(credentials).map(([scheme, credential]) => [
    scheme,
    Object.fromEntries(variablesByKey(credential).map(([key, each]) => [key, prefix + each])),
  ]);
  return {
    baseUrlVariable: prefix + baseUrlVariable,
    ...(entries.length > 0 && { auth: Object.fromEntries(entries) }),
  };
}

/** The manifest keys that keep an app apart, if another reads a variable that `api` does. */
export async function ownVariables(
  root: string,
  name: string,
  api: Api,
): Promise<OwnVariables | undefined> {
  const wanted = listVariables(api);
  for (const other of listApps(root).filter((each) => each !== name)) {
    // An app that cannot be read is taken to have the default variables.
    const apis = (await loadApis(root, other)) ?? { main: declareApi('main', {}) };
    const theirs = Object.values(apis).flatMap(listVariables);
    if (theirs.some((variable) => wanted.includes(variable))) return prefixed(name, api);
  }
  return undefined;
}
