// Whatever a document holds, reading it gives schemas that compile, end and can be listed.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { faultIn } from '../../runtime/core/schema/validator.js';
import { listedSchema } from '../../runtime/mcp/listing/listed.js';
import { portabilityFaults } from '../support/portability.js';
import { inputOf, read, taking } from './read.js';

const NAMES = ['A', 'B', 'C'];
const junk = fc.jsonValue({ maxDepth: 2 });
const word = fc.constantFrom('a', 'b', 'type', '$ref', 'constructor', '__proto__');
const reference = fc
  .constantFrom(...NAMES, 'Gone', 'A/properties', 'B/allOf/0')
  .map((name) => `#/components/schemas/${name}`);
const orJunk = (arbitrary) => fc.oneof({ weight: 6, arbitrary }, { weight: 1, arbitrary: junk });
const someOf = (fields) =>
  fc
    .subarray(Object.keys(fields), { maxLength: Math.min(4, Object.keys(fields).length) })
    .chain((keys) => fc.record(Object.fromEntries(keys.map((key) => [key, orJunk(fields[key])]))));
const each = (keys, arbitrary) =>
  Object.fromEntries(keys.split(' ').map((key) => [key, arbitrary]));

function schemaOf(depth) {
  if (depth === 0) return fc.record({ $ref: reference });
  const child = fc.oneof(schemaOf(0), schemaOf(depth - 1));
  return someOf({
    $ref: reference,
    type: fc.constantFrom('object', 'array', 'string', 'integer', 'file', ['string', 'null']),
    ...each('nullable readOnly exclusiveMinimum uniqueItems', fc.boolean()),
    ...each('minimum maxLength multipleOf', fc.integer({ min: -1, max: 3 })),
    ...each('enum default example const pattern format dependentRequired', junk),
    ...each('allOf anyOf oneOf prefixItems', fc.array(child, { maxLength: 3 })),
    ...each('items not if then additionalProperties', child),
    ...each('properties patternProperties', fc.dictionary(word, child, { maxKeys: 3 })),
    required: fc.array(word),
    discriminator: fc.record({ propertyName: word, mapping: fc.dictionary(word, reference) }),
  });
}

function exercise(document, value) {
  for (const operation of document.operations) {
    const input = inputOf(operation);
    operation.reply();
    expect(portabilityFaults(listedSchema(input, document.inputDefinitions))).toEqual([]);
    faultIn({ body: value, a: value }, input, document.inputDefinitions, false);
  }
  for (const { place } of document.notes()) expect(place.line).toBeGreaterThan(0);
}

const RUNS = { seed: 3, numRuns: Number(process.env.PROPERTY_RUNS ?? 200) };

test('any schemas', async () => {
  const schemas = fc.record(each(NAMES.join(' '), schemaOf(2)));
  const property = fc.asyncProperty(schemaOf(1), schemas, junk, async (body, named, value) =>
    exercise(await read({ 'api.json': taking(body, named) }), value),
  );
  await fc.assert(property, RUNS);
});

test('any operation', async () => {
  const content = fc.dictionary(
    fc.constantFrom('application/json', 'multipart/form-data', '*/*'),
    someOf({ schema: schemaOf(1), encoding: junk }),
  );
  const location = fc.constantFrom('path', 'query', 'header', 'body', 'formData');
  const parameter = fc.record({
    name: orJunk(word),
    in: orJunk(location),
    schema: orJunk(schemaOf(1)),
    examples: junk,
  });
  const shared = {
    parameters: fc.array(orJunk(parameter), { maxLength: 3 }),
    servers: fc.array(someOf({ url: fc.string(), variables: junk })),
    security: fc.array(fc.dictionary(word, junk)),
    ...each('tags consumes produces', junk),
  };
  const operation = someOf({
    ...shared,
    requestBody: someOf({ content }),
    responses: fc.record({ 200: someOf({ content }) }),
  });
  const top = someOf({
    ...shared,
    ...each('info components host basePath swagger securityDefinitions webhooks', junk),
  });
  const property = fc.asyncProperty(top, operation, junk, async (rest, post, value) =>
    exercise(
      await read({ 'api.json': { ...rest, openapi: '3.0.0', paths: { '/{a}': { post } } } }),
      value,
    ),
  );
  await fc.assert(property, RUNS);
});
