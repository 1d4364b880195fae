// Every connection here goes to this file's own servers on loopback.
import { expect, test, vi } from 'vitest';
import { isPublicAddress } from '../../plugins/pages/public-address.js';
import { createPublicFetch } from '../../plugins/sign-in/node/public-fetch.js';
import { mockApi } from '../support/api.js';

const LIMITS = { maxBytes: 1000, timeoutMs: 30_000 };
const LOOPBACK = { address: '127.0.0.1', family: 4 };
const resolve = async () => [LOOPBACK];
const at = ({ origin }, name, path = '/') => new URL(origin.replace('127.0.0.1', name) + path);

test('only the addresses of the internet are public', () => {
  const others = `127.0.0.1 10.0.0.1 172.16.0.1 192.168.0.1 169.254.0.1 100.64.0.1 0.0.0.0 224.0.0.1
    198.18.0.1 :: ::1 ::7f00:1 ::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1:: fc00::1 fe80::1 fec0::1 name`;
  expect(others.split(/\s+/).filter(isPublicAddress)).toEqual([]);
  expect(['172.32.0.1', '::ffff:172.32.0.1', '2600::1'].every(isPublicAddress)).toBe(true);
});

test('a private address gets no request, however it is named', async () => {
  const server = await mockApi();
  for (const name of ['agent.test', '127.0.0.1', '0x7f.1', '[::ffff:127.0.0.1]'])
    await expect(createPublicFetch({ resolve })(at(server, name), LIMITS)).rejects.toThrow(
      /no public address/,
    );
  const mixed = createPublicFetch({
    resolve: async () => [LOOPBACK, { address: '127.0.0.2', family: 4 }],
    isPublic: (address) => address === LOOPBACK.address,
  });
  await expect(mixed(at(server, 'agent.test'), LIMITS)).rejects.toThrow(/no public address/);
  expect(server.requests).toEqual([]);
});

test('a name is resolved once, and a redirect is not followed', async () => {
  const inner = await mockApi();
  const outer = await mockApi(() => ({ status: 302, headers: { location: inner.origin } }));
  const counted = vi.fn(resolve);
  const fetchPublic = createPublicFetch({ resolve: counted, isPublic: () => true });
  expect((await fetchPublic(at(outer, 'agent.test'), LIMITS)).status).toBe(302);
  expect([counted.mock.calls, inner.requests]).toEqual([[['agent.test']], []]);
});

test('a document is limited in size and time', async () => {
  const server = await mockApi(({ url }, response) =>
    url === '/slow' ? void response.write('{') : { body: 'x'.repeat(Number(url.slice(1))) },
  );
  const get = (path, more = {}) =>
    createPublicFetch({ resolve, isPublic: () => true })(at(server, 'agent.test', path), {
      ...LIMITS,
      ...more,
    });
  expect((await get('/1000')).text).toHaveLength(1000);
  await expect(get('/1001')).rejects.toThrow(/larger than 1000/);
  await expect(get('/slow', { timeoutMs: 100 })).rejects.toThrow(/took longer/);
});
