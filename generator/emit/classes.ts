// The service's class and the handlers' interfaces, which ts-morph prints from their structures.
import type { OptionalKind, ParameterDeclarationStructure, Structures } from 'ts-morph';
import { capabilityIdToServiceMethod } from '../../runtime/core/names.js';
import { require } from '../toolkit.js';
import { nameType } from './identifiers.js';
import { commentText } from './literal.js';

const { printStructure, StructureKind }: typeof import('ts-morph') = require('ts-morph');

/** As much of a capability as its method shows. */
export interface Method {
  id: string;
  title: string;
  deprecated?: boolean;
  needsInput: boolean;
  isIterable: boolean;
}

type Parameter = OptionalKind<ParameterDeclarationStructure>;

/** Each function's name, options, result and body. */
const ENTRY_POINTS = [
  ['createService', 'ServiceOptions', 'Service', 'new Service(options)'],
  ['createHandler', 'HandlerOptions', 'FetchHandler', 'createAppHandler(app, options)'],
  ['createTools', 'ToolsOptions', 'Promise<AgentTools>', 'createAppTools(app, options)'],
] as const;
const INTERFACE = { kind: StructureKind.Interface, isExported: true } as const;

const print = (structures: Structures[]): string =>
  structures.map((each) => printStructure(each, { indentNumberOfSpaces: 2 }).trim()).join('\n\n');

const declareOptions = (type: string): Parameter => ({
  name: 'options',
  type,
  hasQuestionToken: true,
});

const declareMember = ({ id, title, deprecated }: Method): { docs: string[]; name: string } => ({
  docs: [`${id}: ${commentText(title)}${deprecated ? ' @deprecated' : ''}`],
  name: capabilityIdToServiceMethod(id),
});

const listParameters = ({ id, needsInput }: Method): Parameter[] => [
  { name: 'input', type: `types.${nameType(id, 'Input')}`, hasQuestionToken: !needsInput },
  declareOptions('CallOptions'),
];

/** The table from ids to types that makes `call(id, input)` typed. */
function declareCalls(name: string, methods: Method[]): Structures {
  const properties = methods.map(({ id, isIterable }) => {
    const item = isIterable ? `; item: types.${nameType(id, 'Item')}` : '';
    const type = `{ input: types.${nameType(id, 'Input')}; output: types.${nameType(id, 'Output')}${item} }`;
    return { name: `"${id}"`, type };
  });
  return { ...INTERFACE, name, properties };
}

/** A declaration file has the same statements, without bodies. */
export function printService(methods: Method[], isDeclared: boolean): string {
  const exported = { isExported: true, hasDeclareKeyword: isDeclared };
  const paged = methods.filter(({ isIterable }) => isIterable);
  const iterators: Structures = {
    ...INTERFACE,
    name: 'Iterators',
    methods: paged.map((method) => ({
      ...declareMember(method),
      parameters: listParameters(method),
      returnType: `AsyncGenerator<types.${nameType(method.id, 'Item')}>`,
    })),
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
    initializer: isDeclared ? undefined : `{\n${members.join('')}}`,
  };
  return print([
    declareCalls('ServiceCalls', methods),
    ...(paged.length > 0 ? [iterators] : []),
    {
      kind: StructureKind.Class,
      ...exported,
      name: 'Service',
      extends: 'ServiceClient<ServiceCalls>',
      properties: paged.length > 0 ? [iterate] : [],
      ctors: [
        { parameters: [declareOptions('ServiceOptions')], statements: 'super(app, options);' },
      ],
      methods: methods.map((method) => ({
        ...declareMember(method),
        parameters: listParameters(method),
        returnType: `Promise<types.${nameType(method.id, 'Output')}>`,
        statements: `return this.send("${method.id}", input, options);`,
      })),
    },
    ...ENTRY_POINTS.map(
      ([name, options, returnType, body]): Structures => ({
        kind: StructureKind.Function,
        ...exported,
        name,
        parameters: [declareOptions(options)],
        returnType,
        statements: `return ${body};`,
      }),
    ),
  ]);
}

/** `callable` is what a handler may call. */
export function printHandlers(
  interfaces: { name: string; methods: Method[] }[],
  callable: Method[],
): string {
  return print([
    declareCalls('DomainCalls', callable),
    ...interfaces.map(({ name, methods }) => ({
      ...INTERFACE,
      name,
      extends: ['Calling<DomainCalls>'],
      // tsc checks a property's parameters strictly, and a method's loosely.
      properties: methods.map((method) => ({
        ...declareMember(method),
        type: `Handler<types.${nameType(method.id, 'Arguments')}, types.${nameType(method.id, 'Output')}>`,
      })),
    })),
  ]);
}
