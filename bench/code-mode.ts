// Cloudflare's code mode, as an MCP server on a local workerd.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { overHttp, type Session } from './clients.js';
import { installPeers, SCRATCH } from './workspace.js';

const FOLDER = join(SCRATCH, 'code-mode');
const PACKAGES = {
  '@cloudflare/codemode': '0.5.6',
  '@cfworker/json-schema': '^4',
  '@modelcontextprotocol/sdk': '1.32.3',
  miniflare: '4.20260426.0',
  zod: '^4',
};

/** A stateless MCP server is made for each request. */
const WORKER = `
import { DynamicWorkerExecutor } from '@cloudflare/codemode';
import { openApiMcpServer } from '@cloudflare/codemode/mcp';
import { WebStandardStreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js';
export default {
  async fetch(request, env) {
    if (request.method !== 'POST') return new Response(null, { status: 405 });
    const server = openApiMcpServer({
      spec: env.SPEC,
      executor: new DynamicWorkerExecutor({ loader: env.LOADER }),
      request: async ({ method, path }) => (await fetch(env.BASE_URL + path, { method })).json(),
    });
    const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: true });
    await server.connect(transport);
    return transport.handleRequest(request);
  },
};`;

/** The direct socket spares the peer miniflare's own entry Worker. Without `cf`, nothing is fetched. */
const LAUNCHER = `
const { Miniflare } = require(${JSON.stringify(join(FOLDER, 'node_modules/miniflare'))});
const { port, ...options } = JSON.parse(process.argv[1]);
new Miniflare({ ...options, cf: false, port: 0, unsafeDirectSockets: [{ host: '127.0.0.1', port }] });`;

export function startCodeMode(origin: string, document: string): Promise<Session> {
  installPeers(FOLDER, PACKAGES);
  const path = join(FOLDER, 'worker.mjs');
  buildSync({
    stdin: { contents: WORKER, resolveDir: FOLDER },
    outfile: path,
    bundle: true,
    format: 'esm',
    conditions: ['workerd'],
    external: ['cloudflare:*'],
    logLevel: 'error',
  });
  const options = {
    modules: [{ type: 'ESModule', path }],
    modulesRoot: FOLDER,
    compatibilityDate: '2026-04-01',
    workerLoaders: { LOADER: {} },
    bindings: { BASE_URL: origin, SPEC: JSON.parse(readFileSync(document, 'utf8')) },
  };
  return overHttp(
    (port) => ({
      args: ['-e', LAUNCHER, JSON.stringify({ ...options, port: Number(port) })],
      // Miniflare must get the chance to end its workerd.
      endWith: 'SIGTERM',
    }),
    'old',
  );
}
