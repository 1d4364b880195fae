// The interface that each domain's code must meet, and the module in which tsc holds the code to
// it.
import {
  type AppModel,
  type CapabilityModel,
  type DomainModel,
  keepExposed,
  listCapabilities,
} from '../model/model.js';
import { type GeneratedFile, moduleFile } from './file.js';
import { createTypeNamer, domainFileName, referToType } from './identifiers.js';
import { printStatements } from './printer.js';
import { declareCalls, declareMember } from './service.js';
import { IMPORT_TYPES, importTypes } from './statements.js';
import type { Statement } from './structures.js';

/** The capabilities that need a handler. */
export const listHandled = (capabilities: CapabilityModel[]): CapabilityModel[] =>
  keepExposed(capabilities).filter(({ http }) => !http);

/**
 * A static import, because a dynamic one finds the default export elsewhere when the project is
 * CommonJS.
 */
function emitFactory(model: AppModel, type: string, domain: DomainModel): GeneratedFile {
  const imports = [
    importTypes('DomainFactory'),
    `import createDomain from "../../../domains/${domain.name}/index.js";`,
    importTypes(type, '../handlers.js'),
  ];
  const factory = `export const factory: DomainFactory<${type}> = createDomain;`;
  const sources = listHandled(domain.capabilities).map(({ source }) => source);
  return moduleFile(model, `factories/${domainFileName(domain.name)}`, imports, factory, sources);
}

export async function emitHandlers(model: AppModel): Promise<GeneratedFile[]> {
  const domains = model.domains.filter(({ capabilities }) => listHandled(capabilities).length > 0);
  if (domains.length === 0) return [];
  const nameInterface = createTypeNamer(
    domains.map(({ name }) => name),
    'Handlers',
  );
  const callable = keepExposed(listCapabilities(model)).filter(
    ({ surfaces }) => surfaces.includes('mcp') || surfaces.includes('handler'),
  );
  const interfaces: Statement[] = domains.map(({ name, capabilities }) => ({
    kind: 'Interface',
    name: nameInterface(name),
    extends: ['Calling<DomainCalls>'],
    // tsc checks a property's parameters strictly, and a method's loosely.
    properties: listHandled(capabilities).map((each) => ({
      ...declareMember(each),
      type: `Handler<${referToType(each.id, 'Arguments')}, ${referToType(each.id, 'Output')}>`,
    })),
  }));
  const text = await printStatements([declareCalls('DomainCalls', callable), ...interfaces]);
  return [
    moduleFile(model, 'handlers', [importTypes('Calling, Handler'), IMPORT_TYPES], text),
    ...domains.map((domain) => emitFactory(model, nameInterface(domain.name), domain)),
  ];
}
