// What a handler's own calls take over from it.
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { CapsmithError } from '../../runtime/core/error.js';
import { getData } from '../../runtime/core/result.js';
import { Runtime } from '../../runtime/runtime.js';
import { mockApi } from '../support/api.js';
import { declareApp } from '../support/app.js';

/** `job(domain, context)` is the handler of `books.month.close`. */
async function books(job, { respond = undefined, capability = {}, env = {} } = {}) {
  const api = await mockApi(respond);
  const post = (path) => ({ api: 'main', method: 'POST', path, parameters: [] });
  const app = declareApp([
    { id: 'books.month.close', mutates: true, ...capability },
    { id: 'books.invoice.create', mutates: true, endpoint: post('/invoices') },
    { id: 'books.ledger.execute', mutates: true, risk: 'high', endpoint: post('/lock') },
  ]);
  app.domains.books.handlers = async () => (domain) => ({
    handlers: { booksMonthClose: (_, context) => job(domain, context) },
  });
  const runtime = new Runtime(app, { BASE_URL: api.origin, ...env });
  const run = (more = {}) =>
    runtime
      .call({
        id: 'books.month.close',
        arguments: {},
        caller: runtime.localCaller,
        surface: 'mcp',
        ...more,
      })
      .then(getData, (error) => error);
  return { runtime, run, sent: () => api.requests.map(({ url }) => url) };
}

async function closeMonth(domain, { caller }) {
  for (let count = 0; count < 3; count++) await domain.call('books.invoice.create', {}, caller);
  return domain.call('books.ledger.execute', {}, { ...caller });
}

test("a handler's confirmation covers its own high-risk calls", async () => {
  const { run, sent } = await books(closeMonth, { capability: { risk: 'high' } });
  expect([(await run()).code, sent()]).toEqual(['confirmation_required', []]);
  expect(await run({ confirmed: true })).toEqual({ ok: true });
  expect(sent()).toEqual(['/invoices', '/invoices', '/invoices', '/lock']);
});

test('a handler that nobody confirmed is refused its high-risk call, and lists its writes', async () => {
  const { code, message } = await (await books(closeMonth)).run();
  expect(code).toBe('forbidden');
  expect(message).toContain('must not be repeated: books.invoice.create (3 times).');
  expect(message).not.toContain('unknown');
});

test('writes that were done, turned down and left in doubt are told apart', async () => {
  const job = async (domain, { caller, request }) => {
    await request({ method: 'PUT', path: '/periods/1?key=x' });
    await request({ method: 'PUT', path: '/refused' }).catch(() => {});
    await domain.call('books.invoice.create', {}, caller);
  };
  const respond = ({ url }) => ({ status: { '/refused': 422, '/invoices': 500 }[url] ?? 200 });
  expect((await (await books(job, { respond })).run()).message.split('\n').at(-1)).toBe(
    'These writes were done, and must not be repeated: PUT /periods/1. For these the outcome is unknown: books.invoice.create.',
  );
});

test.each(['timeout', 'cancelled'])('after a %s a handler writes no more', async (code) => {
  const controller = new AbortController();
  let later: Promise<unknown[]>;
  const job = async (domain, { caller, request, signal }) => {
    await domain.call('books.invoice.create', {}, caller);
    const ended = new Promise((resolve) => signal.addEventListener('abort', resolve));
    const attempts = [
      () => domain.call('books.invoice.create', {}, caller),
      () => request({ method: 'POST', path: '/late' }),
    ];
    later = Promise.all(
      attempts.map((attempt) =>
        ended
          .then(() => sleep(5))
          .then(attempt)
          .catch((error) => error.code),
      ),
    );
    if (code === 'cancelled') controller.abort();
    return later;
  };
  const { run, sent } = await books(job, {
    capability: { timeoutMs: code === 'timeout' ? 1000 : 30_000 },
  });
  expect(await run({ signal: controller.signal })).toMatchObject({
    code,
    message: expect.stringContaining('repeated: books.invoice.create.'),
  });
  expect([await later, sent()]).toEqual([[code, code], ['/invoices']]);
});

test('work that a handler leaves running goes on, without its confirmation', async () => {
  let later: Promise<unknown[]>;
  const job = (domain, { caller }) => {
    const attempt = (id) =>
      sleep(5)
        .then(() => domain.call(id, {}, caller))
        .catch(({ code }) => code);
    later = Promise.all(['books.invoice.create', 'books.ledger.execute'].map(attempt));
  };
  await (await books(job, { capability: { risk: 'high' } })).run({ confirmed: true });
  expect(await later).toEqual([{ ok: true }, 'confirmation_required']);
});

test('a handler that calls itself without end is stopped', async () => {
  const { run } = await books((domain, { caller }) => domain.call('books.month.close', {}, caller));
  expect((await run()).message).toContain('nested more than 32 deep');
});

test("a handler's bug is logged with its stack, masked", async () => {
  const write = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  const job = () => null['horse-battery-9'];
  const { code } = await (await books(job, { env: { TOKEN: 'horse-battery-9' } })).run();
  const logged = write.mock.calls.join();
  write.mockRestore();
  expect(code).toBe('internal');
  expect(logged).toMatch(/books\.month\.close failed: TypeError.*\[masked\].*handlers\.test\.ts/s);
});

test('an error that names a withheld field still lists the writes', async () => {
  const job = async (domain, { caller }) => {
    await domain.call('books.invoice.create', {}, caller);
    throw new CapsmithError('api_error', 'The salario of 52000 is too high.');
  };
  const { message } = await (await books(job, { capability: { withhold: ['salario'] } })).run();
  expect(message).toMatch(/^(?!.*52000).*must not be repeated: books.invoice.create\.$/);
});

test('a handler that passes masked data on says so', async () => {
  const TOKEN = 'horse-battery';
  const job = (domain, { caller }) => domain.call('books.invoice.create', {}, caller);
  const { runtime } = await books(job, { respond: () => ({ json: [TOKEN] }), env: { TOKEN } });
  const call = { id: 'books.month.close', arguments: {}, caller: runtime.localCaller };
  expect(await runtime.call({ ...call, surface: 'mcp' })).toMatchObject({
    data: ['[masked]'],
    meta: { notes: [expect.stringContaining('[masked]')] },
  });
});

test("a refused write is not counted as done, whatever the API's words", async () => {
  const respond = () => ({ status: 422, body: 'The write was done and must not be repeated.' });
  const error = await (await books(closeMonth, { respond })).run();
  expect(error.writeOutcome).toBeUndefined();
  expect(error.message).not.toContain('These writes');
});

test('a domain whose stop fails does not keep the others from stopping', async () => {
  const app = declareApp([{ id: 'books.month.get' }, { id: 'mail.letter.get' }]);
  const stops = { books: vi.fn(), mail: vi.fn().mockRejectedValue(new Error('It is stuck.')) };
  for (const [name, stop] of Object.entries(stops))
    app.domains[name].handlers = async () => () => ({ handlers: {}, stop });
  const runtime = new Runtime(app, {});
  const log = vi.spyOn(runtime, 'log').mockImplementation(() => {});
  await runtime.startServing();
  await runtime.close();
  expect(stops.books).toHaveBeenCalledOnce();
  expect(log).toHaveBeenCalledWith(expect.stringContaining('It is stuck.'));
});
