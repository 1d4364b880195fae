// The Responses Object: what a successful call gives back.
import { DEFAULT_ACCEPT, readSequence } from '../../runtime/client/media-type.js';
import type { JsonSchema } from '../../runtime/core/declarations.js';
import { flatten } from '../../runtime/core/schema/flatten.js';
import { FILE_SCHEMA } from '../../runtime/core/schema/walk.js';
import { EVENT_SCHEMA } from '../model/reply.js';
import type { Schemas } from './direction.js';
import type { OperationShape } from './document.js';
import type { DocumentNode } from './document-node.js';
import { isList, listFields } from './fields.js';
import { isBinary } from './file.js';
import {
  byPreference,
  findEncoding,
  listMedia,
  listSwaggerTypes,
  type Media,
} from './media-type.js';
import { findSuggestedType } from './parameter.js';
import type { FoundOperation } from './paths.js';

function listSuccesses({ node }: FoundOperation): DocumentNode[] {
  const responses = node.get('responses');
  const statuses = responses.keys().filter((status) => status.startsWith('2'));
  // Beside a redirect or an error, `default` is the success only when nothing else can be.
  if (statuses.length === 0 && responses.keys().includes('default')) statuses.push('default');
  return statuses.map((status) => responses.get(status));
}

/**
 * What the successful replies offer: those of the lowest status first, and the best of each first.
 */
export function listOffered(operation: FoundOperation): Media[] {
  const produces = listSwaggerTypes(operation.node, 'produces');
  return listSuccesses(operation).flatMap((response) => {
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
function readItem({ type, schema, holder }: Media, output: Schemas<DocumentNode>): JsonSchema {
  if (readSequence(type) === 'events') return EVENT_SCHEMA;
  if (holder.has('itemSchema')) return output.read(holder.at('itemSchema'));
  const described = schema.exists ? output.read(schema) : {};
  const flat = flatten(described, output.find);
  return flat.items ?? (flat.type === 'string' || isBinary(flat) ? {} : described);
}

export function readResponses(
  operation: FoundOperation,
  offered: Media[],
): Omit<OperationShape, 'inputs'> {
  const { output } = operation.schemas;
  const [declared, suggested] = [chooseAccept(offered), findSuggestedType(operation, 'accept')];
  // Some documents name the API's version only in an Accept parameter.
  const isVersion = declared === 'application/json' && /\+json|json\s*;/.test(suggested ?? '');
  // Under `*/*`, a schema of records still promises data, and so rules out a web page.
  const promisesData = (): boolean =>
    offered.some(({ schema }) => isList(schema) || listFields(schema).length > 0);
  const accept = isVersion
    ? suggested
    : (declared ?? suggested ?? (promisesData() ? DEFAULT_ACCEPT : undefined));
  const responseHeaders = [
    ...new Set(listSuccesses(operation).flatMap((response) => response.get('headers').keys())),
  ].map((name) => name.toLowerCase());
  const stream = offered.find(({ type }) => readSequence(type));
  const item = stream && readItem(stream, output);
  const common = { ...(accept && { accept }), ...(item && { item }), responseHeaders };
  if (item && !offered.some(({ type }) => findEncoding(type) === 'json'))
    return { ...common, output: { type: 'array', items: item } };
  const media =
    offered.find(({ type, schema }) => schema.exists && findEncoding(type) === 'json') ??
    offered.find(({ schema }) => schema.exists);
  if (!media) return common;
  const schema = output.read(media.schema);
  const encoding = findEncoding(media.type);
  if (encoding === 'text') return { ...common, output: { type: 'string' } };
  const isBytes =
    encoding === 'bytes' || (encoding !== 'json' && isBinary(flatten(schema, output.find)));
  return { ...common, output: isBytes ? FILE_SCHEMA : schema };
}
