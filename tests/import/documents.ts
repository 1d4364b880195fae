// Small OpenAPI documents, and what importing them gives.
import { importApi } from '../../generator/import/import-api.js';
import { loadApp } from '../../generator/load/load.js';
import { readDocument } from '../../generator/openapi/read.js';
import { scratchProject, writeFiles } from '../support/project.js';

export const query = (name, type = 'string', more = {}) => ({
  name,
  in: 'query',
  schema: { type, ...more },
});
export const object = (properties, more = {}) => ({ type: 'object', properties, ...more });
export const json = (schema) => ({ content: { 'application/json': { schema } } });
export const reply = (schema, more = {}) => ({
  responses: { 200: { description: 'OK', ...json(schema), ...more } },
});

/** `operations` is keyed by `METHOD /path`. */
export function documentOf(operations, more = {}) {
  const paths = {};
  for (const [key, operation] of Object.entries(operations)) {
    const [, method, path] = /^(\S+) (.*)$/s.exec(key);
    paths[path] = { ...paths[path], [method.toLowerCase()]: operation };
  }
  return { openapi: '3.1.0', info: { title: 'Shop', version: '1' }, paths, ...more };
}

const folder = scratchProject();

export async function importOf(operations, { manifest = {}, ...options } = {}) {
  writeFiles(folder, { 'openapi.json': documentOf(operations) });
  const document = await readDocument('openapi.json', { root: folder });
  return importApi({ key: 'main', manifest, document, source: 'openapi.json', ...options });
}

export const byEndpoint = (capabilities) =>
  Object.fromEntries(capabilities.map((one) => [`${one.http.method} ${one.http.path}`, one]));
export const argumentsOf = (capability) => Object.keys(capability.signature.input.properties);

/** `api` is YAML that follows the line which names the document, so its first line is line 5. */
export function projectOf(operations, api = '', files = {}) {
  const manifest = `name: shop\nversion: 1.0.0\napi:\n  openapi: ../../openapi.json\n${api}`;
  return scratchProject({
    'openapi.json': documentOf(operations),
    'manifests/shop/app.yaml': manifest,
    ...files,
  });
}

/** Loads the app and saves its lock, as `generate` does. */
export async function load(root, name = 'shop') {
  const model = await loadApp(root, name);
  writeFiles(root, Object.fromEntries(model.locks.map(({ path, text }) => [path, text])));
  return model.domains.flatMap(({ capabilities }) => capabilities);
}
