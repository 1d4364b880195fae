import { expect, test } from 'vitest';
import { suggestVerdicts } from '../../generator/effects/suggest.js';
import { loadApp } from '../../generator/load/load.js';
import { json, object, projectOf } from './documents.js';

const takes = (properties) => ({ requestBody: json(object(properties)) });
const suggestFor = async (operations, api?) =>
  Object.fromEntries(suggestVerdicts(await loadApp(projectOf(operations, api), 'shop')));

test('every exposed imported write gets a suggestion with its reason', async () => {
  expect(
    await suggestFor({
      'GET /notes': {},
      'POST /notes': takes({ title: {}, image: {} }),
      'DELETE /notes/{id}': {},
      'POST /refunds': {},
    }),
  ).toEqual({
    'note.note.create': {
      suggestion: 'allow',
      reason: 'No flag is raised, and no field of its request looks risky.',
      riskyFields: [],
      siblings: [],
    },
    'refund.refund.create': expect.objectContaining({
      suggestion: 'ask',
      reason: expect.stringContaining('refund'),
    }),
  });
});

test.each([
  ['private', { private: { type: 'boolean' } }],
  ['amountCents', { amount_cents: {} }],
  ['ttl', { ttl: {} }],
  ['spec.replicas', { spec: object({ replicas: {} }) }],
  ['parts.image', { parts: { type: 'array', items: object({ image: {}, env: {} }) } }],
])('the field %s is pointed out by its argument', async (path, properties) => {
  const suggestions = await suggestFor({ 'PATCH /shelves/{id}': takes(properties) });
  expect(suggestions['shelf.shelf.update']).toMatchObject({
    suggestion: 'ask',
    riskyFields: [{ path }],
  });
});

test('a PATCH is asked about where the PUT of its address is high risk', async () => {
  const suggestions = await suggestFor(
    { 'PUT /shelves/{id}': {}, 'PATCH /shelves/{id}': {}, 'DELETE /shelves/{id}': {} },
    '  operations: { "PUT /shelves/{id}": { risk: high } }\n',
  );
  expect(suggestions['shelf.shelf.update']).toMatchObject({
    suggestion: 'ask',
    reason: 'shelf.shelf.replace is the PUT of the same address, and is high risk.',
    siblings: [{ id: 'shelf.shelf.replace' }],
  });
});
