// What paging can use of a read: its arguments, and the list and fields of its reply.
import {
  type Field,
  findList,
  listAround,
  listFields,
  type Reader,
} from '../../plugins/paging/envelope.js';
import { PAGE_SIZE, simplifyName } from '../../plugins/paging/names.js';
import type { JsonSchema } from '../../runtime/core/declarations.js';
import { flatten } from '../../runtime/core/schema/flatten.js';
import { type Definitions, listProperties, listTypes } from '../../runtime/core/schema/walk.js';
import type { ApiDocument, Operation, WireInput } from '../openapi/document.js';

export interface Argument {
  /** As a rule names it: an argument, or a path into one. */
  path: string;
  /** The same, in the document's names. */
  wirePath: string;
  /** Its last part, simplified: `page[number]` is `pagenumber`, and `options.page` is `page`. */
  name: string;
  types: Set<string>;
  schema: JsonSchema;
}

export interface ReplyField extends Field<JsonSchema> {
  expression: string;
  types: Set<string>;
}

export interface Pageable {
  operation: Operation;
  document: ApiDocument;
  arguments: Argument[];
  /** The reply's, in lower case. */
  headers: string[];
  fields: ReplyField[];
  /** `''` for a bare list. Absent where the document does not say. */
  items?: string;
  /** The document describes no list, yet the reply may be one. */
  mayBeList: boolean;
  itemsHaveIds: boolean;
  /** The schema at a path of keys in the reply. */
  find(keys: string[]): JsonSchema | undefined;
}

export const printPath = (keys: string[]): string =>
  keys.map((key) => (/^[A-Za-z_]\w*$/.test(key) ? key : JSON.stringify(key))).join('.');

function listArguments(named: [string, WireInput][], definitions: Definitions): Argument[] {
  const describe = (
    path: string,
    wirePath: string,
    name: string,
    schema: JsonSchema,
  ): Argument => ({
    path,
    wirePath,
    name: simplifyName(name),
    types: listTypes(schema, definitions),
    schema: flatten(schema, definitions),
  });
  // A cursor that both the query and the body take is read from the body.
  const sorted = named.toSorted(
    ([, one], [, other]) => Number(other.in === 'body') - Number(one.in === 'body'),
  );
  // Only an object that is about paging is opened, since a filter may have an `offset` too.
  const open = (path: string, wirePath: string, schema: JsonSchema): Argument[] => {
    const holder = wirePath.replace(/^.*\./, '');
    return [...listProperties(schema, definitions)].flatMap(([key, child]) => {
      const paths = [`${path}.${key}`, `${wirePath}.${key}`] as const;
      const name = /^page$/i.test(holder) ? holder + key : key;
      return [
        ...(/pag|cursor|option|param/i.test(holder) ? [describe(...paths, name, child)] : []),
        ...(/pag/i.test(key) && !path.includes('.') ? open(...paths, child) : []),
      ];
    });
  };
  return sorted.flatMap(([argument, { name, schema }]) => [
    describe(argument, name, name.replace(/^.*\.|^(?!pag).*\[|^x-/i, '') || argument, schema),
    ...open(argument, name, schema),
  ]);
}

/** `named` holds the inputs that callers may set, by argument. */
export function describePageable(
  operation: Operation,
  named: [string, WireInput][],
  document: ApiDocument,
): Pageable {
  const { output = {}, responseHeaders } = operation.shape();
  const definitions = document.outputDefinitions;
  const findItem = (list: JsonSchema): JsonSchema => flatten(list, definitions).items ?? {};
  const reader: Reader<JsonSchema> = {
    entries: (schema) => [...listProperties(schema, definitions)],
    isList: (schema) => listTypes(schema, definitions).has('array'),
    mayHoldRecords: (list) =>
      [...listTypes(findItem(list), definitions)].every((type) => /object|null/.test(type)),
  };
  const all = reader.isList(output) ? [] : listFields(output, reader);
  const list = reader.isList(output)
    ? { keys: [], node: output }
    : findList(all, reader, operation.path);
  const inputs = listArguments(named, document.inputDefinitions);
  const isUndescribed =
    all.length === 0 &&
    !output['x-file'] &&
    [...listTypes(output, definitions)].every((type) => type === 'object');
  // Documents often describe one item where a list comes, and then a page size gives them away.
  const isMisdescribed =
    all.length > 0 &&
    !operation.path.endsWith('}') &&
    inputs.some(({ name }) => PAGE_SIZE.test(name)) &&
    !all.some(({ node, isInRecord }) => !isInRecord && reader.isList(node));
  return {
    operation,
    document,
    arguments: inputs,
    headers: responseHeaders,
    fields: listAround(all, reader, list?.keys).map((field) => ({
      ...field,
      expression: printPath(field.keys),
      types: listTypes(field.node, definitions),
    })),
    items: list && printPath(list.keys),
    mayBeList: !list && (isUndescribed || isMisdescribed),
    itemsHaveIds: list !== undefined && listProperties(findItem(list.node), definitions).has('id'),
    find: (keys) =>
      keys.reduce<JsonSchema | undefined>(
        (node, key) => node && listProperties(node, definitions).get(key),
        output,
      ),
  };
}
