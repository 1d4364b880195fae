// The modules that declare the capabilities. Each schema and description is printed once, in
// capabilities/, and the tools and commands refer to it.
import type { AppDeclarations } from '../../runtime/core/app.js';
import { capabilityIdToCliCommand, capabilityIdToMcpTool } from '../../runtime/core/names.js';
import { describeCapability } from '../declare/capability.js';
import { compactCapability } from '../declare/declaration.js';
import {
  type AppModel,
  type CapabilityModel,
  type DomainModel,
  exposedDomains,
  keepExposed,
  listCapabilities,
} from '../model/model.js';
import type { SharedParameters } from '../model/shared-parameters.js';
import { type GeneratedFile, moduleFile } from './file.js';
import { domainFileName } from './identifiers.js';
import { Code, printLiteral, printMember, printTable } from './literal.js';
import { DECLARE, exportConstant, importTypes, importValues, RUNTIME } from './statements.js';

function emitCapabilities(
  model: AppModel,
  { name, capabilities }: DomainModel,
  { uses }: SharedParameters,
): GeneratedFile {
  const exposed = keepExposed(capabilities);
  const entries = exposed.map((capability) => {
    const declaration = compactCapability(describeCapability(capability, model));
    for (const { name, argument } of uses.get(capability.id) ?? [])
      Object.assign(declaration.arguments[argument] ?? {}, { schema: printMember('shared', name) });
    return [capability.id, declaration];
  });
  const imports = [importValues(['defineCapabilities'], DECLARE)];
  if (exposed.some(({ id }) => uses.get(id)?.length))
    imports.push(importValues(['shared'], '../parameters.js'));
  const value = new Code(`defineCapabilities(${printLiteral(Object.fromEntries(entries))})`);
  return moduleFile(
    model,
    `capabilities/${domainFileName(name)}`,
    [imports.join('\n'), exportConstant('capabilities', undefined, value)],
    exposed.map(({ source }) => source),
  );
}

const referTo = ({ id }: CapabilityModel): Code => printMember('capabilities', id);

/** For each surface that has a module, what defines its entries, and one capability's line. */
const SURFACE_MODULES = [
  {
    folder: 'tools',
    surface: 'mcp',
    define: 'defineTools',
    entry: (capability: CapabilityModel) => [
      capabilityIdToMcpTool(capability.id),
      referTo(capability),
    ],
  },
  {
    folder: 'commands',
    surface: 'cli',
    define: 'defineCommands',
    entry(capability: CapabilityModel) {
      const { positional, aliases } = capability.signature;
      const command = {
        capability: referTo(capability),
        positional: positional.length > 0 ? positional : undefined,
        aliases: Object.keys(aliases).length > 0 ? aliases : undefined,
      };
      return [capabilityIdToCliCommand(capability.id), command];
    },
  },
] as const;

function emitSurfaces(model: AppModel, { name, capabilities }: DomainModel): GeneratedFile[] {
  const file = domainFileName(name);
  const sources = keepExposed(capabilities).map(({ source }) => source);
  return SURFACE_MODULES.map(({ folder, surface, define, entry }) => {
    const entries = keepExposed(capabilities, surface).map((capability) => entry(capability));
    const imports = [
      importValues([define], DECLARE),
      ...(entries.length > 0 ? [importValues(['capabilities'], `../capabilities/${file}.js`)] : []),
      importValues(['definitions'], '../definitions.js'),
    ];
    const value = new Code(`${define}(definitions, ${printTable(Object.fromEntries(entries))})`);
    const blocks = [imports.join('\n'), exportConstant(folder, undefined, value)];
    return moduleFile(model, `${folder}/${file}`, blocks, sources);
  });
}

function emitParameters(model: AppModel, { all }: SharedParameters): GeneratedFile[] {
  if (all.length === 0) return [];
  const names = all.map(({ name }) => `\n  | ${printLiteral(name)}`);
  const schemas = Object.fromEntries(all.map(({ name, schema }) => [name, schema]));
  const blocks = [
    importTypes(['JsonSchema'], RUNTIME),
    `type Name =${names.join('')};`,
    exportConstant('shared', 'Record<Name, JsonSchema>', schemas),
  ];
  return [moduleFile(model, 'parameters', blocks)];
}

export async function emitDataModules(
  model: AppModel,
  app: AppDeclarations,
  shared: SharedParameters,
): Promise<GeneratedFile[]> {
  const emitConstant = (name: string, type: string, value: unknown, named: string) =>
    moduleFile(model, name, [importTypes([named], RUNTIME), exportConstant(name, type, value)]);
  // Most routes are their capability's own path, which is not printed again.
  const paths = new Map(
    listCapabilities(model).map((each) => [each.id, each.signature.endpoint?.path]),
  );
  const others = (await app.routes?.())?.filter(({ id = '', path }) => paths.get(id) !== path);
  const routes = new Code(printTable(others ?? []));
  return [
    ...exposedDomains(model).flatMap((domain) => [
      emitCapabilities(model, domain, shared),
      ...emitSurfaces(model, domain),
    ]),
    ...emitParameters(model, shared),
    emitConstant(
      'definitions',
      'Record<string, JsonSchema>',
      await app.definitions(),
      'JsonSchema',
    ),
    emitConstant('routes', 'Route[]', routes, 'Route'),
    ...(model.policy ? [emitConstant('policy', 'Policy', model.policy, 'Policy')] : []),
  ];
}
