// What every store must do. Each kind of store runs this suite, given a way to make a fresh URL.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { describe, expect, onTestFinished, test } from 'vitest';
import { withLock } from '../../plugins/oauth/lock.js';
import { openRedis } from '../../plugins/redis/node/redis.js';
import { encryptedStore } from '../../runtime/core/stores/encrypted.js';
import { openStore as openFolder } from '../../runtime/node/stores/open.js';
import { ROOT } from '../support/project.js';

export const STORE_KEY = 'a key of thirty-two characters or more';

export const openStore = async (url, app) =>
  url?.startsWith('redis') ? openRedis(url, app) : openFolder(url, app);

/** A store that is closed when the test ends. */
export async function open(url, app = randomUUID()) {
  const store = await openStore(url, app);
  onTestFinished(() => store.close());
  return store;
}

/** Runs `code` in another process, with `store` and `withLock`. It never closes the store. */
export function inProcess(url, app, code, env = {}) {
  const module = (path) => JSON.stringify(pathToFileURL(join(ROOT, 'dist/runtime', path)));
  const [opener, file] = url?.startsWith('redis')
    ? ['openRedis', '../plugins/redis/node/redis.js']
    : ['openStore', 'node/stores/open.js'];
  const program = `
    import { ${opener} as openStore } from ${module(file)};
    import { withLock } from ${module('../plugins/oauth/lock.js')};
    const store = await openStore(${JSON.stringify(url)}, ${JSON.stringify(app)});
    ${code}`;
  const child = spawn(process.execPath, ['--input-type=module', '--eval', program], {
    env,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  onTestFinished(() => void child.kill('SIGKILL'));
  let text = '';
  child.stdout.on('data', (chunk) => {
    text += chunk;
  });
  return { child, output: once(child, 'close').then(() => text.trim()) };
}

export function testStore(newUrl) {
  describe.each([
    ['plain', (store) => store],
    ['encrypted', (store) => encryptedStore(store, 'shop', STORE_KEY)],
  ])('%s entries', (_, wrap) => {
    const fresh = async () => wrap(await open(newUrl()));

    test('any text is a key or a value, and a prefix is only text', async () => {
      const store = await fresh();
      const keys = ['', 'a', 'A', '../up', 'a*', 'a[b]?\\', 'año\n\0😀', 'k'.repeat(5000)];
      for (const key of keys) expect(await store.set(key, `\ufeff${key}`)).toBe(true);
      for (const key of keys) expect(await store.get(key)).toBe(`\ufeff${key}`);
      expect((await store.keys('')).sort()).toEqual(keys.toSorted());
      for (const prefix of ['a*', 'a[b]?\\']) expect(await store.keys(prefix)).toEqual([prefix]);
      for (const value of ['', 'x'.repeat(1_000_000)]) {
        await store.set('a', value);
        expect(await store.get('a')).toBe(value);
      }
      expect(await store.get('missing')).toBeUndefined();
    });

    test('a condition decides whether it is written or deleted', async () => {
      const store = await fresh();
      expect(await store.set('k', 'x', { ifValue: '' })).toBe(false);
      expect(await store.set('k', '', { ifAbsent: true })).toBe(true);
      expect(await store.set('k', 'x', { ifAbsent: true })).toBe(false);
      expect(await store.set('k', 'x', { ifValue: 'other' })).toBe(false);
      expect(await store.set('k', 'one', { ifValue: '' })).toBe(true);
      expect(await store.delete('k', '')).toBe(false);
      expect(await store.get('k')).toBe('one');
      expect(await store.delete('k', 'one')).toBe(true);
      expect(await store.delete('k')).toBe(false);
      expect(await store.get('k')).toBeUndefined();
    });

    test('an expired entry is absent in every way, and a later write sets its own time', async () => {
      const store = await fresh();
      for (const key of ['a', 'b', 'c']) await store.set(key, 'old', { ttlMs: 20.5 });
      await store.set('c', 'kept');
      await store.set('d', 'kept', { ttlMs: 600_000 });
      await sleep(40);
      expect(await store.get('a')).toBeUndefined();
      expect((await store.keys('')).sort()).toEqual(['c', 'd']);
      expect(await store.delete('a')).toBe(false);
      expect(await store.set('b', 'new', { ifValue: 'old' })).toBe(false);
      expect(await store.set('b', 'new', { ifAbsent: true })).toBe(true);
    });
  });

  test('a count keeps the time that it started with', async () => {
    const store = await open(newUrl());
    expect([await store.increment('n', 600_000), await store.increment('n', 1)]).toEqual([1, 2]);
    await store.increment('brief', 1);
    await sleep(20);
    expect([await store.increment('n', 1), await store.increment('brief', 1)]).toEqual([3, 1]);
  });

  test("apps do not see each other's entries", async () => {
    const url = newUrl();
    await (await open(url)).set('k', 'v');
    expect(await (await open(url)).keys('')).toEqual([]);
  });

  test('processes that race lose no count, win each key once, and take the lock in turn', async () => {
    const [url, app] = [newUrl(), randomUUID()];
    const code = `
      await store.increment('ready', 600000);
      while ((await store.get('ready')) !== '3') await new Promise((go) => setTimeout(go, 1));
      let won = 0;
      for (let round = 0; round < 20; round++) {
        for (let n = 0; n < 10; n++) await store.increment('count', 600000);
        if (await store.set('prize' + round, 'mine', { ifAbsent: true })) won++;
        await withLock(store, 'sum', async () => {
          const sum = Number((await store.get('sum')) ?? 0);
          await new Promise((go) => setTimeout(go, 1));
          await store.set('sum', String(sum + 1));
        });
      }
      console.log(won);`;
    const won = await Promise.all([1, 2, 3].map(() => inProcess(url, app, code).output));
    const store = await open(url, app);
    expect(won.reduce((sum, each) => sum + Number(each), 0)).toBe(20);
    expect([await store.get('count'), await store.get('sum')]).toEqual(['600', '60']);
  });

  describe('a lock', () => {
    test('outlasts its lease while its holder lives, and is freed when that dies', async () => {
      const [url, app] = [newUrl(), randomUUID()];
      const hold = `await withLock(store, 'refresh', () => new Promise(() => console.log('held')),
        { leaseMs: 800 })`;
      const { child } = inProcess(url, app, hold);
      await once(child.stdout, 'data');
      const store = await open(url, app);
      const take = (options) => withLock(store, 'refresh', async () => 'mine', options);
      await expect(take({ maxWaitMs: 1000 })).rejects.toMatchObject({ code: 'overloaded' });
      child.kill('SIGKILL');
      expect(await take()).toBe('mine');
    });

    test('is freed when the work fails, and a lost one is left to its new holder', async () => {
      const store = await open(newUrl());
      await expect(withLock(store, 'a', () => Promise.reject(new Error('no')))).rejects.toThrow(
        'no',
      );
      const lose = async (lost) => {
        await store.set('lock:a', 'another');
        if (!lost.aborted) await once(lost, 'abort');
      };
      await withLock(store, 'a', lose, { leaseMs: 40, maxWaitMs: 0 });
      expect(await store.get('lock:a')).toBe('another');
    });
  });
}
