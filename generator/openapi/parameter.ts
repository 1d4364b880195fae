// The Parameter Object of every version, as a value on the wire.
import type { JsonSchema, Location, Serialisation } from '../../runtime/core/declarations.js';
import { HEADER_NAME } from '../../runtime/core/http-syntax.js';
import { typesOf } from '../../runtime/core/schema/walk.js';
import type { DocumentSchemas } from './definitions.js';
import type { WireInput } from './document.js';
import type { DocumentNode } from './document-node.js';
import { byPreference, mediaOf } from './media-type.js';
import type { FoundOperation } from './paths.js';
import { examplesOf } from './schema-values.js';

type Style = NonNullable<Serialisation['style']>;

const QUERY_STYLES: Style[] = [
  'form',
  'spaceDelimited',
  'pipeDelimited',
  'tabDelimited',
  'deepObject',
];
const STYLES: Record<Location, Style[]> = {
  path: ['simple', 'label', 'matrix'],
  query: QUERY_STYLES,
  querystring: [],
  header: ['simple'],
  cookie: ['form', 'cookie'],
  body: QUERY_STYLES,
};
const DELIMITED = new Map<unknown, Style>([
  ['ssv', 'spaceDelimited'],
  ['tsv', 'tabDelimited'],
  ['pipes', 'pipeDelimited'],
]);
/** The client works these out from the body, the replies and the connection. */
const CLIENT_HEADERS =
  /^(?:accept|accept-encoding|content-type|content-length|transfer-encoding|connection|host)$/i;

/** A Parameter or Encoding Object's style. */
export function serialisationOf(node: DocumentNode, location: Location): Serialisation {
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
function collectionOf(parameter: DocumentNode, location: Location): Serialisation {
  const format = parameter.text('collectionFormat');
  const style = DELIMITED.get(format);
  if (style) return { style, explode: false };
  return format === 'multi' || location === 'path' || location === 'header'
    ? {}
    : { style: 'form', explode: false };
}

/** `schema` with the description and examples that stand beside it in a parameter, a body or a media type. */
export function annotated(schema: JsonSchema, holder: DocumentNode): JsonSchema {
  const description = holder.text('description');
  const examples = examplesOf(holder, schema);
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
  { top }: FoundOperation,
  definitions: DocumentSchemas,
): WireInput {
  const [media] = byPreference(mediaOf(parameter));
  const declared = media?.schema ?? parameter.at('schema');
  // Swagger writes the schema's keywords in the parameter itself.
  const schema = definitions.input.read(declared.exists || media ? declared : parameter);
  const isSwaggerList =
    top.at('swagger').exists && typesOf(schema, definitions.input.find).has('array');
  const collection =
    isSwaggerList || parameter.at('collectionFormat').exists
      ? collectionOf(parameter, location)
      : {};
  return {
    in: location,
    name: parameter.text('name') ?? '',
    required:
      location === 'path' || (parameter.flag('required') ?? declared.flag('required') ?? false),
    schema: annotated(media ? annotated(schema, media.holder) : schema, parameter),
    ...(media
      ? { contentType: media.type }
      : { ...collection, ...serialisationOf(parameter, location) }),
  };
}

/** Gives one path input for each placeholder, in the path's order, and then the other inputs. */
function fillPath({ path, node }: FoundOperation, inputs: WireInput[]): WireInput[] {
  const bare = (name: string): string => name.replace(/[^\p{L}\p{N}]/gu, '').toLowerCase();
  const [address = '', query = ''] = (path.split('#', 1)[0] ?? '')
    .replace(/\{[?&][^{}]*\}/g, '')
    .split('?');
  const namesIn = (template: string): string[] =>
    [...template.matchAll(/\{([^{}]+)\}/g)].map(([, name]) => `${name}`);
  const isQueryParameter = (name: string): boolean =>
    inputs.some((input) => input.in === 'query' && input.name === name);
  const placeholders = new Set([
    ...namesIn(address),
    ...namesIn(query).filter((name) => !isQueryParameter(name)),
  ]);
  const rest = new Set(inputs);
  const filled = [...placeholders].map((name): WireInput => {
    const input =
      inputs.find((other) => other.in === 'path' && other.name === name) ??
      inputs.find(
        (other) =>
          other.in === 'path' && !placeholders.has(other.name) && bare(other.name) === bare(name),
      ) ??
      inputs.find((other) => other.in === 'query' && other.name === name);
    if (input) rest.delete(input);
    else node.note('A path parameter is not declared, so it is taken as text.', name);
    const declared = input?.in === 'path' ? input : { schema: input?.schema ?? { type: 'string' } };
    return { ...declared, in: 'path', name, required: true };
  });
  const others = [...rest].filter((input) => input.in !== 'path');
  for (const input of rest)
    if (input.in === 'path')
      node.note('A path parameter is not in its path, so it is left out.', input.name);
  return [...filled, ...others];
}

export function readParameters(
  operation: FoundOperation,
  definitions: DocumentSchemas,
): WireInput[] {
  const inputs = operation.parameters().flatMap((parameter) => {
    const location = parameter.text('in')?.toLowerCase() ?? '';
    const name = parameter.text('name') ?? '';
    if (
      location === 'body' ||
      location === 'formdata' ||
      (location === 'header' && CLIENT_HEADERS.test(name))
    )
      return [];
    if (Object.hasOwn(STYLES, location) && (location !== 'header' || HEADER_NAME.test(name))) {
      return readParameter(parameter, location as Location, operation, definitions);
    }
    parameter.note(
      'A parameter has a location or a name that HTTP cannot carry, so it is left out.',
      name,
    );
    return [];
  });
  return fillPath(operation, inputs);
}

/** The media type that an Accept or Content-Type parameter suggests. It counts only where nothing else names one. */
export function suggestedType(operation: FoundOperation, header: string): string | undefined {
  const parameter = operation
    .parameters()
    .find((node) => node.text('in') === 'header' && node.text('name')?.toLowerCase() === header);
  const holders = parameter ? [parameter, parameter.get('schema')] : [];
  const types = ['default', 'const', 'enum', 'example'].flatMap((key) =>
    holders.flatMap((holder) => holder.words(key)),
  );
  return types.find((type) => /^[\w.+-]+\/[\w.+-]+(?:;[ -~]*)?$/.test(type));
}
