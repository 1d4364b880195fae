import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { readEnvironment } from '../../runtime/node/environment.js';
import { scratchProject } from '../support/project.js';

afterEach(() => vi.unstubAllEnvs());

test('a .env saved on Windows reads like a clean one, and the real environment wins', async () => {
  vi.stubEnv('SAMPLE_B', 'real');
  const env = await readEnvironment(
    scratchProject({
      '.env': '\ufeffSAMPLE_A=clé\r\nSAMPLE_B=file\r\nexport SAMPLE_C = "a#b"\r\n',
    }),
  );
  expect(env).toMatchObject({ SAMPLE_A: 'clé', SAMPLE_B: 'real', SAMPLE_C: 'a#b' });
});

test("ENV_FILE replaces the project's file, and must exist", async () => {
  const folder = scratchProject({
    '.env': 'SAMPLE_A=project\nSAMPLE_B=project',
    'other.env': 'SAMPLE_A=other',
  });
  vi.stubEnv('ENV_FILE', join(folder, 'other.env'));
  const env = await readEnvironment(folder);
  expect([env.SAMPLE_A, env.SAMPLE_B]).toEqual(['other', undefined]);
  vi.stubEnv('ENV_FILE', join(folder, 'missing.env'));
  await expect(readEnvironment(folder)).rejects.toThrow('missing.env');
});

test('a UTF-16 file is refused by name, not read as empty', async () => {
  await expect(
    readEnvironment(scratchProject({ '.env': Buffer.from('\ufeffTOKEN=a', 'utf16le') })),
  ).rejects.toThrow('UTF-8');
});
