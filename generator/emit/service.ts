// service.ts: a typed method for each capability.

import type {
  MethodDeclarationStructure,
  OptionalKind,
  ParameterDeclarationStructure,
} from 'ts-morph';
import { capabilityIdToServiceMethod } from '../../runtime/core/names.js';
import {
  type AppModel,
  type CapabilityModel,
  keepExposed,
  listCapabilities,
} from '../model/model.js';
import { isIterable, printCalls } from './calls.js';
import { type GeneratedFile, moduleFile } from './file.js';
import { nameType } from './identifiers.js';
import {
  importGeneratedTypes,
  importTypes,
  importValues,
  printDocs,
  printStatement,
  RUNTIME,
  StructureKind,
} from './statements.js';

type Method = OptionalKind<MethodDeclarationStructure>;

function listParameters(
  capability: CapabilityModel,
): OptionalKind<ParameterDeclarationStructure>[] {
  return [
    {
      name: 'input',
      type: `types.${nameType(capability.id, 'Input')}`,
      hasQuestionToken: !capability.signature.input.required?.length,
    },
    { name: 'options', type: 'CallOptions', hasQuestionToken: true },
  ];
}

const callMethod = (capability: CapabilityModel): Method => ({
  docs: printDocs(capability),
  name: capabilityIdToServiceMethod(capability.id),
  parameters: listParameters(capability),
  returnType: `Promise<types.${nameType(capability.id, 'Output')}>`,
  statements: `return this.send("${capability.id}", input, options);`,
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

interface ServiceModule {
  /** What it imports the runtime as. */
  runtime: string;
  /** A declaration file has the same statements, without bodies. */
  isDeclared: boolean;
}

const ENTRY_POINTS = [
  {
    name: 'createService',
    options: 'ServiceOptions',
    gives: 'Service',
    body: 'new Service(options)',
  },
  {
    name: 'createHandler',
    options: 'HandlerOptions',
    gives: 'FetchHandler',
    body: 'createAppHandler(app, options)',
  },
  {
    name: 'createTools',
    options: 'ToolsOptions',
    gives: 'Promise<AgentTools>',
    body: 'createAppTools(app, options)',
  },
];
const RUNTIME_TYPES = [
  'AgentTools',
  'CallOptions',
  'FetchHandler',
  'HandlerOptions',
  'ServiceOptions',
  'ToolsOptions',
];
const INDEX_TYPES = ['Caller', 'ErrorCode', 'Interceptor', 'Meta', 'Result', 'Store'];

export function printService(model: AppModel, { runtime, isDeclared }: ServiceModule): string[] {
  const capabilities = keepExposed(listCapabilities(model), 'service');
  const paged = capabilities.filter(isIterable);
  const options = [{ name: 'options', type: 'ServiceOptions', hasQuestionToken: true }];
  const iterators = printStatement({
    kind: StructureKind.Interface,
    isExported: true,
    name: 'Iterators',
    methods: paged.map((capability) => ({
      docs: printDocs(capability),
      name: capabilityIdToServiceMethod(capability.id),
      parameters: listParameters(capability),
      returnType: `AsyncGenerator<types.${nameType(capability.id, 'Item')}>`,
    })),
  });
  const service = printStatement({
    kind: StructureKind.Class,
    isExported: true,
    hasDeclareKeyword: isDeclared,
    name: 'Service',
    extends: 'ServiceClient<ServiceCalls>',
    properties:
      paged.length > 0 ? [{ ...iterateProperty(paged, isDeclared), isReadonly: true }] : [],
    ctors: [{ parameters: options, statements: 'super(app, options);' }],
    methods: capabilities.map(callMethod),
  });
  const entryPoints = ENTRY_POINTS.map(({ name, options: type, gives, body }) =>
    printStatement({
      kind: StructureKind.Function,
      isExported: true,
      hasDeclareKeyword: isDeclared,
      name,
      parameters: [{ name: 'options', type, hasQuestionToken: true }],
      returnType: gives,
      statements: `return ${body};`,
    }),
  );
  const imports = [
    importTypes(RUNTIME_TYPES, runtime),
    importValues(
      [...(isDeclared ? [] : ['createAppHandler', 'createAppTools']), 'ServiceClient'],
      runtime,
    ),
    ...(isDeclared ? [] : [importValues(['app'], './app.js')]),
    importGeneratedTypes(),
  ];
  const calls = printCalls('ServiceCalls', capabilities);
  return [imports.join('\n'), calls, paged.length > 0 ? iterators : '', service, ...entryPoints];
}

export function emitService(model: AppModel): GeneratedFile[] {
  const service = printService(model, { runtime: RUNTIME, isDeclared: false });
  const index = [
    `export { CapsmithError, Decimal, dataOf, decimal, replaceData } from "${RUNTIME}";`,
    `export type { ${[...RUNTIME_TYPES, ...INDEX_TYPES].sort().join(', ')} } from "${RUNTIME}";`,
    'export * from "./service.js";',
    'export type * from "./types.js";',
  ].join('\n');
  return [moduleFile(model, 'service', service), moduleFile(model, 'index', [index])];
}
