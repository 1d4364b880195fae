import {
  existsSync,
  mkdirSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { encryptedStore } from '../../runtime/core/stores/encrypted.js';
import { withFolderLock } from '../../runtime/node/stores/folder-lock.js';
import { scratchProject } from '../support/project.js';
import { inProcess, open, openStore, STORE_KEY, testStore } from './contract.js';

const newUrl = () => pathToFileURL(join(scratchProject(), 'my state')).href;
afterEach(() => void vi.restoreAllMocks());

async function openFolder() {
  const root = scratchProject();
  const url = pathToFileURL(root).href;
  return { url, folder: join(root, 'shop'), store: await open(url, 'shop') };
}

testStore(newUrl);

describe('the folder', () => {
  test('is not made until something is stored, and then is private', async () => {
    const { store, folder } = await openFolder();
    const secrets = encryptedStore(store, 'shop');
    await Promise.all([secrets.get('k'), secrets.delete('k'), secrets.keys(''), store.close()]);
    expect(existsSync(folder)).toBe(false);
    mkdirSync(folder, { mode: 0o755 });
    await secrets.set('k', 'v');
    for (const name of ['.', ...readdirSync(folder)])
      expect(statSync(join(folder, name)).mode & 0o077).toBe(0);
  });

  test.runIf(process.platform === 'linux')("is in the user's data folder by default", async () => {
    const HOME = scratchProject();
    const write = (url) => inProcess(url, 'shop', "await store.set('k', 'v')", { HOME }).output;
    await Promise.all([write(undefined), write('file:~/mine')]);
    for (const folder of ['.local/share/capsmith/shop', 'mine/shop'])
      expect(existsSync(join(HOME, folder))).toBe(true);
  });

  test('that cannot be written is named, and reads as empty', async () => {
    const { store, folder } = await openFolder();
    writeFileSync(folder, 'A file is in the way.');
    expect(await store.get('k')).toBeUndefined();
    await expect(store.set('k', 'v')).rejects.toMatchObject({
      code: 'unavailable',
      message: expect.stringMatching(/^Cannot write to the store at .*shop: .*STORE_URL/),
    });
    rmSync(folder);
    expect(await store.set('k', 'v')).toBe(true);
  });

  test('loses its expired files, and what a dead writer left', async () => {
    const { store, folder } = await openFolder();
    await store.set('kept', 'v');
    for (const key of ['a', 'b']) await store.set(key, 'v', { ttlMs: 1000 });
    await store.close();
    mkdirSync(join(folder, 'locks', `${Date.now()}-dead`));
    vi.spyOn(Date, 'now').mockReturnValue(Date.now() + 3_600_000);
    await store.increment('n', 1000);
    await store.close();
    expect(readdirSync(folder).filter((name) => name.endsWith('.json'))).toHaveLength(2);
    expect(readdirSync(join(folder, 'locks'))).toEqual([]);
  });

  test('loses what a failed write without the lock left, and is made again for one', async () => {
    const { store, folder } = await openFolder();
    const write = () => store.set('k', 'v', { mayBeLost: true });
    const listFiles = () => readdirSync(folder, { recursive: true }).sort();
    await write();
    await store.close();
    rmSync(folder, { recursive: true });
    await write();
    const before = listFiles();
    const entry = join(folder, before[0]);
    rmSync(entry);
    mkdirSync(entry);
    await expect(write()).rejects.toMatchObject({ code: 'unavailable' });
    rmSync(entry, { recursive: true });
    vi.spyOn(Date, 'now').mockReturnValue(Date.now() + 60_000);
    await store.set('k', 'v');
    expect(listFiles()).toEqual(before);
  });

  test('is not changed by a writer whose lock was taken away, until it has it again', async () => {
    const root = scratchProject();
    let attempts = 0;
    const landed = await withFolderLock(join(root, 'locks'), (own) => {
      writeFileSync(join(own, 'new'), '');
      if (++attempts === 1) rmSync(own, { recursive: true });
      renameSync(join(own, 'new'), join(root, 'entry'));
      return attempts;
    });
    expect(landed).toBe(2);
  });
});

test.each([
  ['/var/lib/shop', /not a URL/],
  ['postgres://u:hunter2@127.0.0.1', /unknown kind/],
  ['file://elsewhere/state', /no folder/],
  ['redis://:hunter2#@127.0.0.1', /not a URL/],
  ['redis://:hunter2%@127.0.0.1', /%25/],
  ['redis://127.0.0.1?password=hunter2', /query/],
  ['redis://127.0.0.1/shop', /database number/],
  ['redis:hunter2', /no host/],
])('STORE_URL=%s is refused, and not shown', async (url, fault) => {
  const error = await openStore(url, 'shop').catch((thrown) => thrown);
  expect(error).toMatchObject({ code: 'misconfigured', message: expect.stringMatching(fault) });
  expect(error.message).not.toContain('hunter2');
});

describe('secrets', () => {
  test('need no key in a folder, where all who start at once agree on one', async () => {
    const { store, folder } = await openFolder();
    const [one, other] = [1, 2].map(() => encryptedStore(store, 'shop'));
    for (const _ of ['a new folder', 'one that was deleted']) {
      await Promise.all([one.set('a', 'token-a'), other.set('b', 'token-b')]);
      expect([await other.get('a'), await one.get('b')]).toEqual(['token-a', 'token-b']);
      expect(await store.get('secret:a')).not.toContain('token');
      await store.close();
      rmSync(folder, { recursive: true });
      expect(await other.get('a')).toBeUndefined();
    }
  });

  test('open only under their own key, app and STORE_KEY', async () => {
    const { store } = await openFolder();
    const secrets = encryptedStore(store, 'shop', STORE_KEY);
    await secrets.set('ana', 'token');
    expect(await secrets.get('ana')).toBe('token');
    const stored = await store.get('secret:ana');
    await store.set('secret:bo', stored);
    await store.set('secret:plain', 'token');
    await store.set('secret:newer', stored.replace('v1:', 'v2:'));
    for (const read of [
      () => secrets.get('bo'),
      () => secrets.get('plain'),
      () => encryptedStore(store, 'other', STORE_KEY).get('ana'),
      () => encryptedStore(store, 'shop', `${STORE_KEY}!`).get('ana'),
      () => encryptedStore(store, 'shop').get('ana'),
    ])
      await expect(read()).rejects.toThrow(/cannot be decrypted/);
    await expect(secrets.get('newer')).rejects.toThrow(/newer version/);
    expect(await secrets.delete('bo')).toBe(true);
    expect(() => encryptedStore(store, 'shop', 'short')).toThrow(/at least 32/);
  });

  test('in the format v1 stay readable', async () => {
    const { store } = await openFolder();
    await store.set(
      'secret:ana',
      'v1:{"ciphertext":"h2CSvIg","iv":"CZbx7yXrzW1RkQb1","tag":"Xi5SW81zWBDlmHLZtZ63jg","protected":"eyJhbGciOiJkaXIiLCJlbmMiOiJBMjU2R0NNIn0"}',
    );
    expect(await encryptedStore(store, 'shop', STORE_KEY).get('ana')).toBe('token');
  });
});
