// The interface that each domain's code must meet, and the module in which tsc holds the code to
// it.

import { capabilityIdToServiceMethod } from '../../runtime/core/names.js';
import {
  type AppModel,
  type CapabilityModel,
  type DomainModel,
  keepExposed,
  listCapabilities,
} from '../model/model.js';
import { printCalls } from './calls.js';
import { type GeneratedFile, moduleFile } from './file.js';
import { createTypeNamer, domainFileName, nameType } from './identifiers.js';
import { Code } from './literal.js';
import {
  exportConstant,
  importGeneratedTypes,
  importTypes,
  printDocs,
  printStatement,
  RUNTIME,
  StructureKind,
} from './statements.js';

/** The capabilities that need a handler. */
export const listHandled = (capabilities: CapabilityModel[]): CapabilityModel[] =>
  keepExposed(capabilities).filter(({ http }) => !http);

function printInterface(name: string, { capabilities }: DomainModel): string {
  return printStatement({
    kind: StructureKind.Interface,
    isExported: true,
    name,
    extends: ['Calling<DomainCalls>'],
    // tsc checks a property's parameters strictly, and a method's loosely.
    properties: listHandled(capabilities).map((capability) => ({
      docs: printDocs(capability),
      name: capabilityIdToServiceMethod(capability.id),
      type: `Handler<types.${nameType(capability.id, 'Arguments')}, types.${nameType(capability.id, 'Output')}>`,
    })),
  });
}

/**
 * A static import, because a dynamic one finds the default export elsewhere when the project is
 * CommonJS.
 */
function factoryModule(model: AppModel, name: string, domain: DomainModel): GeneratedFile {
  const imports = [
    importTypes(['DomainFactory'], RUNTIME),
    printStatement({
      kind: StructureKind.ImportDeclaration,
      defaultImport: 'createDomain',
      moduleSpecifier: `../../../domains/${domain.name}/index.js`,
    }),
    importTypes([name], '../handlers.js'),
  ];
  const blocks = [
    imports.join('\n'),
    exportConstant('factory', `DomainFactory<${name}>`, new Code('createDomain')),
  ];
  const sources = listHandled(domain.capabilities).map(({ source }) => source);
  return moduleFile(model, `factories/${domainFileName(domain.name)}`, blocks, sources);
}

export function emitHandlers(model: AppModel): GeneratedFile[] {
  const domains = model.domains.filter(({ capabilities }) => listHandled(capabilities).length > 0);
  if (domains.length === 0) return [];
  const names = createTypeNamer(
    domains.map(({ name }) => name),
    'Handlers',
  );
  const callable = keepExposed(listCapabilities(model)).filter(
    ({ surfaces }) => surfaces.includes('mcp') || surfaces.includes('handler'),
  );
  const interfaces = domains.map((domain) => printInterface(names(domain.name), domain));
  return [
    moduleFile(model, 'handlers', [
      `${importTypes(['Calling', 'Handler'], RUNTIME)}\n${importGeneratedTypes()}`,
      printCalls('DomainCalls', callable),
      ...interfaces,
    ]),
    ...domains.map((domain) => factoryModule(model, names(domain.name), domain)),
  ];
}
