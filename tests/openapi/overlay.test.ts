import { expect, test } from 'vitest';
import { HEAD, listedInputs, notesOf, read, routesOf } from './read.js';

const API = `${HEAD}paths:
  /a:
    get: &read
      tags: [old]
      parameters: [{name: a, in: query}, {name: b, in: header}, {name: c, in: header}, {name: d, in: query}]
    delete: {x-internal: true}
  "/it's \\\\ \\"b\\"":
    get: *read
`;

function overlaid(...lists) {
  const overlays = lists.map((actions, index) => [
    `${index}.yaml`,
    `overlay: 1.1.0\nactions:\n${actions.map((action) => `  - ${action}\n`).join('')}`,
  ]);
  return read(
    { 'api.yaml': API, ...Object.fromEntries(overlays) },
    { overlays: overlays.map(([name]) => name) },
  );
}

test('an update merges objects and adds to lists, and does not leak through an alias', async () => {
  const { operations } = await overlaid([
    `{target: "$.paths['/a'].get", update: {summary: Read, tags: [new]}}`,
  ]);
  expect(operations[0]).toMatchObject({ summary: 'Read', tags: ['old', 'new'] });
  expect(operations[2]).toMatchObject({ summary: undefined, tags: ['old'] });
});

test('an update reaches keys of any spelling, a list and a single value', async () => {
  const document = await overlaid([
    '{target: "$.paths.*.get.tags", update: more}',
    '{target: $.info.title, update: Renamed}',
  ]);
  expect(document.operations[2].tags).toEqual(['old', 'more']);
  expect(document.title).toBe('Renamed');
});

test('a removal takes exactly what matches', async () => {
  const document = await overlaid([
    `{target: "$..parameters[?@.in == 'header']", remove: true}`,
    `{target: "$.paths.*[?@['x-internal'] == true]", remove: true}`,
  ]);
  expect(Object.keys(listedInputs(document))).toEqual(['a', 'd']);
  expect(routesOf(document)).not.toContain('DELETE /a');
});

test('overlays apply in order, and can copy', async () => {
  const document = await overlaid(
    ['{target: $.paths, update: {/c: {}}}'],
    [`{target: "$.paths['/c']", copy: "$.paths['/a']"}`],
  );
  expect(routesOf(document).slice(-2)).toEqual(['GET /c', 'DELETE /c']);
  expect(document.files).toHaveLength(3);
});

test.each([
  ['{target: $.info, copy: $.gone}', /"copy" must match one value, and matches 0/],
  ['{target: "$.paths./a", remove: true}', /^0\.yaml:3:6: .* not an RFC 9535 JSONPath/],
  ['{target: $.info}', /needs "update", "copy" or "remove: true"/],
  ['{target: $.info, update: text}', /update must be one too/],
  ['{update: {}}', /needs a "target"/],
])('%s is an error', async (action, message) => {
  await expect(overlaid([action])).rejects.toThrow(message);
});

test('a target that matches nothing gets a note, and the other actions apply', async () => {
  const document = await overlaid([
    '{target: $.gone, remove: true}',
    '{target: $.info, update: {title: New}}',
  ]);
  expect(document.title).toBe('New');
  expect(notesOf(document)).toContainEqual(
    expect.stringMatching(/^0\.yaml:3:6: .* matches nothing.*"\$\.gone"/),
  );
});

test('a file that is no overlay is an error', async () => {
  await expect(read({ 'api.yaml': API }, { overlays: ['api.yaml'] })).rejects.toThrow(
    'not an Overlay file',
  );
});
