// types.ts: what each capability takes and gives.
import type { JsonSchema, Paging } from '../../../runtime/core/declarations.js';
import { flatten } from '../../../runtime/core/schema/flatten.js';
import { branchesOf, type Definitions } from '../../../runtime/core/schema/walk.js';
import {
  type AppModel,
  type CapabilityModel,
  capabilitiesOf,
  exposedOf,
} from '../../model/model.js';
import { type GeneratedFile, moduleFile } from '../file.js';
import { handledOf } from '../handlers.js';
import { typeNameOf } from '../identifiers.js';
import { printStatement, StructureKind } from '../statements.js';
import type { TypePrinter } from './printer.js';
import { named } from './shape.js';
import { type Alias, alias, sideOf } from './side.js';

/** Written out, so that this file imports nothing and a built app can ship it as it is. */
const BYTES = printStatement({
  kind: StructureKind.Interface,
  isExported: true,
  name: 'Bytes',
  properties: [
    { name: 'bytes', type: 'Uint8Array' },
    { name: 'contentType', type: 'string' },
  ],
});

const inputOf = (capability: CapabilityModel): JsonSchema => capability.signature().input;
const outputOf = (capability: CapabilityModel): JsonSchema => capability.signature().output ?? {};

/**
 * Only a plain path of keys can be followed. Any other expression finds nothing, and its items are
 * unknown.
 */
function itemSchemaOf(output: JsonSchema, { items }: Paging, definitions: Definitions): JsonSchema {
  const step = (
    schemas: JsonSchema[],
    pick: (branch: JsonSchema) => JsonSchema | undefined,
  ): JsonSchema[] =>
    schemas
      .flatMap((schema) => branchesOf(schema, definitions))
      .map(pick)
      .filter((picked) => picked !== undefined);
  let lists = [output];
  for (const key of items?.split('.') ?? []) {
    const name = key.replace(/^"(.*)"$/, '$1');
    lists = step(lists, ({ properties = {} }) =>
      Object.hasOwn(properties, name) ? properties[name] : undefined,
    );
  }
  const found = step(lists, (list) => list.items);
  return found.length > 0 ? { anyOf: found } : {};
}

export async function emitTypes(model: AppModel, printer: TypePrinter): Promise<GeneratedFile> {
  const { inputDefinitions, outputDefinitions } = model;
  const capabilities = exposedOf(capabilitiesOf(model));
  const asJson = { bigInteger: 'string' } as const;
  const given = sideOf(capabilities.map(inputOf), inputDefinitions, 'Request', {
    ...asJson,
    defaults: 'filled',
  });
  const items = capabilities.map(({ signature }) => signature().item).filter((item) => !!item);
  const returned = sideOf(
    [...capabilities.map(outputOf), ...items],
    outputDefinitions,
    'Reply',
    asJson,
  );
  const received = sideOf(handledOf(capabilities).map(inputOf), inputDefinitions, 'Argument', {
    bigInteger: 'bigint',
    defaults: 'applied',
  });
  const isBytes = (capability: CapabilityModel): boolean =>
    flatten(outputOf(capability), outputDefinitions)['x-file'] === true;

  const aliasesOf = (capability: CapabilityModel): Alias[] => {
    const { id, http } = capability;
    const { input, output = {}, paging, item } = capability.signature();
    const aliases = [given.aliasOf(typeNameOf(id, 'Input'), input)];
    if (!http) aliases.push(received.aliasOf(typeNameOf(id, 'Arguments'), input));
    const outputName = typeNameOf(id, 'Output');
    aliases.push(
      isBytes(capability)
        ? alias(outputName, named('Bytes'))
        : returned.aliasOf(outputName, output),
    );
    if (paging)
      aliases.push(
        returned.aliasOf(typeNameOf(id, 'Item'), itemSchemaOf(output, paging, outputDefinitions)),
      );
    else if (item) aliases.push(returned.aliasOf(typeNameOf(id, 'Item'), item));
    return aliases;
  };
  const aliases = [
    ...capabilities.flatMap(aliasesOf),
    ...given.shared,
    ...received.shared,
    ...returned.shared,
  ];
  return moduleFile(model, 'types', [BYTES, ...(await printer.print(model.name, aliases))]);
}
