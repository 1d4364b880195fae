// The modules that declare the capabilities. Each schema and description is printed once, in
// capabilities/, and the tools and commands refer to it.
import { capabilityIdToCliCommand, capabilityIdToMcpTool } from '../../runtime/core/names.js';
import { declareDefinitions, describeCapability } from '../declare/capability.js';
import { compactCapability } from '../declare/declaration.js';
import { declareRoutes } from '../declare/routes.js';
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
import { DECLARE, exportConstant, importTypes, importValues } from './statements.js';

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
  const imports = [importValues('defineCapabilities', DECLARE)];
  if (exposed.some(({ id }) => uses.get(id)?.length))
    imports.push(importValues('shared', '../parameters.js'));
  const body = `export const capabilities = defineCapabilities(${printLiteral(Object.fromEntries(entries))});`;
  const sources = exposed.map(({ source }) => source);
  return moduleFile(model, `capabilities/${domainFileName(name)}`, imports, body, sources);
}

function toCommand({ id, signature: { positional, aliases } }: CapabilityModel): object {
  return {
    capability: printMember('capabilities', id),
    positional: positional.length > 0 ? positional : undefined,
    aliases: Object.keys(aliases).length > 0 ? aliases : undefined,
  };
}

function emitSurfaces(model: AppModel, { name, capabilities }: DomainModel): GeneratedFile[] {
  const file = domainFileName(name);
  const sources = keepExposed(capabilities).map(({ source }) => source);
  const emit = (folder: string, define: string, entries: [string, object][]): GeneratedFile => {
    const imports = [
      importValues(define, DECLARE),
      ...(entries.length > 0 ? [importValues('capabilities', `../capabilities/${file}.js`)] : []),
      importValues('definitions', '../definitions.js'),
    ];
    const body = `export const ${folder} = ${define}(definitions, ${printTable(Object.fromEntries(entries))});`;
    return moduleFile(model, `${folder}/${file}`, imports, body, sources);
  };
  const tools = keepExposed(capabilities, 'mcp').map(({ id }): [string, object] => [
    capabilityIdToMcpTool(id),
    printMember('capabilities', id),
  ]);
  const commands = keepExposed(capabilities, 'cli').map((each): [string, object] => [
    capabilityIdToCliCommand(each.id),
    toCommand(each),
  ]);
  return [emit('tools', 'defineTools', tools), emit('commands', 'defineCommands', commands)];
}

function emitParameters(model: AppModel, { all }: SharedParameters): GeneratedFile[] {
  if (all.length === 0) return [];
  const names = all.map(({ name }) => `\n  | ${printLiteral(name)}`);
  const schemas = Object.fromEntries(all.map(({ name, schema }) => [name, schema]));
  const body = `type Name =${names.join('')};\n\n${exportConstant('shared', 'Record<Name, JsonSchema>', schemas)}`;
  return [moduleFile(model, 'parameters', [importTypes('JsonSchema')], body)];
}

export function emitDataModules(model: AppModel, shared: SharedParameters): GeneratedFile[] {
  const emitConstant = (name: string, type: string, value: unknown, imported: string) =>
    moduleFile(model, name, [importTypes(imported)], exportConstant(name, type, value));
  // Most routes are their capability's own path, which is not printed again.
  const paths = new Map(
    listCapabilities(model).map((each) => [each.id, each.signature.endpoint?.path]),
  );
  const routes = declareRoutes(model).filter(({ id = '', path }) => paths.get(id) !== path);
  const definitions = declareDefinitions(model);
  return [
    ...exposedDomains(model).flatMap((domain) => [
      emitCapabilities(model, domain, shared),
      ...emitSurfaces(model, domain),
    ]),
    ...emitParameters(model, shared),
    emitConstant('definitions', 'Record<string, JsonSchema>', definitions, 'JsonSchema'),
    emitConstant('routes', 'Route[]', new Code(printTable(routes)), 'Route'),
    ...(model.policy ? [emitConstant('policy', 'Policy', model.policy, 'Policy')] : []),
  ];
}
