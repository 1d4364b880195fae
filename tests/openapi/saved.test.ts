import { expect, test } from 'vitest';
import { loadShop, mistakesIn } from '../manifest/app.js';
import { HEAD, listedInputs, read } from './read.js';

const utf16 = (text) => Buffer.from(`\ufeff${text}`, 'utf16le');
const YAML = `${HEAD}paths: {/a: {get: {parameters: [{name: año, in: query}]}}}\n`;
const JSON_TEXT = JSON.stringify({
  openapi: '3.1.0',
  paths: { '/a': { get: { parameters: [{ name: 'año', in: 'query' }] } } },
});

test.each([
  ['api.yaml', utf16(YAML)],
  ['api.yaml', utf16(YAML).swap16()],
  ['api.json', utf16(JSON_TEXT)],
])('%s in UTF-16 reads like a clean one', async (name, bytes) => {
  expect(Object.keys(listedInputs(await read({ [name]: bytes })))).toEqual(['año']);
});

test.each([
  [Buffer.from(YAML, 'latin1'), 3],
  [Buffer.from(HEAD, 'utf16le'), 1],
])('a document that is not UTF-8, and has no mark, is refused by name and line', (bytes, line) =>
  expect(read({ 'api.yaml': bytes })).rejects.toThrow(`api.yaml:${line}:1: This file is not UTF-8`),
);

test('a manifest is read in the same way', async () => {
  const text = 'name: shop\r\nversion: 1.0.0\r\ndescription: Año\r\n';
  const saved = (bytes) => ({ files: { 'manifests/shop/app.yaml': bytes } });
  expect((await loadShop(saved(utf16(text)))).description).toBe('Año');
  expect(await mistakesIn(saved(Buffer.from(text, 'latin1')))).toEqual([
    expect.stringMatching(/^app.yaml:3:1: .*Windows-1252/),
  ]);
});

test('YAML keys and names keep their spelling', async () => {
  const document = await read({
    'api.yaml': `${HEAD}paths:
  /a:
    post:
      parameters: [{name: 007, in: query, schema: {type: string, default: 7.10}}]
      requestBody:
        content:
          application/json:
            schema:
              required: [1.10, 01]
              properties:
                01: {maximum: 010}
                1: {}
                1.10 : {}
                1.1: {}
                True: {}
                Null: {}
                0x1F: {properties: {1e3: {},02: {}}}
`,
  });
  const { inputs } = document.operations[0].shape();
  expect(inputs.map(({ name }) => name).sort()).toEqual(
    ['007', '01', '1', '1.10', '1.1', 'True', 'Null', '0x1F'].sort(),
  );
  expect(inputs.filter(({ required }) => required).map(({ name }) => name)).toEqual(['01', '1.10']);
  const listed = listedInputs(document);
  expect([listed['007'].default, listed['01'].maximum]).toEqual(['7.10', 10]);
  expect(Object.keys(listed['0x1F'].properties)).toEqual(['1e3', '02']);
  expect(document.notes()).toEqual([]);
});

test('a file is found by its $self, beside the document', async () => {
  const reference = 'https://docs.example.test/v1/shared/colours#/components/schemas/Colour';
  const document = await read({
    'api.yaml': `openapi: 3.2.0
$self: https://docs.example.test/v1/openapi
paths: {/a: {get: {parameters: [{name: a, in: query, schema: {$ref: "${reference}"}}]}}}`,
    'shared/colours.yaml': `$self: https://docs.example.test/v1/shared/colours
components: {schemas: {Colour: {type: string, enum: [teal]}}}`,
  });
  expect(listedInputs(document).a.enum).toEqual(['teal']);
  expect(document.files).toHaveLength(2);
});

test.each([
  [`\`\`\`yaml\n${YAML}\`\`\`\n`, 'Remove the ``` lines'],
  [YAML.replace(': ', ':\u00a0'), 'no-break or wide space'],
])('a document that was pasted from a page is refused with the cause', (text, cause) =>
  expect(read({ 'api.yaml': text })).rejects.toThrow(cause),
);
