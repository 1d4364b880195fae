// A hand-written endpoint's `input` and `body`, as the values that its request can carry.
import type { Body, JsonSchema } from '../../runtime/core/declarations.js';
import { HEADER_NAME } from '../../runtime/core/http-syntax.js';
import { flatten } from '../../runtime/core/schema/flatten.js';
import { holdsFile, listAlternatives } from '../../runtime/core/schema/walk.js';
import { didYouMean } from '../../runtime/core/suggestion.js';
import {
  type CapabilityManifest,
  type Locate,
  type Report,
  type WireEntry,
  within,
} from '../manifest/format.js';
import type { SchemaReader } from '../manifest/schemas.js';
import { inputKey, nameArguments } from '../naming/argument-names.js';
import type { WireInput } from '../openapi/document.js';
import { findEncoding } from '../openapi/media-type.js';
import { STYLES } from '../openapi/parameter.js';

const BODY_METHODS = ['POST', 'PUT', 'PATCH', 'QUERY'];
const RESERVED_HEADERS =
  /^(?:authorization|host|content-(?:type|length)|transfer-encoding|connection)$/i;
const WIRE_KEYS = ['in', 'wire', 'style', 'explode', 'allowReserved', 'contentType'];

/** A hand-written capability, with its rules applied. */
export interface EntryContext {
  entry: CapabilityManifest;
  schemas: SchemaReader;
  /** Finds a key of the capability's entry. */
  locate: Locate;
  report: Report;
}

export interface WrittenInput extends WireInput {
  /** Its key under `input`. A placeholder or a property of `body` has none. */
  key?: string;
}

export const isCamelCase = (name: string): boolean => /^[a-z][A-Za-z0-9]*$/.test(name);
export const toCamelCase = (name: string): string =>
  Object.values(nameArguments([{ in: 'query', name }]))[0] ?? name;

/** Splits an argument's entry into how it is sent and what it holds. */
export function readArgument(
  key: string,
  { entry, schemas, locate }: EntryContext,
): { wire: WireEntry; schema: JsonSchema; required: boolean } {
  const written = entry.input?.[key] ?? {};
  const entries = Object.entries(typeof written === 'string' ? { type: written } : written);
  const rules = Object.fromEntries(entries.filter(([name]) => !WIRE_KEYS.includes(name)));
  return {
    wire: Object.fromEntries(entries.filter(([name]) => WIRE_KEYS.includes(name))),
    schema: schemas.input.read({ entry: rules, locate: within(locate, 'input', key) }),
    required: schemas.isRequired(written),
  };
}

function findFault(
  input: WireInput,
  placeholders: string[],
  context: EntryContext,
): string | undefined {
  const styles = STYLES[input.in];
  if (input.in === 'body' && context.entry.body !== undefined)
    return '"body" already describes the whole body. Move this property into it.';
  if (input.in === 'path' && !placeholders.includes(input.name))
    return `The path has no {${input.name}}.${didYouMean(input.name, placeholders) || ' Add it to the endpoint, or remove "in: path".'}`;
  if (input.in === 'header' && !HEADER_NAME.test(input.name))
    return `"${input.name}" cannot name a header. Give its name with "wire".`;
  if (input.in === 'header' && RESERVED_HEADERS.test(input.name))
    return `A caller may not set the ${input.name} header. A credential goes under "auth" in app.yaml, and a body's type in "contentType".`;
  if (input.style && !styles.includes(input.style))
    return `The style "${input.style}" does not apply in the ${input.in}. Use one of: ${styles.join(', ')}.`;
  if (input.in !== 'body' && holdsFile(input.schema, context.schemas.input.find))
    return `A file cannot go in the ${input.in}. Send it in the body.`;
  return undefined;
}

/** An object's properties are arguments of their own, as in an imported operation. */
function listBodyInputs({ entry, schemas, locate }: EntryContext): WrittenInput[] {
  if (entry.body === undefined) return [];
  const schema = schemas.input.read({ entry: entry.body, locate: within(locate, 'body') });
  const flat = flatten(schema, schemas.input.find);
  const isMap = flat.additionalProperties || flat.patternProperties;
  if (!flat.properties || flat['x-file'] || isMap || listAlternatives(flat).length > 0)
    return [{ in: 'body', name: '', required: schemas.isRequired(entry.body, true), schema }];
  return Object.entries(flat.properties).map(([name, property]) => ({
    in: 'body',
    name,
    required: Boolean(flat.required?.includes(name)) && !('default' in property),
    schema: property,
  }));
}

/** `placeholders` are those of the path that no credential fills. */
export function listWireInputs(
  method: string,
  placeholders: string[],
  context: EntryContext,
): WrittenInput[] {
  const { entry, report } = context;
  const usual = BODY_METHODS.includes(method) && entry.body === undefined ? 'body' : 'query';
  const inputs = new Map<string, WrittenInput>();
  // Set first, so that the path's arguments keep its order.
  for (const name of placeholders) {
    const input: WireInput = { in: 'path', name, required: true, schema: { type: 'string' } };
    inputs.set(inputKey(input), input);
  }

  for (const key of Object.keys(entry.input ?? {})) {
    const { wire: sending, schema, required } = readArgument(key, context);
    const { in: stated, wire, ...serialisation } = sending;
    const fits = (name: string): boolean =>
      wire === undefined ? name === key || toCamelCase(name) === key : name === wire;
    const placeholder = (stated ?? 'path') === 'path' ? placeholders.find(fits) : undefined;
    const input: WrittenInput = {
      key,
      in: stated ?? (placeholder ? 'path' : usual),
      name: placeholder ?? wire ?? key,
      required: required || (placeholder !== undefined && !('default' in schema)),
      schema,
      ...serialisation,
    };
    const twin = inputs.get(inputKey(input))?.key;
    const fault = twin
      ? `"${twin}" is already sent as "${input.name}" in the ${input.in}. Give one of them another "wire" name.`
      : findFault(input, placeholders, context);
    if (fault) report(['input', key], fault);
    if (!twin) inputs.set(inputKey(input), input);
  }
  return [...inputs.values(), ...listBodyInputs(context)];
}

export function declareBody(inputs: WireInput[], context: EntryContext): Body | undefined {
  const { contentType } = context.entry;
  const { find } = context.schemas.input;
  const report = (message: string): void => context.report(['contentType'], message);
  const fields = inputs.filter((input) => input.in === 'body');
  if (fields.length === 0) {
    if (contentType) report('No argument goes in the body. Add one, or remove "contentType".');
    return undefined;
  }
  const whole = fields.find(({ name }) => name === '');
  const required = whole?.required ?? true;
  if (whole && flatten(whole.schema, find)['x-file'])
    return { contentType: contentType ?? 'application/octet-stream', encoding: 'bytes', required };
  const hasFile = fields.some(({ schema }) => holdsFile(schema, find));
  const type = contentType ?? (hasFile ? 'multipart/form-data' : 'application/json');
  const encoding = findEncoding(type) ?? 'text';
  if (hasFile && encoding !== 'multipart')
    report(`${type} cannot carry a file among others. Use multipart/form-data, or "body: file".`);
  else if (!whole && (encoding === 'text' || encoding === 'bytes'))
    report(`${type} has no fields. Describe the whole body with "body: string" or "body: file".`);
  return { contentType: type, encoding, required };
}
