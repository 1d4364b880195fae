// service.ts: a typed method for each capability.
import type {
  MethodDeclarationStructure,
  OptionalKind,
  ParameterDeclarationStructure,
} from 'ts-morph';
import { capabilityIdToServiceMethod } from '../../runtime/core/names.js';
import { type AppModel, type CapabilityModel, capabilitiesOf, exposedOf } from '../model/model.js';
import { type GeneratedFile, moduleFile } from './file.js';
import { typeNameOf } from './identifiers.js';
import {
  docsOf,
  importGeneratedTypes,
  importTypes,
  importValues,
  printStatement,
  RUNTIME,
  StructureKind,
} from './statements.js';

type Method = OptionalKind<MethodDeclarationStructure>;

function parametersOf(capability: CapabilityModel): OptionalKind<ParameterDeclarationStructure>[] {
  return [
    {
      name: 'input',
      type: `types.${typeNameOf(capability.id, 'Input')}`,
      hasQuestionToken: !capability.signature().input.required?.length,
    },
    { name: 'options', type: 'CallOptions', hasQuestionToken: true },
  ];
}

const callMethod = (capability: CapabilityModel): Method => ({
  docs: docsOf(capability),
  name: capabilityIdToServiceMethod(capability.id),
  parameters: parametersOf(capability),
  returnType: `Promise<types.${typeNameOf(capability.id, 'Output')}>`,
  statements: `return this.call("${capability.id}", input, options);`,
});

/** Every service method's name holds a capital, so none of them can be `iterate`. */
function iterateProperty(
  paged: CapabilityModel[],
  isDeclared: boolean,
): { docs: string[]; name: string; type: string; initializer?: string } {
  const members = paged.map(
    ({ id }) =>
      `${capabilityIdToServiceMethod(id)}: (input, options) => this.items("${id}", input, options),`,
  );
  return {
    docs: ['Every item of a paged list or a stream, as it arrives.'],
    name: 'iterate',
    type: 'Iterators',
    initializer: isDeclared ? undefined : `{\n  ${members.join('\n  ')}\n}`,
  };
}

/** With `isDeclared`, the statements of a declaration file: the same, without bodies. */
export function printService(model: AppModel, isDeclared: boolean): string[] {
  const capabilities = exposedOf(capabilitiesOf(model), 'service');
  const paged = capabilities.filter(({ signature }) => signature().paging || signature().item);
  const options = [{ name: 'options', type: 'ServiceOptions', hasQuestionToken: true }];
  const iterators = printStatement({
    kind: StructureKind.Interface,
    isExported: true,
    name: 'Iterators',
    methods: paged.map((capability) => ({
      docs: docsOf(capability),
      name: capabilityIdToServiceMethod(capability.id),
      parameters: parametersOf(capability),
      returnType: `AsyncGenerator<types.${typeNameOf(capability.id, 'Item')}>`,
    })),
  });
  const service = printStatement({
    kind: StructureKind.Class,
    isExported: true,
    hasDeclareKeyword: isDeclared,
    name: 'Service',
    extends: 'ServiceClient',
    properties:
      paged.length > 0 ? [{ ...iterateProperty(paged, isDeclared), isReadonly: true }] : [],
    ctors: [{ parameters: options, statements: 'super(app, options);' }],
    methods: capabilities.map(callMethod),
  });
  const create = printStatement({
    kind: StructureKind.Function,
    isExported: true,
    hasDeclareKeyword: isDeclared,
    name: 'createService',
    parameters: options,
    returnType: 'Service',
    statements: 'return new Service(options);',
  });
  return [paged.length > 0 ? iterators : '', service, create];
}

export function emitService(model: AppModel): GeneratedFile {
  const imports = [
    importTypes(['CallOptions', 'ServiceOptions'], RUNTIME),
    importValues(['ServiceClient'], RUNTIME),
    importValues(['app'], './app.js'),
    importGeneratedTypes(),
  ];
  return moduleFile(model, 'service', [imports.join('\n'), ...printService(model, false)]);
}
