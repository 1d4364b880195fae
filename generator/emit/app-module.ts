// app.ts: what start-up needs, and a loader for everything else.

import { appFacts, domainFacts } from '../declare/app.js';
import { type AppModel, type DomainModel, exposedDomains } from '../model/model.js';
import { listOmittedFeatures, listPlugins, pluginExport } from '../model/plugins.js';
import { type GeneratedFile, moduleFile } from './file.js';
import { handledOf } from './handlers.js';
import { domainFileName } from './identifiers.js';
import { Code } from './literal.js';
import { exportConstant, importTypes, importValues, RUNTIME } from './statements.js';

/** Gives the code that loads the export `name` of the generated module `file`. */
export type Loader = (file: string, name: string) => Code;

export const importLoader: Loader = (file, name) =>
  new Code(`async () => (await import("./${file}.js")).${name}`);

function domainEntry(domain: DomainModel, loader: Loader): object {
  const file = domainFileName(domain.name);
  return {
    ...domainFacts(domain),
    capabilities: loader(`capabilities/${file}`, 'capabilities'),
    tools: loader(`tools/${file}`, 'tools'),
    commands: loader(`commands/${file}`, 'commands'),
    handlers:
      handledOf(domain.capabilities).length > 0
        ? loader(`factories/${file}`, 'factory')
        : undefined,
  };
}

export function emitAppModule(
  model: AppModel,
  others: GeneratedFile[],
  loader = importLoader,
): GeneratedFile {
  const plugins = listPlugins(model);
  const app = {
    ...appFacts(model),
    plugins: new Code(`[${plugins.map(pluginExport).join(', ')}]`),
    omittedFeatures: listOmittedFeatures(model),
    domains: Object.fromEntries(
      exposedDomains(model).map((domain) => [domain.name, domainEntry(domain, loader)]),
    ),
    definitions: loader('definitions', 'definitions'),
    restrictedRoutes: others.some(({ data }) => data?.name === 'restricted')
      ? loader('restricted', 'restricted')
      : undefined,
    policy: model.policy && loader('policy', 'policy'),
    interceptors: model.interceptors ? loader('interceptors', 'interceptors') : undefined,
    searchEntries: loader('search', 'searchEntries'),
    outlines: loader('outlines', 'outlines'),
  };
  return moduleFile(model, 'app', [
    importTypes(['App'], RUNTIME),
    plugins
      .map((name) => importValues([pluginExport(name)], `capsmith/plugins/${name}`))
      .join('\n'),
    exportConstant('app', 'App', app),
  ]);
}
