// The modules that hold declarations as plain data: three for each domain, and the rest for the
// app.
import type { Surface } from '../../runtime/core/declarations.js';
import { declareCapability, declareDefinitions } from '../declare/capability.js';
import { declareCommand } from '../declare/command.js';
import { declareRestrictedRoutes } from '../declare/restricted.js';
import { declareTool } from '../declare/tool.js';
import { createMemo, perCapability } from '../memo.js';
import {
  type AppModel,
  type CapabilityModel,
  type DomainModel,
  exposedDomains,
  exposedOf,
} from '../model/model.js';
import { declareSearchEntries } from '../search/entries.js';
import { declareOutlines } from '../search/outline.js';
import { type GeneratedFile, moduleFile } from './file.js';
import { domainFileName, methodNameOf } from './identifiers.js';
import { Code } from './literal.js';
import { constantPrinter, exportConstant, importTypes, RUNTIME } from './statements.js';

const capabilityOf = perCapability(declareCapability);
const toolOf = perCapability(declareTool);
const commandOf = perCapability(declareCommand);
const printed = createMemo<string>();

/**
 * Each entry is a constant of its own, since tsc gives up on one array of a thousand different
 * literals.
 */
function listModule(
  model: AppModel,
  file: string,
  name: string,
  type: string,
  value: { id: string }[],
  sources?: string[],
): GeneratedFile {
  const print = constantPrinter(type, false);
  const constants = value.map((entry) =>
    printed(entry, '', () => print(methodNameOf(entry.id), entry)),
  );
  const names = value.map(({ id }) => new Code(methodNameOf(id)));
  const blocks = [
    importTypes([type], RUNTIME),
    ...constants,
    exportConstant(name, `${type}[]`, names),
  ];
  return { ...moduleFile(model, file, blocks, sources), data: { name, value } };
}

function recordModule(
  model: AppModel,
  name: string,
  type: string,
  value: object,
  imports = '',
): GeneratedFile {
  return {
    ...moduleFile(model, name, [imports, exportConstant(name, `Record<string, ${type}>`, value)]),
    data: { name, value },
  };
}

function domainModules(model: AppModel, { name, capabilities }: DomainModel): GeneratedFile[] {
  const sources = exposedOf(capabilities).map(({ source }) => source);
  const list = (
    kind: string,
    type: string,
    declare: (capability: CapabilityModel, model: AppModel) => { id: string },
    surface?: Surface,
  ): GeneratedFile => {
    const entries = exposedOf(capabilities, surface).map((capability) =>
      declare(capability, model),
    );
    return listModule(model, `${kind}/${domainFileName(name)}`, kind, type, entries, sources);
  };
  return [
    list('capabilities', 'Capability', capabilityOf),
    list('tools', 'Tool', toolOf, 'mcp'),
    list('commands', 'Command', commandOf, 'cli'),
  ];
}

function restrictedModules(model: AppModel): GeneratedFile[] {
  const [name, value] = ['restricted', declareRestrictedRoutes(model)];
  const blocks = [
    importTypes(['RestrictedRoute'], RUNTIME),
    exportConstant(name, 'RestrictedRoute[]', value),
  ];
  return value.length > 0 ? [{ ...moduleFile(model, name, blocks), data: { name, value } }] : [];
}

export function* emitDataModules(model: AppModel): Generator<GeneratedFile> {
  for (const domain of exposedDomains(model)) yield* domainModules(model, domain);
  yield recordModule(
    model,
    'definitions',
    'JsonSchema',
    declareDefinitions(model),
    importTypes(['JsonSchema'], RUNTIME),
  );
  yield* restrictedModules(model);
  if (model.policy) {
    const blocks = [
      importTypes(['Policy'], RUNTIME),
      exportConstant('policy', 'Policy', model.policy),
    ];
    yield { ...moduleFile(model, 'policy', blocks), data: { name: 'policy', value: model.policy } };
  }
  yield recordModule(model, 'outlines', 'string', declareOutlines(model));
  yield listModule(model, 'search', 'searchEntries', 'SearchEntry', declareSearchEntries(model));
}
