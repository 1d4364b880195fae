// Prism reads each document by itself, and judges the requests that a generated server makes from
// it.
import { spawn } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test, vi } from 'vitest';
import { connect, textOf } from '../../support/mcp.js';
import { buildApp, capsmith, ROOT, scratchProject } from '../../support/project.js';
import { freePort, npmPackages } from '../programs.js';

const HERE = fileURLToPath(new URL('.', import.meta.url));
const CORPUS = join(ROOT, '..', 'shared', 'corpus');

async function startPrism(document) {
  const port = await freePort();
  const child = spawn(process.execPath, [
    join(npmPackages(HERE), 'prism'),
    'mock',
    '--port',
    `${port}`,
    document,
  ]);
  onTestFinished(() => void child.kill());
  let log = '';
  child.stdout.on('data', (chunk) => {
    log += chunk;
  });
  await vi.waitFor(() => expect(log).toContain('Prism is listening'), {
    timeout: 120_000,
    interval: 200,
  });
  /** What Prism logs from now until it has judged a request. */
  const verdictOn = async (act) => {
    log = '';
    const outcome = await act();
    if (outcome.sent)
      await vi.waitFor(() => expect(log).toMatch(/Responding with|Request terminated/), {
        timeout: 30_000,
        interval: 2,
      });
    return { ...outcome, accepted: log.includes('The request passed the validation rules'), log };
  };
  return { origin: `http://127.0.0.1:${port}`, verdictOn };
}

/** The sampler knows nothing of files. */
const withFiles = (key, value) =>
  key !== '' && typeof value?.base64 === 'string'
    ? { base64: 'AQID', filename: 'sample.bin' }
    : value;

test.skipIf(!existsSync(CORPUS)).each([
  ['redocly-museum.yaml'],
  ['ory-kratos.json'],
  ['overseerr.yaml'],
  ['qdrant.json'],
  // Prism cannot read a multipart list of one item.
  ['openai-2024.yaml', 'timestamp_granularities[] must be array'],
])('Prism accepts the requests made from %s', async (file, faultOfPrism = undefined) => {
  const document = join(CORPUS, file);
  const prism = await startPrism(document);
  const { sample } = createRequire(HERE)('openapi-sampler');
  const project = scratchProject();
  expect(
    (await capsmith(project, 'init', 'api', '--from', document, '--allow-destructive')).code,
  ).toBe(0);
  const entry = await buildApp(project, 'api');
  const variables = readFileSync(join(project, 'generated', 'api', 'app.ts'), 'utf8').match(
    /\bTOKEN\w*/g,
  );
  const credentials = Object.fromEntries(variables.map((name) => [name, 'user:prism-password']));
  const server = await connect(entry, {
    env: {
      ...credentials,
      BASE_URL: prism.origin,
      MCP_TOOLS: 'all',
      MCP_ACCESS: 'high',
      API_RETRIES: '0',
    },
  });

  const tools = (await server.tools()).filter(({ name }) => !name.startsWith('catalog_'));
  const refused = {};
  const accepted = new Set();
  for (const { name, inputSchema } of tools) {
    for (const skipNonRequired of [true, false]) {
      const { jmespath, ...input } = JSON.parse(
        JSON.stringify(sample(inputSchema, { skipNonRequired, quiet: true }), withFiles),
      );
      const verdict = await prism.verdictOn(async () => {
        const result = await server.call(name, input);
        return { sent: !result.isError || textOf(result).includes('The API answered') };
      });
      if (verdict.accepted) accepted.add(name);
      else if (verdict.sent && !(faultOfPrism && verdict.log.includes(faultOfPrism)))
        refused[name] = verdict.log;
    }
  }
  console.info(`${file}: Prism accepted requests from ${accepted.size} of ${tools.length} tools`);
  expect(refused).toEqual({});
  // A sample can be invalid, and is then refused before it is sent.
  expect(accepted.size / tools.length).toBeGreaterThan(0.9);
});

test.skipIf(!existsSync(CORPUS))('a request that breaks the document is seen to fail', async () => {
  const prism = await startPrism(join(CORPUS, 'redocly-museum.yaml'));
  const headers = { authorization: `Basic ${btoa('user:password')}` };
  const ask = (query) =>
    prism.verdictOn(async () => ({
      sent: await fetch(`${prism.origin}/museum-hours?${query}`, { headers }),
    }));
  expect([(await ask('limit=1')).accepted, (await ask('limit=many')).accepted]).toEqual([
    true,
    false,
  ]);
});
