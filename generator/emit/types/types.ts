// types.ts: what each capability takes and gives.
import type { JsonSchema, Paging } from '../../../runtime/core/declarations.js';
import { flatten } from '../../../runtime/core/schema/flatten.js';
import { type Definitions, listBranches } from '../../../runtime/core/schema/walk.js';
import { type AppModel, keepExposed, listCapabilities } from '../../model/model.js';
import type { SharedParameter, SharedParameters } from '../../model/shared-parameters.js';
import { type GeneratedFile, moduleFile } from '../file.js';
import { listHandled } from '../handlers.js';
import { createTypeNamer, nameType } from '../identifiers.js';
import { printAliases } from '../printer.js';
import { named } from './shape.js';
import { createSide, type Side } from './side.js';

/** Written out, so that this file imports nothing and a built app can ship it as it is. */
const BYTES = 'export interface Bytes {\n  bytes: Uint8Array;\n  contentType: string;\n}';

/**
 * Only a plain path of keys can be followed. Any other expression finds nothing, and its items are
 * unknown.
 */
function findItemSchema(
  output: JsonSchema,
  { items }: Paging,
  definitions: Definitions,
): JsonSchema {
  const listAll = (schemas: JsonSchema[]): JsonSchema[] =>
    schemas.flatMap((schema) => listBranches(schema, definitions));
  let lists = [output];
  for (const key of items?.split('.') ?? []) {
    const name = key.replace(/^"(.*)"$/, '$1');
    lists = listAll(lists).flatMap(({ properties = {} }) =>
      Object.hasOwn(properties, name) ? [properties[name] ?? {}] : [],
    );
  }
  const found = listAll(lists).flatMap((list) => (list.items ? [list.items] : []));
  return found.length > 0 ? { anyOf: found } : {};
}

/** Each shared parameter is a type of one property, which the inputs that take it include. */
function shapeInput(
  input: JsonSchema,
  shared: SharedParameter[],
  side: Side,
  nameParameter: (name: string) => string,
): JsonSchema {
  if (shared.length === 0) return side.toShape(input);
  const isOwn = (name: string): boolean => !shared.some(({ argument }) => argument === name);
  const own = Object.entries(input.properties ?? {}).filter(([name]) => isOwn(name));
  const rest = { properties: Object.fromEntries(own), required: input.required?.filter(isOwn) };
  const parts = shared.map(({ name }) => named(nameParameter(name)));
  return { allOf: own.length > 0 ? [...parts, side.toShape({ ...input, ...rest })] : parts };
}

export async function emitTypes(
  model: AppModel,
  parameters: SharedParameters,
): Promise<GeneratedFile> {
  const { inputDefinitions, outputDefinitions } = model;
  const capabilities = keepExposed(listCapabilities(model));
  const signatures = capabilities.map(({ signature }) => signature);
  const inputs = signatures.map(({ input }) => input);
  const outputs = signatures.flatMap(({ output = {}, item = {} }) => [output, item]);
  const handled = listHandled(capabilities).map(({ signature }) => signature.input);
  const given = createSide(inputs, inputDefinitions, 'Request', {
    bigInteger: 'string',
    defaults: 'filled',
  });
  const received = createSide(handled, inputDefinitions, 'Argument', {
    bigInteger: 'bigint',
    defaults: 'applied',
  });
  const returned = createSide(outputs, outputDefinitions, 'Reply', { bigInteger: 'string' });
  const nameParameter = createTypeNamer(
    parameters.all.map(({ name }) => name),
    'Parameter',
  );

  const shapes: Record<string, JsonSchema> = {};
  for (const { id, http, signature } of capabilities) {
    const { input, output = {}, paging, item } = signature;
    const shared = parameters.uses.get(id) ?? [];
    const isFile = flatten(output, outputDefinitions)['x-file'] === true;
    const itemSchema = paging ? findItemSchema(output, paging, outputDefinitions) : item;
    shapes[nameType(id, 'Input')] = shapeInput(input, shared, given, nameParameter);
    if (!http) shapes[nameType(id, 'Arguments')] = received.toShape(input);
    shapes[nameType(id, 'Output')] = isFile ? named('Bytes') : returned.toShape(output);
    if (itemSchema) shapes[nameType(id, 'Item')] = returned.toShape(itemSchema);
  }
  for (const { name, argument, isRequired, schema } of parameters.all) {
    const required = isRequired ? [argument] : [];
    shapes[nameParameter(name)] = given.toShape({ properties: { [argument]: schema }, required });
  }
  const text = await printAliases(
    Object.assign(shapes, given.shared, received.shared, returned.shared),
  );
  return moduleFile(model, 'types', [], `${BYTES}\n\n${text}`.trimEnd());
}
