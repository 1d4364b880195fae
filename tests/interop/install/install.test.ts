// The toolkit as a new user gets it, in a folder outside the checkout.
import { execFileSync, spawn } from 'node:child_process';
import { cpSync, existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { pathToFileURL } from 'node:url';
import { afterAll, describe, expect, test } from 'vitest';
import { documentOf, replying } from '../../generate/shop.js';
import { startApi } from '../../support/api.js';
import { connect, textOf } from '../../support/mcp.js';
import { ROOT, scratchProject } from '../../support/project.js';
import { typeErrors } from '../../support/typecheck.js';
import { runProgram } from '../programs.js';

const api = await startApi(({ url }) => ({ json: { url } }));
afterAll(api.close);

// An install that built any native module would fail with these.
const env = { ...process.env, CC: 'false', CXX: 'false', npm_config_build_from_source: 'true' };
const MAX_INSTALLED_KILOBYTES = 125 * 1024;

async function run(cwd, program, ...args) {
  const { code, stdout, stderr } = await runProgram(program, args, { cwd, env });
  expect(code, `${program} ${args.join(' ')}\n${stderr}`).toBe(0);
  return stdout;
}

async function pack(folder) {
  const destination = scratchProject();
  await run(folder, 'npm', 'pack', '--pack-destination', destination);
  return join(destination, readdirSync(destination)[0]);
}

/** A repository of the working tree, so that what is not yet committed is tested too. */
async function repository() {
  const folder = scratchProject();
  const files = execFileSync(
    'git',
    ['ls-files', '-z', '--cached', '--others', '--exclude-standard'],
    { cwd: ROOT, encoding: 'utf8' },
  );
  for (const file of files.split('\0'))
    if (file && existsSync(join(ROOT, file))) cpSync(join(ROOT, file), join(folder, file));
  await run(folder, 'git', 'init');
  await run(folder, 'git', 'add', '--all');
  await run(
    folder,
    'git',
    '-c',
    'user.name=test',
    '-c',
    'user.email=test@example.com',
    'commit',
    '--message',
    'Test',
  );
  return `git+${pathToFileURL(folder)}`;
}

async function installed(source, files = {}) {
  const folder = scratchProject({ 'package.json': { name: 'mine', private: true }, ...files });
  await run(folder, 'npm', 'install', '--no-audit', '--no-fund', source);
  return folder;
}

describe.each([
  ['a tarball', () => pack(ROOT)],
  ['a git URL', repository],
])('from %s', (_, source) => {
  test('init, generate and build give a server that runs and can be published', async () => {
    const folder = await installed(await source(), {
      'openapi.json': documentOf({ '/pets': { get: { responses: replying({}) } } }),
    });
    const capsmith = (...args) => run(folder, 'npx', '--no', '--', 'capsmith', ...args);
    expect(
      readdirSync(join(folder, 'node_modules/capsmith')).filter((name) =>
        /^(?:domains|scripts|build|tests)$/.test(name),
      ),
    ).toEqual([]);
    expect(readdirSync(join(folder, 'node_modules')).filter((name) => /sqlite/.test(name))).toEqual(
      [],
    );

    await capsmith('init', 'api', '--from', 'openapi.json');
    await capsmith('init', 'hello');
    await run(folder, 'npm', 'run', 'generate');
    await run(folder, 'npm', 'run', 'drift-check');
    await capsmith('build');
    await capsmith('docs', 'api');
    const kilobytes = Number.parseInt(await run(folder, 'du', '-sk', 'node_modules'), 10);
    expect(kilobytes).toBeLessThan(MAX_INSTALLED_KILOBYTES);
    expect(await typeErrors(folder)).toBe('');

    const hello = await connect(join(folder, 'build/hello/main.mjs'));
    expect(textOf(await hello.call('hello_greeting_get'))).toContain('Hello, world');

    const elsewhere = await installed(await pack(join(folder, 'build/api')));
    for (const command of [
      [join(elsewhere, 'node_modules/.bin/api'), 'mcp'],
      [join(folder, 'node_modules/.bin/capsmith'), 'serve', join(folder, 'openapi.json')],
    ]) {
      const client = await connect(command, { env: { BASE_URL: api.origin } });
      const [tool] = await client.tools();
      expect(textOf(await client.call(tool.name))).toBe('{"url":"/pets"}');
    }
  });
});

test('npm start serves Synapse, with nothing but protocol on stdout', async () => {
  const child = spawn('npm', ['start', '--silent'], {
    cwd: ROOT,
    env: { ...env, SYNAPSE_DATA_DIR: scratchProject() },
  });
  const params = {
    protocolVersion: '2025-11-25',
    capabilities: {},
    clientInfo: { name: 'tests', version: '1' },
  };
  child.stdin.end(`${JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'initialize', params })}\n`);
  expect(await json(child.stdout)).toMatchObject({
    id: 1,
    result: { serverInfo: { name: 'synapse' } },
  });
});
