// MCP_FILES_DIR, through real clients.
import { execFileSync } from 'node:child_process';
import { randomBytes, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { linkSync, readdirSync, readFileSync, symlinkSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll, describe, expect, test } from 'vitest';
import { connect, connectTo, startServer, textOf } from '../support/mcp.js';
import { scratchProject, writeFiles } from '../support/project.js';
import { fileReply, formOf, LARGE, startArchive, TOKEN } from './archive.js';

const SCAN = randomBytes(700_000);
const outside = scratchProject({ 'private.txt': 'private', 'linked.txt': 'private' });
const folder = scratchProject({
  'scan.png': SCAN,
  'año/informe final.csv': 'a;b\n',
  '.env': 'X=1',
  'settings.txt': `TOKEN=${TOKEN}`,
});
symlinkSync(join(outside, 'private.txt'), join(folder, 'link.txt'));
symlinkSync(outside, join(folder, 'door'));
symlinkSync(join(folder, '.env'), join(folder, 'env.txt'));
symlinkSync(join(folder, 'scan.png'), join(folder, 'latest.png'));
symlinkSync(join(outside, 'new.pdf'), join(folder, 'dangling.pdf'));
linkSync(join(outside, 'linked.txt'), join(folder, 'hard.txt'));
execFileSync('mkfifo', [join(folder, 'pipe')]);
const archive = await startArchive();
const env = { ...archive.env, MCP_FILES_DIR: folder, MCP_SCRIPTS: 'on', API_RETRIES: '0' };
const agent = await connect(archive.entry, { env });
afterAll(() => archive.api.close());

const sent = () => archive.api.requests.at(-1);
const linkIn = (result) => result.content.find(({ type }) => type === 'resource_link');
const savedBy = (result) => {
  expect(linkIn(result), textOf(result)).toBeDefined();
  return readFileSync(fileURLToPath(linkIn(result).uri));
};
const download = (reply, { tool = 'box_file_get', client = agent } = {}) => {
  archive.replies.it = reply;
  return client.call(tool, { name: 'it' });
};
/** Gives the message of a call that must fail, and must leave no file. */
async function refused(call) {
  const before = readdirSync(folder);
  const result = await call();
  expect(result.isError, textOf(result)).toBe(true);
  expect(readdirSync(folder)).toEqual(before);
  return textOf(result);
}

describe('uploads', () => {
  test('a file is listed with a path, and only where there is a folder', async () => {
    const fileIn = async (client) =>
      (await client.tools()).find(({ name }) => name === 'box_scan_upload').inputSchema.properties
        .scans.items;
    expect(await fileIn(agent)).toMatchObject({ properties: { path: {}, base64: {} } });
    expect((await fileIn(agent)).required).toBeUndefined();
    const plain = await connect(archive.entry, { env: archive.env });
    expect((await fileIn(plain)).properties.path).toBeUndefined();
    expect((await plain.call('box_raw_upload', { body: { path: 'scan.png' } })).isError).toBe(true);
    await plain.close();
  });

  test.each(['scan.png', './latest.png', join(folder, 'scan.png'), `file://${folder}/scan.png`])(
    '%s is sent as the whole body',
    async (path) => {
      expect(
        (await agent.call('box_raw_upload', { body: { path, base64: '' } })).isError,
      ).toBeFalsy();
      expect(sent().body.equals(SCAN)).toBe(true);
      expect(sent().headers).toMatchObject({
        'content-type': 'image/png',
        'content-length': '700000',
      });
    },
  );

  test('paths and base64 mix in one multipart body', async () => {
    const scans = [
      { path: 'año/informe final.csv' },
      { base64: 'aGk=', filename: 'hi.txt' },
      { path: 'scan.png', filename: 'other.bin', contentType: 'image/x-raw' },
    ];
    await agent.call('box_scan_upload', { title: 'Three', scans });
    const form = await formOf(sent());
    expect(form.get('title')).toBe('Three');
    expect(form.getAll('scans').map(({ name, type, size }) => [name, type, size])).toEqual([
      ['informe final.csv', 'text/csv', 4],
      ['hi.txt', 'application/octet-stream', 2],
      ['other.bin', 'image/x-raw', 700_000],
    ]);
  });

  test('a path that is not a file argument stays data', async () => {
    await agent.call('box_note_create', { place: { path: 'scan.png' } });
    expect(JSON.parse(sent().body)).toEqual({ place: { path: 'scan.png' } });
  });

  test.each([
    [{ path: `../${outside.split('/').at(-1)}/private.txt` }, 'there is no file'],
    [{ path: join(outside, 'private.txt') }, 'there is no file'],
    [{ path: 'link.txt' }, 'there is no file'],
    [{ path: 'door/private.txt' }, 'there is no file'],
    [{ path: '.env' }, 'there is no file'],
    [{ path: 'env.txt' }, 'there is no file'],
    [{ path: 'pipe' }, 'there is no file'],
    [{ path: 'año' }, 'there is no file'],
    [{ path: 'scan.png\0' }, 'there is no file'],
    [{ path: 'scan.pgn' }, 'Did you mean "scan.png"?'],
    [{ path: 'hard.txt' }, 'hard link'],
    [{ path: 'settings.txt' }, "this app's secrets"],
    [{ path: 'scan.png', base64: 'aGk=' }, 'both path and base64'],
    [{ filename: 'scan.png' }, 'needs path or base64'],
  ])('%j is refused', async (body, reason) => {
    const { length } = archive.api.requests;
    expect(await refused(() => agent.call('box_raw_upload', { body }))).toContain(reason);
    expect(archive.api.requests).toHaveLength(length);
  });

  test('a large file with a secret never arrives', async () => {
    writeFiles(folder, {
      'dump.bin': Buffer.concat([Buffer.alloc(LARGE - 5), Buffer.from(TOKEN)]),
    });
    const { length } = archive.api.requests;
    const upload = () => agent.call('box_raw_upload', { body: { path: 'dump.bin' } });
    expect(await refused(upload)).toContain("this app's secrets");
    expect(archive.api.requests).toHaveLength(length);
  });

  test('a script uploads by path, and its downloads stay bytes', async () => {
    archive.replies.it = fileReply(Buffer.alloc(LARGE, 1));
    const before = readdirSync(folder);
    const code = `await api.box.raw.upload({ body: { path: 'scan.png' } });
      await api.box.raw.upload({ body: await api.box.file.get({ name: 'it' }) });`;
    const result = await agent.call('catalog_script_execute', { code });
    expect(result.isError, textOf(result)).toBeFalsy();
    expect(archive.api.requests.slice(-3).map(({ body }) => body.length)).toEqual([
      700_000,
      0,
      LARGE,
    ]);
    expect(readdirSync(folder)).toEqual(before);
  });
});

describe('downloads', () => {
  test.each([80_000, LARGE])('%i bytes are saved, and can be uploaded again', async (size) => {
    const bytes = randomBytes(size);
    const result = await download(fileReply(bytes));
    expect(savedBy(result).equals(bytes)).toBe(true);
    expect(linkIn(result)).toMatchObject({ mimeType: 'application/pdf', size });
    await agent.call('box_raw_upload', { body: { path: JSON.parse(textOf(result)).saved.path } });
    expect(sent().body.equals(bytes)).toBe(true);
  });

  test.each([
    ['attachment; filename="../../up.pdf"', 'up.pdf'],
    ['attachment; filename="C:\\\\Users\\\\win.pdf"', 'win.pdf'],
    ["attachment; filename=a.pdf; filename*=UTF-8''..%2Fn%C3%B3mina.pdf", 'nómina.pdf'],
    ['attachment; filename=".bashrc"', 'bashrc'],
    ['attachment; filename="scan.png"', 'scan-2.png'],
    ['attachment; filename="dangling.pdf"', 'dangling-2.pdf'],
    ['attachment; filename="nul.txt"', '_nul.txt'],
    [`attachment; filename="${TOKEN}.pdf"`, '[masked].pdf'],
    [`attachment; filename="${'x'.repeat(400)}.pdf"`, `${'x'.repeat(150)}.pdf`],
  ])('%s is saved as %s', async (disposition, name) => {
    await download(fileReply('%PDF', 'application/pdf', disposition));
    expect(readFileSync(join(folder, name), 'utf8')).toBe('%PDF');
    expect(readFileSync(join(folder, 'scan.png')).equals(SCAN)).toBe(true);
    expect(readdirSync(outside).sort()).toEqual(['linked.txt', 'private.txt']);
  });

  test('downloads of one name at one time each get a file', async () => {
    const reply = fileReply('%PDF', 'application/pdf', 'attachment; filename=same.pdf');
    const results = await Promise.all(Array.from({ length: 25 }, () => download(reply)));
    expect(new Set(results.map((result) => linkIn(result).uri)).size).toBe(25);
  });

  test('text that is named as a file is shown, and saved in its own encoding', async () => {
    const bytes = Buffer.from('año;1\r\n', 'latin1');
    const result = await download(fileReply(bytes, 'text/csv; charset=iso-8859-1', 'attachment'));
    expect(result.content[0].text).toBe('año;1\r\n');
    expect(savedBy(result)).toEqual(bytes);
  });

  test('an image is shown too, long text is saved, and data is not', async () => {
    const image = await download(fileReply(Buffer.from([137, 0, 1]), 'image/png'));
    expect(image.content.map(({ type }) => type)).toEqual(['image', 'resource_link', 'text']);
    expect(savedBy(await download(fileReply('a'.repeat(50_000), 'text/plain')))).toHaveLength(
      50_000,
    );
    expect(linkIn(await download(fileReply('short', 'text/plain')))).toBeUndefined();
    const json = fileReply('{"a":1}', 'application/json', 'inline;filename=f.txt');
    expect((await download(json)).content).toEqual([{ type: 'text', text: '{"a":1}' }]);
  });

  test('a download that breaks off leaves nothing', async () => {
    const cut = (response) => {
      response.writeHead(200, { 'content-type': 'application/pdf', 'content-length': LARGE + 1 });
      response.write(Buffer.alloc(LARGE), () => response.destroy());
    };
    expect(await refused(() => download(cut))).toContain('was lost');
  });

  test('a secret is found across two pieces of a large file, and no file is left', async () => {
    const split = (response) => {
      response.writeHead(200, { 'content-type': 'application/zip' });
      response.write(Buffer.concat([Buffer.alloc(LARGE), Buffer.from(TOKEN.slice(0, 9))]), () =>
        setTimeout(() => response.end(TOKEN.slice(9)), 100),
      );
    };
    expect(await refused(() => download(split))).toContain("this app's secrets");
  });

  test('text that was masked or withheld is not saved', async () => {
    const masked = await download(fileReply(`key ${TOKEN}`, 'text/plain', 'attachment'));
    expect([linkIn(masked), textOf(masked)]).toEqual([
      undefined,
      expect.stringContaining('not saved'),
    ]);
    const json = fileReply('{"salary":9}', 'application/json', 'attachment; filename=a.json');
    expect(linkIn(await download(json, { tool: 'box_staff_get' }))).toBeUndefined();
    const csv = fileReply(
      `name,salary\n${`${'a'.repeat(997)},1\n`.repeat(9500)}`,
      'text/csv',
      'attachment',
    );
    expect(await refused(() => download(csv, { tool: 'box_staff_get' }))).toContain('withholds');
  });
});

describe('addresses that the API gave', () => {
  const fetchAt = (url) => agent.call('catalog_file_download', { url });
  const given = async (json) => {
    await download({ json });
    archive.replies['7'] = fileReply('%PDF-7');
  };

  test('one on its origin is fetched with the credential, also outside the base path', async () => {
    const url = `${archive.api.origin}/attachments/7?v=2`;
    await given({ browser_download_url: url, href: '/static/7' });
    expect(`${savedBy(await fetchAt(url))}`).toBe('%PDF-7');
    expect(sent()).toMatchObject({
      url: '/attachments/7?v=2',
      headers: { authorization: `Bearer ${TOKEN}` },
    });
    expect(`${savedBy(await fetchAt('/static/7'))}`).toBe('%PDF-7');
  });

  test('no other is', async () => {
    const { origin } = archive.api;
    const other = `${origin.replace('127.0.0.1', 'localhost')}/a/7`;
    await given({ other, hidden: `${origin}/v1/vault/7`, text: `See ${origin}/prose/7` });
    const { length } = archive.api.requests;
    for (const url of [other, `${origin}/v1/vault/7`, `${origin}/prose/7`, `${origin}/guess/7`])
      expect(await refused(() => fetchAt(url))).toContain('Nothing was sent');
    expect(archive.api.requests).toHaveLength(length);
  });

  test('nor is one whose operation the policy would not run unasked', async () => {
    const urls = ['asked', 'denied', '7'].map((name) => `${archive.api.origin}/v1/files/${name}`);
    await given(urls);
    for (const url of urls.slice(0, 2))
      expect(await refused(() => fetchAt(url))).toContain('Nothing was sent');
    expect(`${savedBy(await fetchAt(urls[2]))}`).toBe('%PDF-7');
  });

  test('neither a redirect nor a method override makes it another operation', async () => {
    const [moved, override] = ['/a/moved', '/a/7?_method=DELETE'].map(
      (path) => archive.api.origin + path,
    );
    await given({ moved, override });
    archive.replies.moved = { status: 302, headers: { location: '/v1/vault/7' } };
    for (const url of [moved, override])
      expect(await refused(() => fetchAt(url))).toContain('another operation');
    expect(sent().url).toBe('/a/moved');
  });

  test("data is refused, and an operation's withheld fields stay withheld", async () => {
    const [data, staff] = ['/v1/other/data', '/v1/staff/list'].map(
      (path) => archive.api.origin + path,
    );
    await given([data, staff]);
    archive.replies.list = fileReply('name,salary\na,1\n', 'text/csv', 'attachment');
    expect(await refused(() => fetchAt(data))).toContain('gives data');
    expect(await refused(() => fetchAt(staff))).toContain('withholds');
  });
});

test("web callers share the folder's files, and not their downloads or addresses", async () => {
  const tokens = ['token-of-the-first', 'token-of-the-second'];
  const { url } = await startServer(archive.entry, { ...env, MCP_BEARER_TOKEN: tokens.join() });
  const [first, second] = await Promise.all(
    tokens.map((token, index) => connectTo(url, { token, client: `v${index + 1}` })),
  );
  const result = await download(fileReply('%PDF-own'), { client: first });
  const { path, uri } = JSON.parse(textOf(result)).saved;
  const upload = async (client, file) =>
    !(await client.call('box_raw_upload', { body: { path: file } })).isError;
  symlinkSync(join(folder, path), join(folder, 'shortcut.pdf'));
  writeFiles(folder, { 'common.txt': 'common' });
  expect([await upload(first, path), await upload(second, 'common.txt')]).toEqual([true, true]);
  for (const file of [path, uri, 'shortcut.pdf']) expect(await upload(second, file)).toBe(false);

  const { contents } = await first.client.readResource({ uri });
  expect(atob(contents[0].blob)).toBe('%PDF-own');
  await expect(second.client.readResource({ uri })).rejects.toThrow('no file');

  const address = `${archive.api.origin}/attachments/8`;
  await download({ json: { url: address } }, { client: first });
  expect(textOf(await second.call('catalog_file_download', { url: address }))).toContain(
    'Only an address',
  );
});

const listVisible = (path) =>
  readdirSync(path, { recursive: true }).filter((name) => /\.(?:pdf|bin|partial)$/.test(name));

test("past its bound the folder loses its oldest downloads, and none of the user's files", async () => {
  const bounded = scratchProject({ 'own.bin': Buffer.alloc(5000) });
  const settings = { env: { ...env, MCP_FILES_DIR: bounded, MAX_FILES_DIR_BYTES: '2500' } };
  const save = (client, name, size = 1000) =>
    download(fileReply('x'.repeat(size), 'application/pdf', `attachment; filename=${name}`), {
      client,
    });
  const first = await connect(archive.entry, settings);
  for (const name of ['edited.pdf', 'old.pdf']) await save(first, name);
  await first.close();
  writeFiles(bounded, { 'edited.pdf': 'my notes' });
  const second = await connect(archive.entry, settings);
  for (const name of ['b.pdf', 'c.pdf']) await save(second, name);
  expect(textOf(await save(second, 'huge.pdf', 3000))).toContain('MAX_FILES_DIR_BYTES');
  await second.close();
  expect(listVisible(bounded)).toEqual(['b.pdf', 'c.pdf', 'edited.pdf', 'own.bin']);
});

test("a start removes what a killed server left, and keeps a running one's", async () => {
  const shared = scratchProject({ '.notes.partial': 'mine', [`.${randomUUID()}.partial`]: 'old' });
  for (const name of readdirSync(shared)) utimesSync(join(shared, name), 0, 0);
  const settings = { ...env, MCP_FILES_DIR: shared };
  const server = await startServer(archive.entry, settings);
  archive.replies.it = (response) => {
    response.writeHead(200, { 'content-type': 'application/pdf' }).write(Buffer.alloc(LARGE));
  };
  const params = { name: 'box_file_get', arguments: { name: 'it' } };
  server.post('/mcp', { jsonrpc: '2.0', id: 1, method: 'tools/call', params }).catch(() => {});
  const isWriting = () => listVisible(shared).some((name) => name.startsWith('callers'));
  await expect.poll(isWriting, { timeout: 20_000 }).toBe(true);
  const listAfterStart = async () => {
    await (await connect(archive.entry, { env: settings })).close();
    return listVisible(shared);
  };
  expect(await listAfterStart()).toHaveLength(2);
  server.child.kill('SIGKILL');
  await once(server.child, 'exit');
  expect(await listAfterStart()).toEqual(['.notes.partial']);
});

test('a client from before resource links is told the path in text', async () => {
  const { post } = await startServer(archive.entry, env);
  archive.replies.it = fileReply('%PDF');
  const params = { name: 'box_file_get', arguments: { name: 'it' } };
  const answer = await post('/mcp', { jsonrpc: '2.0', id: 1, method: 'tools/call', params });
  const { content } = (await answer.json()).result;
  expect(content).toEqual([{ type: 'text', text: expect.stringContaining('"saved"') }]);
});
