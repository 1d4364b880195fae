// The API that a hand-written endpoint uses. It adds the main API where app.yaml has none, and the
// credentials that its path asks for.
import { listKeyNames } from '../../runtime/client/credentials/credentials.js';
import type { Api } from '../../runtime/core/declarations.js';
import { didYouMean } from '../../runtime/core/suggestion.js';
import type { Report } from '../manifest/format.js';
import { declareApi, nameMainVariable } from '../model/api.js';
import type { Route } from '../model/model.js';
import { listPlaceholders } from '../naming/route.js';

const LOOKS_SECRET = /^[A-Z_]*(?:TOKEN|SECRET|PASSWORD|API_KEY)$/;

const reads = ({ credentials }: Api, variable: string): boolean =>
  Object.values(credentials).some((each) => each.variable === variable);

export function bindApi({ api: key, path }: Route, apis: Map<string, Api>, report: Report): Api {
  const api = apis.get(key) ?? declareApi(key, {});
  const keys = [...apis.keys()];
  const advice = didYouMean(key, keys) || ' Declare it under "apis" in app.yaml.';
  if (apis.has(key) || (key === 'main' && apis.size === 0)) apis.set(key, api);
  else if (key !== 'main') report(['api'], `There is no API "${key}".${advice}`);
  else report(['endpoint'], `The app has no main API. Add "api:" with one of: ${keys.join(', ')}.`);

  for (const name of listPlaceholders(path)) {
    if (listKeyNames(api, 'path').includes(name)) continue;
    const [owner] = [...apis].find(([, each]) => reads(each, name)) ?? [];
    const variable = name === 'TOKEN' ? nameMainVariable(key) : name;
    if (name === 'TOKEN' || reads(api, name))
      api.credentials[`{${name}}`] = { type: 'key', in: 'path', name, variable };
    else if (owner)
      report(
        ['endpoint'],
        `{${name}} is a credential of the API "${owner}", and never goes to another. Use {TOKEN}, or add "api: ${owner}".`,
      );
    else if (LOOKS_SECRET.test(name))
      report(
        ['endpoint'],
        `{${name}} would be an argument that callers fill in. Declare it under "auth" in app.yaml with "in: path", or use {TOKEN}.`,
      );
  }
  return api;
}
