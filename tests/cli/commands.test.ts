import { spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  chmodSync,
  cpSync,
  existsSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
} from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { parse as parseYaml } from 'yaml';
import { startApi } from '../support/api.js';
import { cleanEnv, ROOT, runNode, scratchProject, writeFiles } from '../support/project.js';
import { answer, PICTURE, startShop, TOKEN } from './shop.js';

let shop: Awaited<ReturnType<typeof startShop>>;
beforeAll(async () => {
  shop = await startShop();
  writeFiles(shop.project, {
    'where.json': '\ufeff{\r\n  "名前": "é",\r\n  "id": 9007199254740993\r\n}\r\n',
    'tags.json': '["a", "b"]',
    params: '[1, "x", null]',
    'latin1.json': Buffer.from('{"a":"é"}', 'latin1'),
    'my photo.png': PICTURE,
  });
});
afterAll(() => shop.api.close());

/**
 * Each run has an API of its own, so `requests` holds only what it sent. Words are split at spaces
 * unless given as a list.
 */
async function run(words, { env = {}, input = '', respond = answer } = {}) {
  const api = await startApi(respond);
  const args = Array.isArray(words) ? words : words.split(' ');
  const result = await runNode([shop.entry, ...args], {
    cwd: shop.project,
    env: { BASE_URL: api.origin, TOKEN, ...env },
    input,
  });
  api.close();
  return { ...result, requests: api.requests };
}

const CREATE = ['stock', 'item', 'create'];
const reply = (text, ...more) => run(['stock', 'reply', 'get', `--text=${text}`, ...more]);

describe.concurrent('values are typed by the schema', () => {
  test.for([
    [
      '--code 007 --count 007 --price -1.5 --enabled --weight null --colour null --note null',
      '{"code":"007","count":7,"price":-1.5,"enabled":true,"note":"null","weight":null,"colour":null}',
    ],
    [
      '--code true --count -9007199254740993 --no-enabled --no-note',
      '{"code":"true","count":-9007199254740993,"enabled":false,"note":null}',
    ],
    [
      '--code=--dry-run --price 1e3 --enabled=false --note=',
      '{"code":"--dry-run","price":1000,"enabled":false,"note":""}',
    ],
    [
      '--code @alice --enabled false --note - --tags @bob',
      '{"code":"@alice","enabled":false,"note":"-","tags":["@bob"]}',
    ],
    [
      '--code {"a":1} --tags a,b --tags 007 --sizes -1 --sizes 2',
      '{"code":"{\\"a\\":1}","tags":["a,b","007"],"sizes":[-1,2]}',
    ],
    [
      '--tags ["a","b"] --sizes 5 --parts {"name":"x"}',
      '{"tags":["a","b"],"sizes":[5],"parts":[{"name":"x"}]}',
    ],
    [
      '--tags [] --parts {"name":"x"} --parts {"name":"y"}',
      '{"tags":[],"parts":[{"name":"x"},{"name":"y"}]}',
    ],
    ['--tags @tags.json --params @params', '{"tags":["a","b"],"params":[1,"x",null]}'],
    [
      '--milestone 7 --owners @tags.json --anything 12',
      '{"milestone":7,"owners":"@tags.json","anything":12}',
    ],
    [
      '--milestone 007 --owners a --owners b --anything word',
      '{"milestone":"007","owners":["a","b"],"anything":"word"}',
    ],
    [
      '--milestone 1.5 --owners ["a"] --anything "12"',
      '{"milestone":"1.5","owners":["a"],"anything":"12"}',
    ],
    ['--labels a', '{"labels":["a"]}'],
    ['--labels=', '{"labels":""}'],
    ['--where-json @where.json', '{"where":{"名前":"é","id":9007199254740993}}'],
    ['--where {"a":null}', '{"where":{"a":null}}'],
  ])('%s', async ([flags, sent]) => {
    const { stdout, stderr } = await run([...CREATE, ...flags.split(' ')]);
    expect({ stdout, stderr }).toEqual({ stdout: `${sent}\n`, stderr: '' });
  });

  test('JSON comes from standard input, and text may look like an SQL comment', async () => {
    const { stdout } = await run([...CREATE, '--code', '-- note\nselect 1', '--where', '-'], {
      input: '\ufeff{"a":\r\n1}\r\n',
    });
    expect(JSON.parse(stdout)).toEqual({ code: '-- note\nselect 1', where: { a: 1 } });
  });

  test.for([
    ['stock item get 007 -5', '/shelves/007/items/-5'],
    ['stock item get --item-id 9007199254740993 a', '/shelves/a/items/9007199254740993'],
    ['stock item get --shelf a -o json 5', '/shelves/a/items/5'],
    ['stock item get -- --help 5', '/shelves/--help/items/5'],
    ['stock item list --sort -created --no-enabled', '/items?enabled=false&sort=-created'],
  ])('%s', async ([words, url]) => {
    expect((await run(words)).requests.map((request) => request.url)).toEqual([url]);
  });

  test('a file goes out whole, with its name and media type', async () => {
    const { requests } = await run([
      'stock',
      'picture',
      'create',
      '--picture',
      '@my photo.png',
      '--caption',
      '@my photo.png',
    ]);
    const form = await new Response(requests[0].body, { headers: requests[0].headers }).formData();
    expect(form.get('picture')).toMatchObject({ name: 'my photo.png', type: 'image/png' });
    expect(Buffer.from(await form.get('picture').arrayBuffer())).toEqual(PICTURE);
    expect(form.get('caption')).toBe('@my photo.png');
  });
});

describe.concurrent('wrong usage exits 2 and sends nothing', () => {
  test.for([
    ['stok item list', 'Did you mean "stock"?'],
    ['stock items list', 'Did you mean "stock item"?'],
    ['stock item lst', 'Did you mean "stock item list"?'],
    ['stock.item.list', 'Did you mean "stock item list"?'],
    ['stock_item_list', 'Did you mean "stock item list"?'],
    ['stock list item', 'Did you mean "stock item list"?'],
    ['stock item', 'Usage: shop stock item <action>'],
    ['stock item list --enabeld', 'Did you mean "--enabled"?'],
    ['--state open stock item list', 'There is no flag --state.'],
    ['stock item list --state closed', 'must be one of "open"'],
    ['stock item list --output xml', 'table, json, yaml'],
    ['stock item get', '<shelf>, <item-id> are required'],
    ['stock item get a 1 b', '"b" is one word too many'],
    ['stock item get a 1 --all', 'declares none'],
    ['stock item create --count 1.5', '--count takes a whole number, not "1.5"'],
    ['stock item create --price=', '--price takes a number'],
    ['stock item create --enabled=no', 'true or false'],
    ['stock item create --enabled --no-enabled', 'cannot be given together'],
    ['stock item create --code a --code b', 'takes one value'],
    ['stock item create --code --dry-run', '--code needs a value'],
    ['stock item create --tags [a,b]', 'not valid JSON'],
    ['stock item create --where {a:1}', 'not valid JSON'],
    ['stock item create --where @missing.json', 'cannot read @missing.json'],
    ['stock item create --where @latin1.json', 'UTF-8'],
    ['stock item create --jmespath rows[', 'jmespath is not a usable expression'],
    ['stock item create --output-file missing/out.json', 'cannot write'],
    ['stock picture create --picture photo.png', 'as @path'],
    ['stock item delete 1', 'add --yes.'],
    ['mcp revoke-all --dry-run', 'takes no --dry-run'],
    ['doctor --jmespath [0]', 'takes no --jmespath'],
    ['login --token=abc', '--token takes true or false.'],
    ['mcp config cursr', 'Did you mean "mcp config cursor"?'],
  ])('%s', async ([words, message]) => {
    const { code, stdout, stderr, requests } = await run(words);
    expect({ code, stdout, requests }).toEqual({ code: 2, stdout: '', requests: [] });
    expect(stderr).toContain(message);
  });

  test('standard input is read once', async () => {
    expect(
      (await run([...CREATE, '--where', '-', '--params', '-'], { input: '[]' })).stderr,
    ).toContain('another value already has');
  });
});

describe.concurrent("the app's flags never shadow a capability's", () => {
  const JOB = 'back-office job execute';
  test('after the path, every clashing name is the argument', async () => {
    const { stdout } = await run(
      `--yes -o yaml ${JOB} --help --version 2 --yes --dry-run --output pdf --all --jmespath a[`,
    );
    expect(parseYaml(stdout)).toEqual({
      help: true,
      version: '2',
      yes: true,
      dryRun: true,
      output: 'pdf',
      all: true,
      jmespath: 'a[',
    });
  });

  test("the capability's --yes and --dry-run confirm nothing, whatever the access", async () => {
    const { code, stderr, requests } = await run(`${JOB} --yes --dry-run`, {
      env: { MCP_ACCESS: 'high' },
    });
    expect({ code, requests }).toEqual({ code: 2, requests: [] });
    expect(stderr).toContain(`--yes before "${JOB}"`);
  });

  test("before the path they are the app's, and are not sent", async () => {
    expect((await run(`--yes ${JOB} --all`)).stdout).toBe('{"all":true}\n');
    expect(await run(`--dry-run ${JOB} --no-dry-run`)).toMatchObject({ code: 0, requests: [] });
    expect((await run(`${JOB} -h`)).stdout).toContain(`Global flags that go before "${JOB}"`);
  });
});

describe.concurrent('help', () => {
  test.for(['--help', 'help stock', 'stock item -h', 'stock item get --help'])(
    '%s needs no variables, and its example runs',
    async (words) => {
      const { code, stdout } = await runNode([shop.entry, ...words.split(' ')]);
      expect(code).toBe(0);
      expect(await run(/Example:\n {2}shop (.*)/.exec(stdout)[1])).toMatchObject({
        code: 0,
        requests: [{ method: 'GET' }],
      });
    },
  );

  test('a command shows its types, choices and aliases', async () => {
    const { stdout } = await run('stock item create --help');
    for (const text of [
      '--where-json, --where <json>',
      '--enabled, --no-enabled',
      '--tags <text>...',
      'One of: red, blue.',
      'fields: name',
    ])
      expect(stdout).toContain(text);
    expect((await run('--version')).stdout).toBe('1.2.3\n');
  });

  test.for([
    ['stock shelf delete --yes', 'stock shelf'],
    ['stock secret-price get', 'stock secret-price'],
    ['agent-only hint get --help', 'agent-only'],
  ])('%s is hidden or off this surface, so it looks unknown', async ([words, unknown]) => {
    const { code, stderr, requests } = await run(words);
    expect({ code, requests }).toEqual({ code: 2, requests: [] });
    expect(stderr).toContain(`There is no command "${unknown}".`);
    expect(stderr.replace(unknown, '')).not.toMatch(/shelf|secret|agent/);
  });

  test('MCP_ACCESS=read narrows help and completion, and refuses writes', async () => {
    const env = { MCP_ACCESS: 'read' };
    expect((await run('--help', { env })).stdout).not.toContain('back-office');
    expect((await run('stock --help', { env })).stdout).not.toMatch(/create|delete/);
    expect((await run('__complete stock item ', { env })).stdout).toBe(
      'get\tShow one item\nlist\tList the items\n',
    );
    expect(await run('stock item delete 1 --yes', { env })).toMatchObject({
      code: 1,
      requests: [],
      stderr: expect.stringContaining('may only read'),
    });
  });
});

describe.concurrent('output', () => {
  test('a table aligns wide characters, and spells out control characters', async () => {
    const rows = [
      { name: '抹茶', owner: { id: 1 } },
      { name: '👩‍🔬 é', owner: { id: 22 }, 'k\u009b': '\u001b[2Ja\nb' },
    ];
    expect(
      (await reply(JSON.stringify({ rows, total: 2 }), '-o', 'table')).stdout.split('\n'),
    ).toEqual([
      'rows',
      '  name  owner.id  "k\\u009b"',
      '  ────  ────────  ─────────────',
      '  抹茶  1',
      '  👩‍🔬 é  22        \\u001b[2Ja\\nb',
      'total  2',
      '',
    ]);
  });

  test('YAML and JMESPath keep big integers and ambiguous words', async () => {
    const { stdout } = await reply(
      '{"a":{"id":9007199254740993,"land":"no","code":"007"}}',
      '--jmespath',
      'a',
      '--output',
      'yaml',
    );
    expect(stdout).toBe('id: 9007199254740993\nland: "no"\ncode: "007"\n');
  });

  test('text and bytes stay as they came, unless JSON is asked for', async () => {
    expect((await reply('a,b\r\n', '--media-type', 'text/csv')).stdout).toBe('a,b\r\n');
    expect(JSON.parse((await run('stock picture get -o json')).stdout)).toEqual({
      base64: PICTURE.toString('base64'),
      contentType: 'image/png',
    });
    expect(await run('stock picture get --output-file saved.png')).toMatchObject({
      code: 0,
      stdout: '',
    });
    expect(readFileSync(join(shop.project, 'saved.png'))).toEqual(PICTURE);
  });

  test("an API's error exits 1, is masked and escaped, and leaves the output file alone", async () => {
    writeFiles(shop.project, { 'kept.json': 'old' });
    const { code, stderr } = await reply(
      `\u001b[2J ${TOKEN}`,
      '--status',
      '400',
      '--media-type',
      'text/plain',
      '--output-file',
      'kept.json',
    );
    expect(code).toBe(1);
    expect(stderr).toContain('\\u001b[2J [masked]');
    expect(readFileSync(join(shop.project, 'kept.json'), 'utf8')).toBe('old');
  });

  test("a write's reply survives a filter that fails on it", async () => {
    const { code, stderr } = await run([...CREATE, '--code', 'x', '--jmespath', 'abs(code)']);
    expect(code).toBe(1);
    expect(stderr).toContain('must not be repeated. Its reply was:\n{"code":"x"}');
  });

  test('--dry-run shows the request, masked, and needs no --yes', async () => {
    const { code, stdout, requests } = await run(
      'stock item delete 7 --dry-run --output-file never.json',
    );
    expect({ code, requests }).toEqual({ code: 0, requests: [] });
    expect(stdout).toMatch(/DELETE.*\/items\/7.*Bearer \[masked\]/);
    expect(existsSync(join(shop.project, 'never.json'))).toBe(false);
  });

  test('a large reply is never cut, and a reader that leaves early is no failure', async () => {
    const json = Array.from({ length: 50_000 }, (_, id) => ({ id, name: 'x'.repeat(40) }));
    expect(
      JSON.parse((await run('stock item list', { respond: () => ({ json }) })).stdout),
    ).toHaveLength(json.length);
    const api = await startApi(() => ({ json }));
    const child = spawn(process.execPath, [shop.entry, 'stock', 'item', 'list'], {
      env: cleanEnv({ BASE_URL: api.origin }),
    });
    child.stdout.once('data', () => child.stdout.destroy());
    const [stderr, [code]] = await Promise.all([child.stderr.toArray(), once(child, 'exit')]);
    api.close();
    expect({ code, stderr }).toEqual({ code: 0, stderr: [] });
  });

  test('Ctrl-C cancels the request, and ends the command by its signal', async () => {
    const child = spawn(process.execPath, [shop.entry, 'stock', 'slow-report', 'get'], {
      env: cleanEnv(shop.env),
    });
    await vi.waitFor(
      () => expect(shop.api.requests.map(({ url }) => url)).toContain('/slow'),
      30_000,
    );
    child.kill('SIGINT');
    const [stderr, [, signal]] = await Promise.all([child.stderr.toArray(), once(child, 'exit')]);
    expect(signal).toBe('SIGINT');
    expect(stderr.join('')).toContain('cancelled');
  });
});

describe.concurrent('--all', () => {
  test('without it, stderr says that the list goes on, in a pipe too', async () => {
    expect((await run('stock item list')).stderr).toContain('There are more pages.');
  });

  test.for([
    ['', '[{"id":1,"name":"Tea"},{"id":2,"name":"抹茶"},{"id":9007199254740993,"name":"Cocoa"}]\n'],
    [
      ' -o yaml',
      '- id: 1\n  name: Tea\n- id: 2\n  name: 抹茶\n- id: 9007199254740993\n  name: Cocoa\n',
    ],
    [' --jmespath [-1].id', '9007199254740993\n'],
    [' --jmespath rows[-1].id', '9007199254740993\n'],
    [' --page 3', '[]\n'],
  ])('gives one list%s', async ([flags, stdout]) => {
    expect(await run(`stock item list --all${flags}`)).toMatchObject({
      code: 0,
      stdout,
      stderr: '',
    });
  });

  test('replaces a file only with the whole list, through a link and keeping its mode', async () => {
    const folder = scratchProject({ 'kept.json': 'old' });
    const [file, link] = ['kept.json', 'link.json'].map((name) => join(folder, name));
    chmodSync(file, 0o600);
    symlinkSync(file, link);
    const words = ['stock', 'item', 'list', '--all', '--output-file', link];
    const respond = (request) =>
      request.url.includes('page=2') ? { status: 400 } : answer(request);
    expect(await run(words, { respond })).toMatchObject({ code: 1 });
    expect([readFileSync(file, 'utf8'), readdirSync(folder).sort()]).toEqual([
      'old',
      ['kept.json', 'link.json'],
    ]);
    expect(await run(words)).toMatchObject({ code: 0 });
    expect(JSON.parse(readFileSync(file, 'utf8'))).toHaveLength(3);
    expect(statSync(file).mode & 0o777).toBe(0o600);
  });

  test('streams, and a failed page leaves no list that looks whole', async () => {
    const respond = (request) =>
      request.url.includes('page=2') ? { status: 400 } : answer(request);
    expect(await run('stock item list --all', { respond })).toMatchObject({
      code: 1,
      stdout: '[{"id":1,"name":"Tea"},{"id":2,"name":"抹茶"}',
    });
  });
});

describe.concurrent('doctor', () => {
  const statuses = ({ stdout }) =>
    Object.fromEntries(JSON.parse(stdout).map(({ check, status }) => [check, status]));

  test('passes when the API answers, and does not show the secret', async () => {
    const result = await run('doctor');
    expect(result.code).toBe(0);
    expect(statuses(result)).toMatchObject({
      BASE_URL: 'ok',
      TOKEN: 'ok',
      server: 'ok',
      API: 'ok',
    });
    expect(result.stdout + result.stderr).not.toContain(TOKEN);
  });

  test.for([true, false])('asks the gate, which answers %s', async (vigente) => {
    const api = await startApi(() => ({ json: { response: 'OK', vigente } }));
    const result = await runNode([join(ROOT, 'build/noterp/main.mjs'), 'doctor'], {
      env: { BASE_URL: api.origin, SUBSCRIPTION_TOKEN: TOKEN },
    });
    api.close();
    expect([result.code, statuses(result).subscription]).toEqual(
      vigente ? [0, 'ok'] : [1, 'failed'],
    );
    expect(result.stdout + result.stderr).not.toContain(TOKEN);
  });

  test.for([
    [{ TRANSPORT: 'http' }, 'Set MCP_BEARER_TOKEN'],
    [{ TRANSPORT: 'sse', MCP_BEARER_TOKEN: 'a-token', PORT: 'eighty' }, 'PORT is'],
    [{ MCP_TOOLS: 'some' }, 'MCP_TOOLS is'],
  ])('fails with %j, since the server would not start', async ([env, cause]) => {
    expect(await run('doctor', { env })).toMatchObject({
      code: 1,
      stdout: expect.stringContaining(cause),
    });
  });

  test('fails with no address, and with one where nothing listens', async () => {
    const unset = await runNode([shop.entry, 'doctor']);
    expect(unset.code).toBe(1);
    expect(statuses(unset)).toMatchObject({ TOKEN: 'warning', API: 'failed' });
    const gone = await run('doctor', {
      respond: (_, response) => void response.destroy(),
      env: { TOKEN: '<TOKEN>' },
    });
    expect(statuses(gone)).toMatchObject({ TOKEN: 'failed', API: 'failed' });
  });
});

describe.concurrent('mcp config', () => {
  const reference = (text) => `$\{${text}}`;
  test.for([
    ['claude-desktop', (config) => config.mcpServers.shop.env, '<TOKEN>'],
    ['claude-code', (config) => config.mcpServers.shop.env, reference('TOKEN:-')],
    ['cursor', (config) => config.mcpServers.shop.env, reference('env:TOKEN')],
    [
      'vscode',
      (config) => config.inputs[0].password && config.servers.shop.env,
      reference('input:shop-token'),
    ],
    ['opencode', (config) => config.mcp.shop.environment, '{env:TOKEN}'],
  ])('%s gets a placeholder for the secret', async ([client, envOf, placeholder]) => {
    const { stdout } = await runNode([shop.entry, 'mcp', 'config', client], {
      env: { ...shop.env, MCP_ACCESS: 'read' },
    });
    expect(envOf(JSON.parse(stdout))).toEqual({
      TRANSPORT: 'stdio',
      MCP_ACCESS: 'read',
      BASE_URL: shop.api.origin,
      TOKEN: placeholder,
      XDG_DATA_HOME: cleanEnv().XDG_DATA_HOME,
    });
    expect(stdout).toContain(JSON.stringify(shop.entry));
  });

  test("an address with a password is not shown, and the env file's variables are left to the file", async () => {
    writeFiles(shop.project, { 'shop.env': `TOKEN=${TOKEN}` });
    const { stdout } = await run('mcp config claude-desktop', {
      env: {
        TOKEN: undefined,
        ENV_FILE: 'shop.env',
        SHOP_DATA_DIR: 'data',
        BASE_URL: 'http://me:hunter2@127.0.0.1',
      },
    });
    expect(JSON.parse(stdout).mcpServers.shop.env).toEqual({
      TRANSPORT: 'stdio',
      ENV_FILE: join(shop.project, 'shop.env'),
      SHOP_DATA_DIR: join(shop.project, 'data'),
      BASE_URL: '<BASE_URL>',
      XDG_DATA_HOME: cleanEnv().XDG_DATA_HOME,
    });
  });
});

test("only an app inside build/APP reads the .env two folders up, and never the working folder's", async () => {
  const folder = scratchProject({ '.env': 'MCP_ACCESS=read' });
  const helpFrom = async (place) => {
    cpSync(join(shop.entry, '..'), join(folder, place), { recursive: true });
    return (await runNode([join(folder, place, 'main.mjs'), '--help'], { cwd: folder })).stdout;
  };
  expect(await helpFrom('build/shop')).not.toContain('back-office');
  expect(await helpFrom('opt/shop')).toContain('back-office');
});

test("the project's .env holds where build/ is a link, and for the built service", async () => {
  const [linked, copied] = [
    scratchProject({ '.env': 'MCP_ACCESS=read' }),
    scratchProject({ '.env': 'MCP_ACCESS=read' }),
  ];
  symlinkSync(join(shop.project, 'build'), join(linked, 'build'), 'junction');
  expect(
    (await runNode([join(linked, 'build/shop/main.mjs'), 'doctor'], { env: shop.env })).stdout,
  ).toContain('read access');

  cpSync(join(shop.project, 'build'), join(copied, 'build'), { recursive: true });
  writeFiles(copied, {
    'write.mjs': `import { createService } from './build/shop/service.mjs';
      await createService().stockItemCreate().catch(({ code }) => console.log(code));`,
  });
  expect((await runNode([join(copied, 'write.mjs')], { env: shop.env })).stdout).toBe(
    'forbidden\n',
  );
});

test('the built service pages with an iterator, and an open connection does not keep its process alive', async () => {
  const api = await startApi((request, response) => {
    // The server would otherwise close the idle connection itself.
    response.socket.server.keepAliveTimeout = 0;
    return answer(request);
  });
  writeFiles(shop.project, {
    'ids.mjs': `import { createService } from './build/shop/service.mjs';
      for await (const { id } of createService().iterate.stockItemList()) console.log(JSON.stringify(id));`,
  });
  const result = await runNode(['ids.mjs'], { cwd: shop.project, env: { BASE_URL: api.origin } });
  api.close();
  expect(result).toEqual({ code: 0, stdout: '1\n2\n"9007199254740993"\n', stderr: '' });
});
