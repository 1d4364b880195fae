// A generated app for the suites that bring their own clients, and the API behind it.
import { afterAll } from 'vitest';
import { startApi } from '../support/api.js';
import { buildApp, scratchProject } from '../support/project.js';

const text = { type: 'string', required: true, description: 'What the note says.' };
const capabilities = {
  'desk.note.list': {
    description: 'Lists the notes.',
    endpoint: 'GET /notes',
    input: { limit: 'integer' },
  },
  'desk.note.create': {
    description: 'Adds a note.',
    endpoint: 'POST /notes',
    mutates: true,
    input: {
      text,
      tags: { type: 'array', items: { type: 'string' } },
      due: { type: ['string', 'null'] },
    },
  },
  'desk.script.execute': {
    description: 'Runs a script.',
    endpoint: 'POST /scripts',
    mutates: true,
    risk: 'high',
    input: { text },
  },
};

/** The API echoes what is posted to it, after `pause()`. */
export async function buildNotes(pause = () => undefined) {
  const api = await startApi(async ({ method, body }) => {
    await pause();
    return method === 'GET' ? { json: [{ text: 'Ship' }] } : { body };
  });
  afterAll(api.close);
  const project = scratchProject({
    'manifests/notes/app.yaml': {
      name: 'notes',
      version: '1.0.0',
      description: 'Notes on a desk.',
      api: {},
    },
    'manifests/notes/desk.yaml': { domain: 'desk', capabilities },
  });
  return { api, entry: await buildApp(project, 'notes'), env: { BASE_URL: api.origin } };
}
