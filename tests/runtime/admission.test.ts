// Each caller's share of the calls in flight, their rate, and the deadline of a whole app.
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Runtime } from '../../runtime/runtime.js';
import { declareApp } from '../support/app.js';
import { scratchProject } from '../support/project.js';

function open(entries, env = {}, api = {}) {
  const app = declareApp(entries);
  Object.assign(app.apis.main, api);
  const runtime = new Runtime(app, env);
  return (name, id = entries[0].id) =>
    runtime.call({ id, arguments: {}, caller: { name, access: 'write' }, surface: 'http' }).then(
      () => 'ok',
      (error) => error,
    );
}

test('callers that flood the server leave room for a quiet one', async () => {
  let release = (_) => {};
  const held = new Promise((resolve) => {
    release = resolve;
  });
  const call = open([
    { id: 'a.slow.get', handler: () => held },
    { id: 'a.quick.get', handler: () => 1 },
  ]);
  const floods = ['one', 'two'].map((name) => Array.from({ length: 600 }, () => call(name)));
  expect(await call('quiet', 'a.quick.get')).toBe('ok');
  release(1);
  const served = await Promise.all(
    floods.map(async (flood) => (await Promise.all(flood)).filter((each) => each === 'ok').length),
  );
  expect(served).toEqual([384, 96]);
});

test('a rate holds for each caller, over replicas that share a store', async () => {
  vi.useFakeTimers({ toFake: ['Date'], now: Date.UTC(2030, 0, 1, 0, 0, 15) });
  onTestFinished(() => vi.useRealTimers());
  const STORE_URL = pathToFileURL(join(scratchProject(), 'store')).href;
  const [one, other] = [1, 2].map(() =>
    open([{ id: 'a.b.get', handler: () => 1 }], { MAX_CALLS_PER_MINUTE: '2', STORE_URL }),
  );
  expect([await one('busy'), await other('busy'), await other('quiet')]).toEqual([
    'ok',
    'ok',
    'ok',
  ]);
  expect(await one('busy')).toMatchObject({ code: 'overloaded', retryAfterSeconds: 45 });
  vi.setSystemTime(Date.UTC(2030, 0, 1, 0, 1, 0));
  expect(await one('busy')).toBe('ok');
});

test.each([
  ["the API's", {}, {}, '0.02 s'],
  ["the variable's", {}, { CALL_TIMEOUT_SECONDS: '1' }, '1 s'],
  ["the capability's", { timeoutMs: 10 }, { CALL_TIMEOUT_SECONDS: '1' }, '0.01 s'],
])('%s deadline applies', async (_, own, env, shown) => {
  const entry = { id: 'a.b.get', handler: () => new Promise(() => {}), ...own };
  expect((await open([entry], env, { timeoutMs: 20 })('one')).message).toContain(`within ${shown}`);
});
