// The Parameter Object of every version, as a value on the wire.
import type { JsonSchema, Location, Serialisation } from '../../runtime/core/declarations.js';
import { HEADER_NAME } from '../../runtime/core/http-syntax.js';
import { listTypes } from '../../runtime/core/schema/walk.js';
import { perObject } from '../memo.js';
import type { WireInput } from './document.js';
import type { DocumentNode } from './document-node.js';
import { byPreference, listMedia } from './media-type.js';
import { type PathTemplate, patternToGlob, readTemplate } from './path-template.js';
import type { FoundOperation, FoundParameter } from './paths.js';
import { readExamples } from './schema-values.js';

type Style = NonNullable<Serialisation['style']>;

const QUERY_STYLES: Style[] = [
  'form',
  'spaceDelimited',
  'pipeDelimited',
  'tabDelimited',
  'deepObject',
];
export const STYLES: Record<Location, Style[]> = {
  path: ['simple', 'label', 'matrix'],
  query: QUERY_STYLES,
  querystring: [],
  header: ['simple'],
  cookie: ['form', 'cookie'],
  body: QUERY_STYLES,
};
/** Swagger's `collectionFormat`. */
const DELIMITED = new Map<unknown, { style: Style; delimiter: string }>([
  ['ssv', { style: 'spaceDelimited', delimiter: ' ' }],
  ['tsv', { style: 'tabDelimited', delimiter: '\t' }],
  ['pipes', { style: 'pipeDelimited', delimiter: '|' }],
]);
/** Google's documents give a resource name's form in words only: "Format: projects/{project}". */
const RESOURCE_NAME = /^(?:(?:\w+\.)*name|parent|resource)(?:_\d+)?$/;
const RESOURCE_FORM = /(?<![\w/.-])[a-z][A-Za-z]+s\/(?:\*|\{\w+\}|\[\w+\]|<\w+>)/;
/** The client works these out from the body, the replies and the connection. */
const CLIENT_HEADERS =
  /^(?:accept|accept-encoding|content-type|content-length|transfer-encoding|connection|host)$/i;

/** A Parameter or Encoding Object's style. */
export function readSerialisation(node: DocumentNode, location: Location): Serialisation {
  const written = node.text('style');
  const style = STYLES[location].find((known) => known === written);
  if (written && !style)
    node.note("A style does not suit its parameter's location, so the default is used.", written);
  const [explode, allowReserved] = [node.flag('explode'), node.flag('allowReserved')];
  return {
    ...(style && { style }),
    ...(explode !== undefined && { explode }),
    ...(allowReserved && { allowReserved }),
  };
}

/** Swagger joins a list with commas unless it says otherwise, where OpenAPI 3 repeats the name. */
function readCollection(parameter: DocumentNode, location: Location): Serialisation {
  const format = parameter.text('collectionFormat');
  const isUsual = format === 'multi' || location === 'path' || location === 'header';
  const style = DELIMITED.get(format)?.style ?? (isUsual ? undefined : 'form');
  // Each list within the list has a delimiter of its own.
  const itemDelimiters: string[] = [];
  for (let items = parameter.at('items'); items.text('type') === 'array'; items = items.at('items'))
    itemDelimiters.push(DELIMITED.get(items.text('collectionFormat'))?.delimiter ?? ',');
  return {
    ...(style && { style, explode: false }),
    ...(itemDelimiters.length > 0 && { itemDelimiters }),
  };
}

/**
 * `schema` with the description and examples that stand beside it in a parameter, a body or a media
 * type.
 */
export function annotate(schema: JsonSchema, holder: DocumentNode): JsonSchema {
  const description = holder.text('description');
  const examples = readExamples(holder, schema);
  return {
    ...schema,
    ...(description && { description }),
    ...(examples && { examples }),
    ...(holder.flag('deprecated') && { deprecated: true }),
  };
}

export function readParameter(
  parameter: DocumentNode,
  location: Location,
  { schemas }: FoundOperation,
): WireInput {
  const [media] = byPreference(listMedia(parameter));
  const declared = media?.schema ?? parameter.at('schema');
  // Swagger writes the schema's keywords in the parameter itself.
  const schema = schemas.input.read(declared.exists || media ? declared : parameter);
  const isCollection =
    parameter.has('collectionFormat') ||
    (parameter.top.has('swagger') && listTypes(schema, schemas.input.find).has('array'));
  const collection = isCollection && readCollection(parameter, location);
  return {
    in: location,
    name: parameter.exactText('name') ?? '',
    required:
      location === 'path' || (parameter.flag('required') ?? declared.flag('required') ?? false),
    schema: annotate(media ? annotate(schema, media.holder) : schema, parameter),
    ...(/\D/.test(parameter.key) && { sharedAs: parameter.key }),
    ...(media
      ? { contentType: media.type }
      : { ...collection, ...readSerialisation(parameter, location) }),
  };
}

/** The form of a path parameter's values if they span segments, or `false` if it denies that. */
function readGlob(
  { name, node: parameter }: FoundParameter,
  path: string,
): string | false | undefined {
  const schema = parameter.has('schema') ? parameter.get('schema') : parameter;
  const stated = ['x-multi-segment', 'x-ms-skip-url-encoding']
    .flatMap((key) => [parameter.flag(key), schema.flag(key)])
    .find((flag) => flag !== undefined);
  if (stated === false) return false;
  const isResourceName =
    RESOURCE_NAME.test(name) &&
    /^\/v\d\w*\/$/.test(path.slice(0, path.indexOf(`{${name}}`))) &&
    RESOURCE_FORM.test(parameter.text('description') ?? '');
  const isSpanning = stated || isResourceName;
  return patternToGlob(schema.text('pattern') ?? '') ?? (isSpanning ? '**' : undefined);
}

/** The operation's path with plain placeholders, and what its parameters add to it. */
export function readPathTemplate({ path, parameters }: FoundOperation): PathTemplate {
  const declared = /[{<*:]/.test(path) ? parameters('path') : [];
  const template = readTemplate(path, (text) => declared.some(({ name }) => name === text));
  for (const parameter of declared) {
    const { name } = parameter;
    const glob = readGlob(parameter, path);
    if (glob === false) template.segments.delete(name);
    else if (glob && (template.segments.get(name) ?? '**') === '**')
      template.segments.set(name, glob);
  }
  return template;
}

/** Gives one path input for each placeholder, in the path's order, and then the other inputs. */
function fillPath(path: string, node: DocumentNode, inputs: WireInput[]): WireInput[] {
  const bare = (name: string): string => name.replace(/[^\p{L}\p{N}]/gu, '').toLowerCase();
  const [address = '', query = ''] = (path.split('#', 1)[0] ?? '')
    .replace(/\{[?&][^{}]*\}/g, '')
    .split('?');
  const listNames = (template: string): string[] => template.match(/(?<=\{)[^{}]+(?=\})/g) ?? [];
  const findInput = (location: Location, name: string): WireInput | undefined =>
    inputs.find((input) => input.in === location && input.name === name);
  const placeholders = new Set([
    ...listNames(address),
    ...listNames(query).filter((name) => !findInput('query', name)),
  ]);
  const strays = inputs.filter((input) => input.in === 'path' && !placeholders.has(input.name));
  const rest = new Set(inputs);
  const filled = [...placeholders].map((name): WireInput => {
    const misspelt = strays.find((stray) => bare(stray.name) === bare(name));
    const input = findInput('path', name) ?? misspelt ?? findInput('query', name);
    if (input) rest.delete(input);
    else node.note('A path parameter is not declared, so it is taken as text.', name);
    const declared = input?.in === 'path' ? input : { schema: input?.schema ?? { type: 'string' } };
    return { ...declared, in: 'path', name, required: true };
  });
  for (const stray of strays)
    if (rest.delete(stray))
      node.note('A path parameter is not in its path, so it is left out.', stray.name);
  return [...filled, ...rest];
}

/** A parameter that operations share by `$ref` is read once. */
const cacheInput = perObject<WireInput>();

/** `path` is the operation's, with plain placeholders. */
export function readParameters(operation: FoundOperation, path: string): WireInput[] {
  const inputs = operation.parameters().flatMap(({ in: location, name, node }) => {
    const isHeader = location === 'header';
    if (location === 'body' || location === 'formdata' || (isHeader && CLIENT_HEADERS.test(name)))
      return [];
    if (Object.hasOwn(STYLES, location) && (!isHeader || HEADER_NAME.test(name)))
      return cacheInput(node, () => readParameter(node, location as Location, operation));
    node.note(
      'A parameter has a location or name that HTTP cannot carry, so it is left out.',
      name,
    );
    return [];
  });
  return fillPath(path, operation.node, inputs);
}

/**
 * The media type that an Accept or Content-Type parameter suggests. It counts only where nothing
 * else names one, or a more exact one.
 */
export function findSuggestedType(operation: FoundOperation, header: string): string | undefined {
  const parameter = operation
    .parameters('header')
    .find(({ name }) => name.toLowerCase() === header);
  if (!parameter) return undefined;
  const holders = [parameter.node, parameter.node.get('schema')];
  const types = ['default', 'const', 'enum', 'example'].flatMap((key) =>
    holders.flatMap((holder) => holder.words(key)),
  );
  return types.find((type) => /^[\w.+-]+\/[\w.+-]+(?:;[ -~]*)?$/.test(type));
}
