// Makes an imported PATCH's arguments say what a patch means, which its document's schema does not.
import type { JsonSchema } from '../../runtime/core/declarations.js';
import { type Definitions, mapChildren } from '../../runtime/core/schema/walk.js';
import type { Signature } from '../model/model.js';
import { addArgument, withoutRequired } from './arguments.js';

/** Ends the name of a shared definition's partial form, and of the one that also takes null. */
const SUFFIXES = { part: '.Part', merge: '.MergePatch' };
type Form = keyof typeof SUFFIXES;

const MEANINGS: [RegExp, string][] = [
  [/json-patch/, 'a list of {op, path, value} steps'],
  [/strategic-merge/, "merges objects, and lists by their items' names"],
  [/merge-patch/, 'merges objects, replaces each list whole, and null removes'],
  [/apply-patch/, 'server-side apply of an object or YAML text'],
];

function withNull(schema: JsonSchema): JsonSchema {
  const { type, enum: choices, $ref, allOf, anyOf, oneOf } = schema;
  if ($ref || allOf || anyOf || oneOf || 'const' in schema) {
    const { description, ...rest } = schema;
    return { ...(description && { description }), anyOf: [rest, { type: 'null' }] };
  }
  return {
    ...schema,
    ...(type && { type: [...new Set([type, 'null'].flat())] }),
    ...(choices && { enum: [...new Set([...choices, null])] }),
  };
}

/** A list's items stay whole, since no patch of fields reaches into a list. */
function toPartial(schema: JsonSchema, form: Form): JsonSchema {
  const { required, dependentRequired, ...rest } = schema;
  const partial = mapChildren(rest, (child, keyword) => {
    if (keyword.endsWith('Of')) return toPartial(child, form);
    const isField = keyword === 'properties' || keyword === 'additionalProperties';
    return isField && form === 'merge' ? withNull(toPartial(child, form)) : child;
  });
  return schema.$ref ? { ...partial, $ref: schema.$ref + SUFFIXES[form] } : partial;
}

/** Also finds the partial forms of the definitions. */
export function withPartialForms(definitions: Definitions): Definitions {
  const made = new Map<string, JsonSchema>();
  return (name) => {
    const found = made.get(name) ?? definitions(name);
    const form = (['part', 'merge'] as const).find((each) => name.endsWith(SUFFIXES[each]));
    const whole = !found && form && definitions(name.slice(0, -SUFFIXES[form].length));
    if (!whole) return found;
    made.set(name, toPartial(whole, form));
    return made.get(name);
  };
}

function withChoice(
  signature: Signature,
  types: string[],
  wholeBody: string | undefined,
): Signature {
  const chosen = signature.endpoint?.body?.contentType;
  const meanings = types.map(
    (type) =>
      `${type}${type === chosen ? ' (the default)' : ''}: ${MEANINGS.find(([pattern]) => pattern.test(type))?.[1] ?? 'sets the given fields'}`,
  );
  const choice = addArgument(signature.input, 'contentType', {
    type: 'string',
    enum: types,
    description: `The kind of patch. ${meanings.join('. ')}.`,
  });
  const forms: JsonSchema[] = [
    ...(wholeBody ? [choice.input.properties?.[wholeBody] ?? {}] : []),
    ...(types.some((type) => /json-patch/.test(type))
      ? [{ type: 'array', items: { type: 'object' } }]
      : []),
    ...(types.some((type) => /apply-patch/.test(type)) ? [{ type: ['object', 'string'] }] : []),
  ];
  const schema = { description: `The patch, in the form that ${choice.name} says.`, anyOf: forms };
  const body = wholeBody
    ? {
        name: wholeBody,
        input: { ...choice.input, properties: { ...choice.input.properties, [wholeBody]: schema } },
      }
    : addArgument(choice.input, 'body', schema);
  const input = forms.length > 0 ? body.input : choice.input;
  return { ...signature, input, patch: { argument: choice.name, body: body.name, types } };
}

/** A PATCH takes any subset of its fields, even where it reuses the schema that creates the record. */
export function withPatchMeaning(signature: Signature): Signature {
  const { endpoint, input } = signature;
  if (endpoint?.method !== 'PATCH' || !endpoint.body) return signature;
  const { patchTypes, ...body } = endpoint.body;
  const parts = endpoint.parameters.flatMap(({ in: place, name, argument }) =>
    place === 'body' && argument ? { name, argument } : [],
  );
  const named = parts.filter(({ name }) => name !== '').map(({ argument }) => argument);
  const isMerge = /merge-patch/.test(body.contentType);
  const properties = { ...input.properties };
  for (const { name, argument } of parts) {
    const schema = properties[argument] ?? {};
    // A lone field is often an envelope, such as {kiln: {…}}.
    if (isMerge)
      properties[argument] = name
        ? withNull(toPartial(schema, 'merge'))
        : toPartial(schema, 'merge');
    else if (parts.length === 1) properties[argument] = toPartial(schema, 'part');
  }
  const { dependentRequired, ...rest } = input;
  const partial = {
    ...signature,
    endpoint: { ...endpoint, body },
    input: withoutRequired({ ...rest, properties }, named.length > 1 ? named : []),
  };
  return patchTypes
    ? withChoice(partial, patchTypes, named.length === 0 ? parts[0]?.argument : undefined)
    : partial;
}
