// The Responses Object: what a successful call gives back.
import { DEFAULT_ACCEPT, readSequence } from '../../runtime/client/media-type.js';
import type { JsonSchema } from '../../runtime/core/declarations.js';
import { flatten } from '../../runtime/core/schema/flatten.js';
import { FILE_SCHEMA } from '../../runtime/core/schema/walk.js';
import { EVENT_SCHEMA } from '../model/reply.js';
import type { DocumentSchemas } from './definitions.js';
import type { Field, Operation, OperationShape } from './document.js';
import type { DocumentNode } from './document-node.js';
import { listFields } from './fields.js';
import { isBinary } from './file.js';
import { byPreference, findEncoding, listMedia, type Media, swaggerTypes } from './media-type.js';
import { suggestedType } from './parameter.js';
import type { FoundOperation } from './paths.js';

const LIST_FIELD =
  /^_?(?:data|items|results?|values?|entries|records|content|elements|objects|list|rows|resources|hits)$/i;
const PAGING_FIELD =
  /total|count$|^count|page|next|prev|cursor|offset|limit|more|link|meta|incomplete|^(?:ok|success|size|start|end|uri)$/i;
const MAX_NESTING = 4;

function successes({ node }: FoundOperation): DocumentNode[] {
  const responses = node.get('responses');
  const statuses = responses.keys().filter((status) => status.startsWith('2'));
  // Beside a redirect or an error, `default` is the success only when nothing else can be.
  return (
    statuses.length > 0 ? statuses : responses.keys().filter((status) => status === 'default')
  ).map((status) => responses.get(status));
}

/**
 * What the successful replies offer: those of the lowest status first, and the best of each first.
 */
function offeredBy(operation: FoundOperation): Media[] {
  const produces = swaggerTypes(operation, 'produces');
  return successes(operation).flatMap((response) => {
    const schema = response.at('schema');
    const implied = produces.length === 0 && schema.exists ? ['*/*'] : produces;
    return byPreference([
      ...listMedia(response),
      ...implied.map((type) => ({ type, schema, holder: response })),
    ]);
  });
}

function chooseAccept(offered: Media[]): string | undefined {
  const types = [...new Set(offered.map(({ type }) => type))].filter((type) =>
    /^[ -~]+\/[ -~]+$/.test(type),
  );
  const json = types.find((type) => findEncoding(type) === 'json' && !type.includes('*'));
  if (!json) return types.every((type) => type === '*/*') ? undefined : types.join(', ');
  // XML and the like are other spellings of the same data, but a picture is not.
  const others = types.filter(
    (type) => findEncoding(type) === 'bytes' && !/protobuf|cbor|msgpack/.test(type),
  );
  // A watch is asked for in the request, and this tells the app that the operation has one.
  const watches = types.filter((type) => type !== json && /json;\s*stream=watch/.test(type));
  return [json, ...[...others, ...watches].map((type) => `${type};q=0.9`)].join(', ');
}

/** OpenAPI 3.2 has `itemSchema`. Before it, documents describe the list, one line, or just text. */
function readItem({ type, schema, holder }: Media, { output }: DocumentSchemas): JsonSchema {
  if (readSequence(type) === 'events') return EVENT_SCHEMA;
  if (holder.at('itemSchema').exists) return output.read(holder.at('itemSchema'));
  const described = schema.exists ? output.read(schema) : {};
  const flat = flatten(described, output.find);
  return flat.items ?? (flat.type === 'string' || isBinary(flat) ? {} : described);
}

export function readResponses(
  operation: FoundOperation,
  definitions: DocumentSchemas,
): Omit<OperationShape, 'inputs'> {
  const offered = offeredBy(operation);
  const [declared, suggested] = [chooseAccept(offered), suggestedType(operation, 'accept')];
  // Some documents name the API's version only in an Accept parameter.
  const isVersion = declared === 'application/json' && /\+json|json\s*;/.test(suggested ?? '');
  // Under `*/*`, a schema of records still promises data, and so rules out a web page.
  const promisesData = (): boolean =>
    offered.some(
      ({ schema }) => schema.exists && (listFields(schema).length > 0 || isList(schema.resolved())),
    );
  const accept = isVersion
    ? suggested
    : (declared ?? suggested ?? (promisesData() ? DEFAULT_ACCEPT : undefined));
  const responseHeaders = [
    ...new Set(successes(operation).flatMap((response) => response.get('headers').keys())),
  ].map((name) => name.toLowerCase());
  const stream = offered.find(({ type }) => readSequence(type));
  const item = stream && readItem(stream, definitions);
  const common = { ...(accept && { accept }), ...(item && { item }), responseHeaders };
  if (item && !offered.some(({ type }) => findEncoding(type) === 'json'))
    return { ...common, output: { type: 'array', items: item } };
  const media =
    offered.find(({ type, schema }) => schema.exists && findEncoding(type) === 'json') ??
    offered.find(({ schema }) => schema.exists);
  if (!media) return common;
  const schema = definitions.output.read(media.schema);
  const encoding = findEncoding(media.type);
  const isBytes =
    encoding === 'bytes' ||
    (encoding !== 'json' && isBinary(flatten(schema, definitions.output.find)));
  const output = encoding === 'text' ? { type: 'string' } : isBytes ? FILE_SCHEMA : schema;
  return { ...common, output };
}

function listParts(schema: DocumentNode, nesting = 0): DocumentNode[] {
  const parts =
    nesting < MAX_NESTING
      ? [...schema.get('allOf').children(), ...schema.get('anyOf').children().slice(0, 1)]
      : [];
  return [schema, ...parts.flatMap((part) => listParts(part.resolved(), nesting + 1))];
}

const isList = (schema: DocumentNode): boolean =>
  listParts(schema).some((part) => part.words('type').includes('array') || part.at('items').exists);

const writtenSchema = (operation: FoundOperation): DocumentNode | undefined =>
  offeredBy(operation).find((media) => media.schema.exists)?.schema;

export function replyFields(operation: FoundOperation): Field[] {
  const schema = writtenSchema(operation);
  return schema ? listFields(schema) : [];
}

/** Reads the schema as written, since naming asks this of every operation before any is used. */
export function replyKind(operation: FoundOperation): ReturnType<Operation['reply']> {
  const schema = writtenSchema(operation)?.resolved();
  if (!schema) return 'unknown';
  if (isList(schema)) return 'list';
  const fields = listParts(schema).flatMap((part) => part.get('properties').children());
  if (fields.length === 0)
    return /^(?:string|integer|number|boolean)$/.test(schema.words('type')[0] ?? '')
      ? 'other'
      : 'unknown';
  if (fields.some(({ key }) => key === 'id')) return 'other';
  const substance = fields.filter(({ key }) => !PAGING_FIELD.test(key));
  const isEnvelope =
    substance.length === 1 || (substance.length < fields.length && substance.length <= 3);
  const holders = [
    ...fields.filter(({ key }) => LIST_FIELD.test(key)),
    ...(isEnvelope ? substance : []),
  ];
  return holders.some((field) => isList(field.resolved())) ? 'list' : 'other';
}
