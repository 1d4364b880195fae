// app.ts: what start-up needs, and a loader for everything else.
import { declareCatalog } from '../declare/catalog.js';
import { type AppModel, exposedDomains } from '../model/model.js';
import { describeOmissions, keepsFeature, listPlugins, pluginExport } from '../model/plugins.js';
import { type GeneratedFile, moduleFile } from './file.js';
import { listHandled } from './handlers.js';
import { domainFileName } from './identifiers.js';
import { Code, printLiteral } from './literal.js';
import { DECLARE, exportConstant, importTypes, importValues } from './statements.js';

/** One of the loaders of an app, or of a domain, such as `tools`. */
export interface Part {
  name: string;
  domain?: string;
  load(): Promise<unknown>;
}

/** Gives the source of a function that loads the part. */
export type LoaderPrinter = (part: Part) => string | Promise<string>;

const printImport = (file: string, name: string): string =>
  `(await import("./${file}.js")).${name}`;

async function printLoaders(
  holder: object,
  print: LoaderPrinter,
  domain?: string,
): Promise<object> {
  const members = Object.entries(holder).map(async ([name, value]) => [
    name,
    typeof value === 'function' ? new Code(await print({ name, domain, load: value })) : value,
  ]);
  return Object.fromEntries(await Promise.all(members));
}

/** A build prints this module again, with loaders of its own. */
export async function printAppModule(
  model: AppModel,
  printLoader: LoaderPrinter,
): Promise<GeneratedFile> {
  const declared = declareCatalog(model);
  const importCode = (file: string, name: string): Code =>
    new Code(`async () => ${printImport(file, name)}`);
  const domains = exposedDomains(model).map(async ({ name, capabilities }) => {
    const domain = await printLoaders(declared.domains[name] ?? {}, printLoader, name);
    const hasHandlers = listHandled(capabilities).length > 0;
    const handlers = importCode(`factories/${domainFileName(name)}`, 'factory');
    return [name, hasHandlers ? { ...domain, handlers } : domain];
  });
  const plugins = listPlugins(model);
  const app = {
    ...(await printLoaders(declared, printLoader)),
    domains: Object.fromEntries(await Promise.all(domains)),
    plugins: plugins.map((name) => new Code(pluginExport(name))),
    ...describeOmissions(model),
    interceptors: model.interceptors ? importCode('interceptors', 'interceptors') : undefined,
  };
  const imports = [
    ...plugins.map((name) => importValues(pluginExport(name), `capsmith/plugins/${name}`)),
    importTypes('App'),
  ];
  return moduleFile(model, 'app', imports, exportConstant('app', 'App', app));
}

function printModuleLoader({ name, domain }: Part, model: AppModel): string {
  if (name === 'searchEntries')
    return keepsFeature(model, 'search')
      ? `(await import(${printLiteral(`${DECLARE}/search`)})).deriveSearchEntries(app)`
      : '[]';
  // They are drawn from the schemas of replies, which generated code has only as types.
  if (name === 'outlines') return '({})';
  if (name === 'routes')
    return `(await import(${printLiteral(DECLARE)})).listRoutes(app, ${printImport(name, name)})`;
  const loaded = printImport(domain ? `${name}/${domainFileName(domain)}` : name, name);
  return name === 'capabilities' ? `Object.values(${loaded})` : loaded;
}

export const emitAppModule = (model: AppModel): Promise<GeneratedFile> =>
  printAppModule(model, (part) => `async () => ${printModuleLoader(part, model)}`);
