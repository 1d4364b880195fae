// What checking an edit costs, and how long a person waits for the question about many.
import { join } from 'node:path';
import { overStdio } from '../clients.js';
import { type Context, using } from '../context.js';
import { expectIn, interleave, type Sample, timed } from '../measure.js';
import { printHead, printRow, withUnit } from '../report.js';
import { buildProject, freshFolder } from '../workspace.js';

const COUNT = 200;

const content = {
  'application/json': { schema: { properties: { title: { type: 'string' } } } },
};
const responses = { 200: { description: 'The record.', content } };
const parameters = [{ name: 'id', in: 'path', required: true, schema: { type: 'string' } }];
const patch = { requestBody: { content }, responses };
const DOCUMENT = {
  openapi: '3.1.0',
  info: { title: 'Notes', version: '1' },
  paths: {
    '/records/notes/{id}': { parameters, get: { responses }, patch },
    '/records/drafts/{id}': { parameters, patch },
  },
};

export async function edits(context: Context): Promise<void> {
  const folder = freshFolder('edits', {
    'package.json': '{}',
    'api.json': JSON.stringify(DOCUMENT),
  });
  const { entry, at } = await buildProject(folder, join(folder, 'api.json'), {
    allowsWrites: false,
  });
  const env = { ...context.env, XDG_DATA_HOME: folder };
  const [read, edit] = [at('GET /records/notes/{id}'), at('PATCH /records/notes/{id}')];
  let version = 0;

  printHead(`${COUNT} calls in turn, over stdio`, 'Job', 'Time');
  await using(overStdio([entry, 'mcp'], { ...env, MCP_ACCESS: 'high' }), async (session) => {
    const repeat = (tool: string, wanted: string) => (): Promise<Sample> =>
      timed(async () => {
        const change = tool === read.tool ? {} : { title: `Version ${++version}` };
        for (let id = 0; id < COUNT; id++)
          expectIn(await session.call(tool, { id: `${id}`, ...change }), wanted);
      });
    const samples = await interleave({
      Reads: repeat(read.tool, 'title'),
      'Writes that have no read to check them': repeat(
        at('PATCH /records/drafts/{id}').tool,
        'title',
      ),
      'Edits, each checked and kept for undo': repeat(edit.tool, 'changeId'),
    });
    for (const [job, sample] of Object.entries(samples)) printRow(job, withUnit(sample));
  });

  let askedAt = Number.NaN;
  const noteTime = (): void => {
    askedAt = performance.now();
  };
  const opening = overStdio([entry, 'mcp'], { ...env, MCP_SCRIPTS: 'on' }, noteTime);
  await using(opening, async (session) => {
    const run = (tool: string, call: string): Promise<string> =>
      session.call(tool, { code: `for (let id = 0; id < ${COUNT}; id++) await api.${call};` });
    const samples = await interleave({
      'A script of reads': () => timed(() => run('catalog_script_read', `${read.id}({ id })`)),
      'A script of edits, until its question': async () => {
        const started = performance.now();
        await run('catalog_script_execute', `${edit.id}({ id, title: 'Version ${++version}' })`);
        if (!(askedAt > started)) throw new Error('The script asked no question.');
        return { value: askedAt - started };
      },
    });
    for (const [job, sample] of Object.entries(samples)) printRow(job, withUnit(sample));
  });
}
