// The apps of a project read one .env, so a credential that two of them read reaches both APIs.

import type { Api } from '../../runtime/core/declarations.js';
import { secretVariablesBehind } from '../../runtime/core/secrets/variables.js';
import { listApis } from '../manifest/format.js';
import { listApps, readAppManifest } from '../manifest/read.js';
import { listCredentialSecrets } from '../model/credential-variables.js';
import type { AppModel } from '../model/model.js';
import type { Place, Problem } from '../problems.js';
import { getAddress } from './credential-check.js';
import { type LoadOptions, loadApis } from './load.js';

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

function locateUse(root: string, { app, key }: Use): Place {
  const { manifest, locate } = readAppManifest(root, app, []);
  return locate(...(listApis(manifest).find((api) => api.key === key)?.path ?? []), 'auth');
}

/** How the manifest names another variable for the credential. */
function adviceFor({ app, key, variable }: Use, apis: Record<string, Api>): string {
  const own = `${app.toUpperCase().replaceAll('-', '_')}_${variable}`;
  for (const [name, credential] of Object.entries(apis[key]?.credentials ?? {})) {
    const setting = Object.entries(credential).find(
      ([each, value]) => /variable$/i.test(each) && value === variable,
    );
    if (setting) return `auth: { ${name}: { ${setting[0]}: ${own} } }`;
  }
  return `{ variable: ${own} }`;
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
      const message = `${use.variable} is also the credential of the app "${other.app}", which has another address. A project's apps share one .env, so each API would be sent the other's secret. Give one a variable of its own: ${adviceFor(use, apis)}`;
      return { place: locateUse(root, use), message };
    });
    earlier.push(...uses);
    return problems;
  });
}
