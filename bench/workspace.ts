// The scratch folder: the peers, GitHub's description, and the apps built from it.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { buildSync } from 'esbuild';
import { runScript } from './measure.js';

/** Every contender runs on Node 24, which is installed beside the peers if this is another. */
const NODE_PACKAGE = `node-${process.platform}-${process.arch}`;
const isNode24 = process.versions.node.startsWith('24.');

const PEERS = {
  'openapi-mcp-generator': '4.0.1',
  '@ivotoby/openapi-mcp-server': '1.16.1',
  fastmcp: '4.20.16',
  '@hey-api/openapi-ts': '0.99.0',
  typescript: '~5.9.3',
  '@octokit/openapi': '24.0.0',
  'gpt-tokenizer': '4.1.2',
  swagger2openapi: '7.0.8',
  ...(!isNode24 && { [NODE_PACKAGE]: '24' }),
};

export const SCRATCH = join(tmpdir(), 'capsmith-bench');
export const CAPSMITH = resolve('dist/generator/main.js');
export const GITHUB = join(SCRATCH, 'node_modules/@octokit/openapi/generated/api.github.com.json');
export const NODE_24 = isNode24
  ? process.execPath
  : join(SCRATCH, 'node_modules', NODE_PACKAGE, 'bin/node');
export const peerCommand = (name: string): string => join(SCRATCH, 'node_modules/.bin', name);

const install = (cwd: string, ...more: string[]): unknown =>
  execFileSync('npm', ['install', '--ignore-scripts', '--loglevel=error', ...more], {
    cwd,
    stdio: ['ignore', 2, 2],
  });

/** A peer whose dependencies clash with the others' needs a folder of its own. */
export function installPeers(folder = SCRATCH, dependencies: object = PEERS): void {
  const wanted = JSON.stringify({ private: true, type: 'module', dependencies });
  const record = join(folder, 'installed.json');
  if (existsSync(record) && readFileSync(record, 'utf8') === wanted) return;
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'package.json'), wanted);
  install(folder);
  writeFileSync(record, wanted);
}

/** A folder in the scratch folder that holds only `files`. */
export function freshFolder(name: string, files: Record<string, string | Uint8Array> = {}): string {
  const folder = join(SCRATCH, 'work', name);
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  return folder;
}

export interface Project {
  folder: string;
  entry: string;
  document: string;
  /** The names of the capability at an endpoint such as `GET /users/{username}`. */
  at(endpoint: string): { id: string; tool: string; cli: string; service: string };
}

export async function buildProject(
  folder: string,
  document: string,
  { allowsWrites = true } = {},
): Promise<Project> {
  await runScript([CAPSMITH, 'init', 'api', '--from', document, '--allow-destructive'], {
    cwd: folder,
  });
  if (allowsWrites) writeFileSync(join(folder, 'manifests/api/app.policy.yaml'), 'allow: ["*"]\n');
  await runScript([CAPSMITH, 'build', 'api'], { cwd: folder });
  const { capabilities } = JSON.parse(
    readFileSync(join(folder, 'generated/api/capabilities.json'), 'utf8'),
  );
  const at = (endpoint: string) =>
    capabilities.find(
      ({ http }: { http: { method: string; path: string } }) =>
        `${http.method} ${http.path}` === endpoint,
    );
  return { folder, entry: join(folder, 'build/api/main.mjs'), document, at };
}

/** A project for an API of one operation, which has the name and path of one of GitHub's. */
export function buildSmallProject(): Promise<Project> {
  const get = {
    operationId: 'users/get-by-username',
    summary: 'Get a user',
    tags: ['users'],
    parameters: [{ name: 'username', in: 'path', required: true, schema: { type: 'string' } }],
    responses: {
      200: {
        description: 'A user',
        content: { 'application/json': { schema: { type: 'object' } } },
      },
    },
  };
  const document = {
    openapi: '3.0.3',
    info: { title: 'Small', version: '1' },
    paths: { '/users/{username}': { get } },
  };
  const folder = freshFolder('small', {
    'api.json': JSON.stringify(document),
    'package.json': '{}',
  });
  return buildProject(folder, join(folder, 'api.json'));
}

/** Builds the app `api` from hand-written manifests, and gives its entry. */
export async function buildManifests(name: string, files: Record<string, string>): Promise<string> {
  const cwd = freshFolder(name, { 'package.json': '{}', ...files });
  await runScript([CAPSMITH, 'build', 'api'], { cwd });
  return join(cwd, 'build/api/main.mjs');
}

export const generatorArguments = (output: string, origin: string, document = GITHUB): string[] => [
  peerCommand('openapi-mcp-generator'),
  '-i',
  document,
  '-o',
  output,
  '-b',
  origin,
  '--force',
];

/**
 * openapi-mcp-generator's server, with its own dependencies, compiled file by file as its build
 * script would.
 */
export async function buildGeneratedPeer(origin: string, document: string): Promise<string> {
  const folder = join(SCRATCH, 'generated-peer');
  await runScript(generatorArguments(folder, origin, document));
  if (!existsSync(join(folder, 'node_modules'))) install(folder, '--omit=dev');
  buildSync({
    entryPoints: [join(folder, 'src/*.ts')],
    outdir: join(folder, 'build'),
    format: 'esm',
    logLevel: 'error',
  });
  return join(folder, 'build/index.js');
}

export const dynamicPeerArguments = (origin: string, document = GITHUB): string[] => [
  peerCommand('openapi-mcp-server'),
  '-u',
  origin,
  '-s',
  document,
];

const FAST_MCP = `
import { fromOpenAPI } from 'fastmcp/openapi';
const [baseUrl, spec, port] = process.argv.slice(2);
const server = await fromOpenAPI({ spec, baseUrl });
const httpStream = { host: '127.0.0.1', port: Number(port) };
await server.start(port ? { transportType: 'httpStream', httpStream } : { transportType: 'stdio' });`;

/** With a port after these, it serves HTTP. */
export function fastMcpArguments(origin: string, document: string): string[] {
  const folder = freshFolder('fastmcp', { 'server.mjs': FAST_MCP });
  return [join(folder, 'server.mjs'), origin, document];
}
