// A file of 1 GB, up and down, through the CLI and through MCP_FILES_DIR.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync, rmSync, statSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { overStdio } from '../clients.js';
import { type Context, using } from '../context.js';
import { expectIn, interleave, runScript, type Sample, timed } from '../measure.js';
import { printHead, printRow, withUnit } from '../report.js';
import { buildProject, freshFolder } from '../workspace.js';

const BLOCK = randomBytes(1_000_000);
const BLOCKS = Array.from({ length: 1000 }, () => BLOCK);
const SIZE = BLOCK.length * BLOCKS.length;

const bytes = { 'application/octet-stream': { schema: { type: 'string', format: 'binary' } } };
const DOCUMENT = {
  openapi: '3.0.3',
  info: { title: 'Files', version: '1' },
  components: { securitySchemes: { token: { type: 'http', scheme: 'bearer' } } },
  security: [{ token: [] }],
  paths: {
    '/report': {
      get: { responses: { 200: { description: 'The report', content: bytes } } },
      post: { requestBody: { required: true, content: bytes }, responses: {} },
    },
  },
};

const server = createServer(async (request, response) => {
  if (request.method === 'GET') {
    response.writeHead(200, { 'content-type': 'application/zip', 'content-length': SIZE });
    return pipeline(BLOCKS, response);
  }
  let received = 0;
  for await (const { length } of request) received += length;
  response.writeHead(200, { 'content-type': 'application/json' }).end(`{"received":${received}}`);
});

/** The most that a running process has held. Only Linux tells it. */
function peakMegabytes(pid: number | undefined): number | undefined {
  if (process.platform !== 'linux') return undefined;
  return Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) / 1024;
}

export async function files(context: Pick<Context, 'env'>): Promise<void> {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const folder = freshFolder('files', {
    'api.json': JSON.stringify(DOCUMENT),
    'package.json': '{}',
  });
  const { entry, at } = await buildProject(folder, 'api.json');
  const BASE_URL = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const env = { ...context.env, BASE_URL, MCP_FILES_DIR: folder };
  await writeFile(join(folder, 'up.bin'), BLOCKS);

  const cli = (endpoint: string, ...words: string[]) =>
    runScript([entry, ...at(endpoint).cli.split(' '), ...words], { cwd: folder, env, weigh: true });
  const mcp = (endpoint: string, input: object, wanted: string): Promise<Sample> =>
    using(overStdio([entry, 'mcp'], env), async ({ call, pid }) => {
      const { value } = await timed(async () =>
        expectIn(await call(at(endpoint).tool, input), wanted),
      );
      return { value, megabytes: peakMegabytes(pid) };
    });
  const saved = (sample: Sample): Sample => {
    expectIn(`${statSync(join(folder, 'report.zip')).size}`, `${SIZE}`);
    rmSync(join(folder, 'report.zip'));
    return sample;
  };
  const received = `"received":${SIZE}`;
  const { cliUp, cliDown, mcpUp, mcpDown } = await interleave({
    cliUp: async () => {
      const run = await cli('POST /report', '--body', '@up.bin');
      expectIn(run.stdout, received);
      return run;
    },
    cliDown: async () => saved(await cli('GET /report', '--output-file', 'report.zip')),
    mcpUp: () => mcp('POST /report', { body: { path: 'up.bin' } }, received),
    mcpDown: async () => saved(await mcp('GET /report', {}, '')),
  });
  printHead('A file of 1 GB, and peak memory', 'Surface', 'Upload', 'Download');
  printRow('CLI', withUnit(cliUp), withUnit(cliDown));
  printRow('MCP (stdio) with MCP_FILES_DIR', withUnit(mcpUp), withUnit(mcpDown));
  server.close();
  rmSync(folder, { recursive: true });
}
