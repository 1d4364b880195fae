// Large files through the CLI.
import { randomBytes } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { afterAll, expect, test } from 'vitest';
import { runNode, scratchProject } from '../support/project.js';
import { fileReply, formOf, LARGE, startArchive, TOKEN } from './archive.js';

const BYTES = randomBytes(LARGE);
const cwd = scratchProject({ 'large.zip': BYTES, 'kept.txt': 'old' });
const temporary = scratchProject();
const archive = await startArchive();
afterAll(() => archive.api.close());

async function run(words, { env = {}, input = '' } = {}) {
  const options = { cwd, input, env: { ...archive.env, TMPDIR: temporary, ...env } };
  const outcome = await runNode([archive.entry, 'box', ...words.split(' ')], options);
  expect(readdirSync(temporary)).toEqual([]);
  return outcome;
}

test('a file and standard input are sent whole, and again after a 307', async () => {
  archive.replies.parts = { status: 307, headers: { location: '/v1/moved' } };
  const { stderr, code } = await run('scan upload --scans @large.zip --scans -', { input: BYTES });
  expect(code, stderr).toBe(0);
  const files = (await formOf(archive.api.requests.at(-1))).getAll('scans');
  expect(files[0]).toMatchObject({ name: 'large.zip', type: 'application/zip' });
  for (const file of files) expect(BYTES.equals(Buffer.from(await file.arrayBuffer()))).toBe(true);
  expect(files).toHaveLength(2);
});

test('a path inside JSON opens no file', async () => {
  const { code, stderr } = await run('scan upload --scans [{"path":"kept.txt"}]');
  expect([code, stderr]).toEqual([2, expect.stringContaining('given as @path')]);
});

test('a download may be larger than a reply, up to its own limit', async () => {
  archive.replies.it = {
    body: gzipSync(BYTES, { level: 1 }),
    headers: { 'content-encoding': 'gzip', 'content-type': 'application/zip' },
  };
  const env = { MAX_REPLY_BYTES: '1000' };
  expect((await run('file get it --output-file new.zip', { env })).code).toBe(0);
  expect(readFileSync(join(cwd, 'new.zip')).equals(BYTES)).toBe(true);
  const limited = await run('file get it', { env: { MAX_FILE_BYTES: `${LARGE - 1}` } });
  expect(limited).toMatchObject({
    code: 1,
    stdout: '',
    stderr: expect.stringContaining('MAX_FILE_BYTES'),
  });
});

test('a pipe or a file gets all of a download or none of it', async () => {
  const text = 'a'.repeat(LARGE);
  archive.replies.it = fileReply(text, 'text/plain');
  expect((await run('file get it')).stdout === text).toBe(true);
  archive.replies.it = fileReply(`${text} ${TOKEN}`, 'text/plain');
  const before = readdirSync(cwd);
  for (const words of ['file get it', 'file get it --output-file kept.txt'])
    expect(await run(words)).toMatchObject({ code: 1, stdout: '' });
  expect([readdirSync(cwd), readFileSync(join(cwd, 'kept.txt'), 'utf8')]).toEqual([before, 'old']);
});
