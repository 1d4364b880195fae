// The Request Body Object, and Swagger's body and formData parameters.

import { FORM_TYPE, readEssence } from '../../runtime/client/media-type.js';
import type { Body, JsonSchema } from '../../runtime/core/declarations.js';
import { flatten } from '../../runtime/core/schema/flatten.js';
import { isBareObject } from '../../runtime/core/schema/validator.js';
import {
  type Definitions,
  FILE_SCHEMA,
  listAlternatives,
  listTypes,
} from '../../runtime/core/schema/walk.js';
import { judgePresence } from './body-presence.js';
import { branchesAddProperties, type Schemas } from './direction.js';
import type { WireInput } from './document.js';
import type { DocumentNode } from './document-node.js';
import { isBinary, orFile, withFiles } from './file.js';
import {
  byPreference,
  findEncoding,
  isJsonLines,
  listMedia,
  listSwaggerTypes,
  type Media,
} from './media-type.js';
import { readOrderedParts, withUploads } from './multipart.js';
import { annotate, findSuggestedType, readParameter, readSerialisation } from './parameter.js';
import type { FoundOperation } from './paths.js';

export interface RequestBody {
  body?: Body;
  inputs: WireInput[];
}

const MULTIPART = 'multipart/form-data';

const createBody = (contentType: string, encoding: Body['encoding'], required: boolean): Body => ({
  contentType,
  encoding,
  ...(required && { required }),
});

function readFormData(fields: DocumentNode[], operation: FoundOperation): RequestBody {
  const plain = fields.map((field) => readParameter(field, 'body', operation));
  const inputs = plain.map((input): WireInput => {
    const { name, required } = input;
    const schema = withFiles(input.schema, operation.schemas.input.find, 0);
    return schema === input.schema ? input : { in: 'body', name, required, schema };
  });
  const offered = listSwaggerTypes(operation.node, 'consumes');
  const consumes = offered.map(readEssence);
  const isMultipart =
    inputs.some((input, index) => input !== plain[index]) ||
    (consumes.includes(MULTIPART) && !consumes.includes(FORM_TYPE));
  const type = isMultipart ? MULTIPART : FORM_TYPE;
  const required = inputs.some((input) => input.required);
  const spelled = offered[consumes.indexOf(type)] ?? type;
  return { inputs, body: createBody(spelled, isMultipart ? 'multipart' : 'form', required) };
}

/**
 * The body as one object with named fields, or nothing where it is a union, a map or no object at
 * all.
 */
function findObject(schema: JsonSchema, find: Definitions): JsonSchema | undefined {
  const flat = flatten(schema, find);
  const { anyOf, oneOf, ...own } = flat;
  const [only, ...others] = listAlternatives(flat).filter(
    (branch) => flatten(branch, find).type !== 'null',
  );
  if (only && others.length === 0) return findObject({ allOf: [only, own] }, find);
  const fields = flat.properties ?? {};
  const isObject = [flat.type ?? 'object']
    .flat()
    .every((type) => type === 'object' || type === 'null');
  // Branches that only say which of the fields go together do not make a union.
  const addsFields = branchesAddProperties(flat, find);
  const isClosed = flat.additionalProperties === false && !flat.patternProperties && !only;
  return isObject && !addsFields && (Object.keys(fields).length > 0 || isClosed) ? flat : undefined;
}

/** A field of a form or of a multipart body, with what its Encoding Object says. */
function encodeField(
  input: WireInput,
  { holder }: Media,
  isPart: boolean,
  find: Definitions,
): WireInput {
  const node = holder.get('encoding').get(input.name);
  const isSince31 = /^3\.[1-9]/.test(node.top.text('openapi') ?? '');
  const serialisation = readSerialisation(node, 'body');
  // 3.0 ignores styles in multipart, and generators write `form` on every part. Only `deepObject`
  // is there on purpose.
  const isStyled = !isPart || isSince31 || serialisation.style === 'deepObject';
  const stated = node.text('contentType');
  const flat = flatten(input.schema, find);
  const value = flatten(flat.items ?? flat, find);
  const contentType =
    `${stated ?? ((isPart && isBinary(value) && value.contentMediaType) || '')}`.trim();
  const field = { name: input.name, untypedIsBytes: isSince31 && !stated };
  return {
    ...input,
    ...(isPart && { schema: orFile(withFiles(input.schema, find, 0, stated), find, field) }),
    ...(isStyled && serialisation),
    // A list, or a range such as image/*, says what is allowed and not what is sent.
    ...(/^[^,*]+$/.test(contentType) && { contentType }),
  };
}

function listFields(object: JsonSchema): WireInput[] {
  const { properties = {}, required = [] } = object;
  const schemas = new Map(Object.entries(properties));
  if (object.additionalProperties !== false)
    for (const name of required) schemas.set(name, schemas.get(name) ?? {});
  return [...schemas]
    .filter(([name]) => name !== '')
    .map(([name, schema]) => ({ in: 'body', name, required: required.includes(name), schema }));
}

/**
 * One more input for the keys that an object invites and does not name. It cannot stand in for a
 * named one, which has its own checks.
 */
function readExtraFields(
  { additionalProperties, patternProperties }: JsonSchema,
  named: WireInput[],
): WireInput[] {
  if (named.length === 0 || !(additionalProperties || patternProperties)) return [];
  const schema: JsonSchema = {
    type: 'object',
    description:
      'Further keys for the top level of the body, spelled as the API spells them. Not for keys that have their own argument.',
    propertyNames: { not: { enum: named.map(({ name }) => name) } },
    ...(patternProperties ? { patternProperties } : {}),
    additionalProperties: additionalProperties ?? true,
  };
  return [{ in: 'body', name: '', required: false, schema }];
}

const findOffered = (offered: Media[], wanted: string): Media | undefined =>
  offered.find(({ type }) => readEssence(type) === readEssence(wanted));

function chooseMedia(offered: Media[], { read, find }: Schemas<DocumentNode>): Media | undefined {
  const [best] = byPreference(offered);
  const multipart = findOffered(offered, MULTIPART);
  if (!best || !multipart || best === multipart) return best;
  const { properties = {}, required = [] } = flatten(read(best.schema), find);
  const files = Object.entries(properties).filter(
    ([, field]) => withFiles(field, find, 0) !== field,
  );
  // Only multipart can carry a file, but many servers cannot read a nested object from it.
  const losesFields =
    findEncoding(best.type) === 'json' &&
    Object.values(properties).some((field) => listTypes(field, find).has('object'));
  return files.some(([name]) => required.includes(name) || !losesFields) ? multipart : best;
}

function chooseEncoding(type: string, schema: JsonSchema, find: Definitions): Body['encoding'] {
  const named = findEncoding(type);
  const types = listTypes(schema, find);
  const isText = types.size === 1 && types.has('string');
  if (named === 'bytes' || isBinary(flatten(schema, find))) return 'bytes';
  if ((named === 'form' || named === 'multipart') && isText) return 'text';
  if (named) return named;
  if (/^(?:\*|application)\/\*$/.test(readEssence(type))) return types.size > 0 ? 'json' : 'bytes';
  return isText ? 'text' : types.has('object') || types.has('array') ? 'json' : 'bytes';
}

const hasFields = (schema: JsonSchema, find: Definitions): boolean =>
  Object.keys(flatten(schema, find).properties ?? {}).length > 0;

/** The caller writes XML, CSV and the like, so a structure's schema becomes a hint. */
function toTextSchema(schema: JsonSchema, type: string, find: Definitions): JsonSchema {
  const types = listTypes(schema, find);
  if (types.size > 0 && !types.has('object') && !types.has('array')) return schema;
  const { description, properties = {} } = flatten(schema, find);
  const fields = Object.keys(properties).join(', ');
  return {
    type: 'string',
    description: [description, `Give it as ${type} text.`, fields && `Fields: ${fields}.`]
      .filter(Boolean)
      .join(' '),
  };
}

/** RFC 6902 lets `value` be any JSON. .NET documents say `object`, which a client may enforce. */
function withAnyPatchValue(patch: JsonSchema, find: Definitions): JsonSchema {
  const list = flatten(patch, find);
  const step = flatten(list.items ?? {}, find);
  const given = flatten(step.properties?.value ?? {}, find);
  if (!isBareObject(given)) return patch;
  const { type, ...value } = given;
  return { ...list, items: { ...step, properties: { ...step.properties, value } } };
}

function readContent(holder: DocumentNode, media: Media, operation: FoundOperation): RequestBody {
  const { input, output } = operation.schemas;
  const { read, find } = input;
  const declared = read(media.schema);
  const presence = judgePresence(holder, declared, operation);
  const required = presence === 'required';
  const type =
    (media.type.includes('*') && findSuggestedType(operation, 'content-type')) || media.type;
  const encoding = chooseEncoding(type, declared, find);
  const body = createBody(type, encoding, required);
  const whole = (schema: JsonSchema): RequestBody => ({
    body,
    inputs: [{ in: 'body', name: '', required, schema }],
  });

  const described = annotate(annotate(declared, media.holder), holder);
  const { description } = flatten(described, find);
  if (encoding === 'bytes') return whole({ ...FILE_SCHEMA, ...(description && { description }) });
  if (encoding === 'text' && isJsonLines(type)) {
    const item = media.holder.at('itemSchema');
    const items = item.exists
      ? read(item)
      : (flatten(declared, find).items ?? (hasFields(declared, find) ? declared : {}));
    return whole({
      description: `${description ?? ''} Each item is sent as one line.`.trim(),
      anyOf: [{ type: 'array', items }, { type: 'string' }],
    });
  }
  if (encoding === 'text') return whole(toTextSchema(described, type, find));
  const isList = listTypes(declared, find).has('array') || media.holder.has('itemSchema');
  if (encoding === 'multipart' && isList && readEssence(type) !== MULTIPART) {
    const { partTypes, ...parts } = readOrderedParts(media, described, input);
    return {
      body: { ...body, ...(partTypes && { partTypes }) },
      inputs: [{ in: 'body', name: '', required, ...parts }],
    };
  }
  if (/json-patch/.test(type) && isList) return whole(withAnyPatchValue(described, find));
  const object = findObject(declared, find);
  if (object) {
    const inputs = listFields(object).map((field) =>
      encoding === 'json' ? field : encodeField(field, media, encoding === 'multipart', find),
    );
    inputs.push(...readExtraFields(object, inputs));
    if (inputs.length === 0 && !required) return { inputs };
    const isSent = required || (presence === 'expected' && encoding === 'json');
    return { body: createBody(type, encoding, isSent), inputs };
  }
  // An object whose properties are all read-only is no free-form map.
  const isEmptied = !hasFields(declared, find) && hasFields(output.read(media.schema), output.find);
  return isEmptied
    ? { body, inputs: [] }
    : whole(encoding === 'multipart' ? withFiles(described, find, 1) : described);
}

/** One media type for each kind of patch that is offered, with the chosen one first. */
function listPatchTypes(offered: Media[], chosen: Media, input: Schemas<DocumentNode>): string[] {
  const byKind = new Map<string, string>();
  for (const { type, schema } of [chosen, ...byPreference(offered)]) {
    const flat = flatten(input.read(schema), input.find);
    const named = /(?:json|strategic-merge|merge|apply)-patch/.exec(type)?.[0];
    // .NET lists JSON Patch and plain JSON for any body, so there the schema says which it is.
    const isSteps = flat.type === 'array' || (named === 'json-patch' && !flat.properties);
    const kind = isSteps ? 'json-patch' : named === 'json-patch' ? undefined : (named ?? 'plain');
    const isWritable = findEncoding(type) === 'json' || type.endsWith('apply-patch+yaml');
    if (kind && isWritable && !byKind.has(kind)) byKind.set(kind, type);
  }
  return [...byKind.values()];
}

export function readRequestBody(operation: FoundOperation, wantedType?: string): RequestBody {
  const parameter = operation.parameters('body')[0]?.node;
  const holder = parameter ?? operation.node.get('requestBody');
  const fields = operation.parameters('formdata').map(({ node }) => node);
  if (!holder.exists) return fields.length > 0 ? readFormData(fields, operation) : { inputs: [] };
  for (const field of fields)
    field.note('A form field stands beside a body, so it is left out.', field.text('name'));

  // Swagger puts the schema straight in the body, and so do some documents that should not.
  const schema = parameter && !parameter.has('schema') ? parameter : holder.at('schema');
  const consumes = listSwaggerTypes(operation.node, 'consumes');
  if (consumes.length === 0)
    consumes.push(findSuggestedType(operation, 'content-type') ?? 'application/json');
  const offered =
    schema.exists || holder.dangles
      ? consumes.map((type) => ({ type, schema, holder }))
      : listMedia(holder);
  const { input } = operation.schemas;
  const wanted = wantedType ? findOffered(offered, wantedType) : undefined;
  const media = wanted ?? chooseMedia(offered, input);
  if (!media) return { inputs: [] };
  const content = readContent(holder, media, operation);
  const read = wanted ? content : withUploads(content, findOffered(offered, MULTIPART), input);
  const patchTypes = operation.method === 'PATCH' ? listPatchTypes(offered, media, input) : [];
  if (read.body && patchTypes.length > 1) read.body.patchTypes = patchTypes;
  return read;
}
