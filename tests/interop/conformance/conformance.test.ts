import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { startApi } from '../../support/api.js';
import { BEARER, startServer } from '../../support/mcp.js';
import { buildApp, scratchProject } from '../../support/project.js';
import { npmPackages, runProgram } from '../programs.js';

const commands = npmPackages(import.meta.dirname);

const REPLIES = {
  '/text': {
    headers: { 'content-type': 'text/plain' },
    body: 'This is a simple text response for testing.',
  },
  '/image': {
    headers: { 'content-type': 'image/png' },
    body: Buffer.from('89504e470d0a1a0a', 'hex'),
  },
  '/audio': { headers: { 'content-type': 'audio/wav' }, body: Buffer.from('RIFF\0\0\0\0WAVE') },
  '/file': {
    headers: { 'content-type': 'application/pdf' },
    body: Buffer.from('255044462d00ff', 'hex'),
  },
  '/error': { status: 400, json: { error: 'This call always fails.' } },
};
const api = await startApi(({ url }) => REPLIES[url]);
afterAll(api.close);

// The suite calls tools by fixed names, so the ids are chosen to derive them. High-risk ones ask
// for input.
const reads = (path) => ({ description: `Reads ${path}.`, endpoint: `GET ${path}` });
const asks = { description: 'Asks first.', endpoint: 'POST /text', mutates: true, risk: 'high' };
const capabilities = {
  'test.simple.text': reads('/text'),
  'test.logging.tool': reads('/text'),
  'test.image.content': reads('/image'),
  'test.audio.content': reads('/audio'),
  'test.embedded.resource': reads('/file'),
  'test.error.handling': reads('/error'),
  'test.input_required_result.elicitation': asks,
  'test.input_required_result_request.state': asks,
  'test.input_required_result_tampered.state': asks,
  'test.streaming.elicitation': asks,
};
const actions = ['text', 'tool', 'content', 'resource', 'handling', 'elicitation', 'state'];
const project = scratchProject({
  'manifests/conformance/app.yaml': { name: 'conformance', version: '1.0.0', actions, api: {} },
  'manifests/conformance/test.yaml': { domain: 'test', capabilities },
});
const server = await startServer(await buildApp(project, 'conformance'), { BASE_URL: api.origin });

// The suite cannot send a token and the server cannot do without one. This adds it, and changes
// nothing else.
const relay = createServer((incoming, outgoing) => {
  const headers = [...incoming.rawHeaders, 'authorization', `Bearer ${BEARER}`];
  const passed = request(
    server.origin + incoming.url,
    { method: incoming.method, headers, agent: false },
    (answer) => {
      outgoing.writeHead(answer.statusCode, answer.rawHeaders).flushHeaders();
      answer.pipe(outgoing);
    },
  );
  incoming.pipe(passed).on('error', () => outgoing.destroy());
  outgoing.on('close', () => passed.destroy());
}).listen(0, '127.0.0.1');
await once(relay, 'listening');
afterAll(() => relay.close().closeAllConnections());

test.each(['2026-07-28', '2025-11-25'])(
  'every scenario of %s passes, but those listed as not applying',
  async (revision) => {
    const url = `http://127.0.0.1:${relay.address().port}/mcp`;
    const listed = join(import.meta.dirname, 'not-applicable.yaml');
    const suite = [
      join(commands, 'conformance'),
      'server',
      '--url',
      url,
      '--requirements',
      revision,
      '--expected-failures',
      listed,
    ];
    const { code, stdout, stderr } = await runProgram(join(commands, 'node'), suite, {
      cwd: project,
    });
    expect(code, stdout.slice(-6000) + stderr).toBe(0);
  },
);
