// An app that uploads and downloads, and the loopback API behind it.
import { startApi } from '../support/api.js';
import { buildApp, scratchProject } from '../support/project.js';

export const TOKEN = 'tok-9f8e7d6c5b4a3210';
/** Past the size at which a download goes to disk. */
export const LARGE = 9 * 1024 * 1024;

const binary = { type: 'string', format: 'binary' };
const ok = { 200: { description: 'OK' } };
const inPath = (name) => ({ name, in: 'path', required: true, schema: { type: 'string' } });
const body = (type, schema) => ({ required: true, content: { [type]: { schema } } });
const read = (name) => ({
  get: { operationId: name, parameters: [inPath('name')], responses: ok },
});

const DOCUMENT = {
  openapi: '3.0.3',
  info: { title: 'Archive', version: '1' },
  components: { securitySchemes: { token: { type: 'http', scheme: 'bearer' } } },
  security: [{ token: [] }],
  paths: {
    '/raw': { put: { operationId: 'raw', requestBody: body('*/*', binary), responses: ok } },
    '/parts': {
      post: {
        operationId: 'parts',
        requestBody: body('multipart/form-data', {
          type: 'object',
          properties: { title: { type: 'string' }, scans: { type: 'array', items: binary } },
        }),
        responses: ok,
      },
    },
    '/notes': {
      post: {
        operationId: 'note',
        requestBody: body('application/json', {
          type: 'object',
          properties: { place: { type: 'object', properties: { path: { type: 'string' } } } },
        }),
        responses: ok,
      },
    },
    '/files/{name}': read('file'),
    '/staff/{name}': read('staff'),
    '/vault/{name}': read('vault'),
  },
};

const MANIFEST = `name: archive
version: 1.0.0
description: An archive.
api:
  openapi: ../../archive.json
  operations:
    PUT /raw: { id: box.raw.upload }
    POST /parts: { id: box.scan.upload }
    POST /notes: { id: box.note.create }
    GET /files/{name}: { id: box.file.get }
    GET /staff/{name}: { id: box.staff.get, withhold: [salary] }
    GET /vault/{name}: { id: box.vault.get, exposed: false, reason: It is private. }
`;

/** `replies` holds what the API answers, by the last segment of the path. */
export async function startArchive() {
  const replies = {};
  const api = await startApi((request, response) => {
    const reply = replies[request.url.split('?')[0].split('/').at(-1)] ?? {};
    return typeof reply === 'function' ? reply(response) : reply;
  });
  const cwd = scratchProject({
    'archive.json': DOCUMENT,
    'manifests/archive/app.yaml': MANIFEST,
    'manifests/archive/app.policy.yaml': `allow: ["*"]
ask: [{ id: box.file.get, when: { name: asked } }]
deny: [{ id: box.file.get, when: { name: denied } }]
`,
  });
  const entry = await buildApp(cwd, 'archive');
  return { api, replies, entry, env: { BASE_URL: `${api.origin}/v1`, TOKEN } };
}

export const fileReply = (content, type = 'application/pdf', disposition = undefined) => ({
  body: content,
  headers: { 'content-type': type, ...(disposition && { 'content-disposition': disposition }) },
});

/** The parts of a recorded multipart request, as an independent parser reads them. */
export const formOf = ({ body: bytes, headers }) =>
  new Response(bytes, { headers: { 'content-type': headers['content-type'] } }).formData();
