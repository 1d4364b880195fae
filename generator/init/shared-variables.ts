// The apps of a project read one .env, so a variable that two of them read sends one API's credential to the other.
import type { Api, Credential } from '../../runtime/core/declarations.js';
import { loadApp } from '../load/load.js';
import { listApps } from '../manifest/read.js';
import { declareApi } from '../model/api.js';
import { ProblemsError } from '../problems.js';
import { type NewApp, SCAFFOLD_CREDENTIALS, scalar } from './app-yaml.js';

/** Each variable of a credential, by the key that names it in a manifest. */
const variablesByKey = (credential: Credential): [string, string][] =>
  Object.entries(credential).flatMap(([key, value]) =>
    /variable$/i.test(key) ? [[key, String(value)] as [string, string]] : [],
  );

const variablesOf = ({ baseUrlVariable, credentials }: Api): string[] => [
  baseUrlVariable,
  ...Object.values(credentials).flatMap((credential) =>
    variablesByKey(credential).map(([, variable]) => variable),
  ),
];

/** An app with mistakes is taken to read the default variables. */
async function apisOfApp(root: string, name: string): Promise<Api[]> {
  try {
    return Object.values((await loadApp(root, name)).apis);
  } catch (error) {
    if (error instanceof ProblemsError) return [declareApi('main', {})];
    throw error;
  }
}

/** The lines of a manifest that give `api` variables of its own. */
function ownVariableLines(name: string, { baseUrlVariable, credentials }: Api): string[] {
  const prefix = `${name.toUpperCase().replaceAll('-', '_')}_`;
  const entries = Object.entries(credentials).map(([scheme, credential]) => {
    const keys = variablesByKey(credential).map(
      ([key, variable]) => `${key}: ${prefix}${variable}`,
    );
    return `      ${scalar(scheme)}: { ${keys.join(', ')} }`;
  });
  return [
    `    baseUrlVariable: ${prefix}${baseUrlVariable}`,
    ...(entries.length > 0 ? ['    auth:', ...entries] : []),
  ];
}

/** What to tell the user, if another app of the project reads a variable that the new one does. */
export async function sharedVariableLines(root: string, { name, from }: NewApp): Promise<string[]> {
  const api = from
    ? declareApi('main', {}, from.imported.document)
    : declareApi('main', { auth: SCAFFOLD_CREDENTIALS });
  const lines: string[] = [];
  for (const other of listApps(root).filter((each) => each !== name)) {
    const theirs = (await apisOfApp(root, other)).flatMap(variablesOf);
    const shared = [...new Set(variablesOf(api))].filter((variable) => theirs.includes(variable));
    if (shared.length > 0) lines.push(`Warning: the app ${other} also reads ${shared.join(', ')}.`);
  }
  if (lines.length === 0) return [];
  return [
    '',
    ...lines,
    `  A project's apps share one .env, so ${name} would use that app's address or credential.`,
    `  If they front different APIs, give each its own ENV_FILE, or set these under "api:" in manifests/${name}/app.yaml:`,
    ...ownVariableLines(name, api),
  ];
}
