// service.ts, with a typed method for each capability, and index.ts.
import type { MethodSignatureStructure, ParameterDeclarationStructure } from 'ts-morph';
import { capabilityIdToServiceMethod } from '../../runtime/core/names.js';
import {
  type AppModel,
  type CapabilityModel,
  keepExposed,
  listCapabilities,
} from '../model/model.js';
import { type GeneratedFile, moduleFile } from './file.js';
import { referToType } from './identifiers.js';
import { commentText } from './literal.js';
import { printStatements } from './printer.js';
import { IMPORT_TYPES, importTypes, importValues, RUNTIME } from './statements.js';
import type { Statement } from './structures.js';

type Parameter = Omit<ParameterDeclarationStructure, 'kind'>;
type Method = Pick<MethodSignatureStructure, 'name' | 'docs' | 'parameters' | 'returnType'>;

export const SERVICE_TYPES =
  'AgentTools, CallOptions, FetchHandler, HandlerOptions, ServiceOptions, ToolsOptions';

const INDEX = `export { CapsmithError, Decimal, dataOf, decimal, replaceData } from "${RUNTIME}";
export type { AgentTools, CallOptions, Caller, ErrorCode, FetchHandler, HandlerOptions, Interceptor, Meta, Result, ServiceOptions, Store, ToolsOptions } from "${RUNTIME}";
export * from "./service.js";
export type * from "./types.js";`;

/** Each function's name, options, result and body. */
const ENTRY_POINTS = [
  ['createService', 'ServiceOptions', 'Service', 'new Service(options)'],
  ['createHandler', 'HandlerOptions', 'FetchHandler', 'createAppHandler(app, options)'],
  ['createTools', 'ToolsOptions', 'Promise<AgentTools>', 'createAppTools(app, options)'],
] as const;

const isIterable = ({ signature }: CapabilityModel): boolean =>
  Boolean(signature.paging || signature.item);

const declareOptions = (type: string): Parameter => ({
  name: 'options',
  type,
  hasQuestionToken: true,
});

export const declareMember = ({ id, title, deprecated }: CapabilityModel): Method => ({
  docs: [`${id}: ${commentText(title)}${deprecated ? ' @deprecated' : ''}`],
  name: capabilityIdToServiceMethod(id),
});

function declareMethod(capability: CapabilityModel, returnType: string): Method {
  const hasQuestionToken = !capability.signature.input.required?.length;
  const input = { name: 'input', type: referToType(capability.id, 'Input'), hasQuestionToken };
  const parameters = [input, declareOptions('CallOptions')];
  return { ...declareMember(capability), parameters, returnType };
}

/** The table from ids to types that makes `call(id, input)` typed. */
export function declareCalls(name: string, capabilities: CapabilityModel[]): Statement {
  const properties = capabilities.map((capability) => {
    const { id } = capability;
    const item = isIterable(capability) ? `; item: ${referToType(id, 'Item')}` : '';
    const type = `{ input: ${referToType(id, 'Input')}; output: ${referToType(id, 'Output')}${item} }`;
    return { name: `"${id}"`, type };
  });
  return { kind: 'Interface', name, properties };
}

/** A declaration file has the same statements, without bodies. */
export function printService(model: AppModel, hasDeclareKeyword = false): Promise<string> {
  const capabilities = keepExposed(listCapabilities(model), 'service');
  const paged = capabilities.filter(isIterable);
  const iterators: Statement = {
    kind: 'Interface',
    name: 'Iterators',
    methods: paged.map((each) =>
      declareMethod(each, `AsyncGenerator<${referToType(each.id, 'Item')}>`),
    ),
  };
  const members = paged.map(
    ({ id }) =>
      `  ${capabilityIdToServiceMethod(id)}: (input, options) => this.items("${id}", input, options),\n`,
  );
  // Every service method's name holds a capital, so none of them can be `iterate`.
  const iterate = {
    docs: ['Every item of a paged list or a stream, as it arrives.'],
    name: 'iterate',
    type: 'Iterators',
    isReadonly: true,
    initializer: hasDeclareKeyword ? undefined : `{\n${members.join('')}}`,
  };
  const service: Statement = {
    kind: 'Class',
    hasDeclareKeyword,
    name: 'Service',
    extends: 'ServiceClient<ServiceCalls>',
    properties: paged.length > 0 ? [iterate] : [],
    ctors: [{ parameters: [declareOptions('ServiceOptions')], statements: 'super(app, options);' }],
    methods: capabilities.map((each) => ({
      ...declareMethod(each, `Promise<${referToType(each.id, 'Output')}>`),
      statements: `return this.send("${each.id}", input, options);`,
    })),
  };
  const functions: Statement[] = ENTRY_POINTS.map(([name, options, returnType, body]) => ({
    kind: 'Function',
    hasDeclareKeyword,
    name,
    parameters: [declareOptions(options)],
    returnType,
    statements: `return ${body};`,
  }));
  const calls = declareCalls('ServiceCalls', capabilities);
  return printStatements([calls, ...(paged.length > 0 ? [iterators] : []), service, ...functions]);
}

export async function emitService(model: AppModel): Promise<GeneratedFile[]> {
  const imports = [
    importTypes(SERVICE_TYPES),
    importValues('createAppHandler, createAppTools, ServiceClient', RUNTIME),
    importValues('app', './app.js'),
    IMPORT_TYPES,
  ];
  const service = await printService(model);
  return [moduleFile(model, 'service', imports, service), moduleFile(model, 'index', [], INDEX)];
}
