// 100,000 calls through a built server, against an API that resets, stalls, drips, throttles and
// echoes its secret.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { connect, textOf } from '../../support/mcp.js';
import { buildApp, scratchProject } from '../../support/project.js';

const CALLS = 100_000;
const IN_FLIGHT = 64;
const TOKEN = 'soak/s3cr3t+T0ken=';
const SECRET_FORMS = [TOKEN, encodeURIComponent(TOKEN), btoa(TOKEN)];

const input = { number: { type: 'integer', required: true } };
const MANIFESTS = {
  'manifests/soak/app.yaml': { name: 'soak', version: '1.0.0', api: {} },
  'manifests/soak/shop.yaml': {
    domain: 'shop',
    capabilities: {
      'shop.order.get': {
        description: 'Gets an order.',
        endpoint: 'GET /orders/{number}',
        input,
        timeoutSeconds: 3,
      },
      'shop.order.create': {
        description: 'Places an order.',
        endpoint: 'POST /orders/{number}',
        input,
        mutates: true,
        timeoutSeconds: 3,
      },
    },
  },
};

function drip(response) {
  const timer = setInterval(() => response.write(' '), 50);
  response.on('close', () => clearInterval(timer));
}

/** By call number. Each period is odd, so that reads and writes both meet every fault. */
const FAULTS = [
  [1009, 'stall', () => {}],
  [1013, 'drip', drip],
  [101, 'reset', (response) => response.destroy()],
  [
    103,
    'cut',
    (response) =>
      response.writeHead(200, { 'content-length': '99' }).write('{', () => response.destroy()),
  ],
  [107, 'throttle', (response) => response.writeHead(429, { 'retry-after': '0' }).end()],
  [109, 'echo', (response) => response.writeHead(500).end(JSON.stringify(SECRET_FORMS))],
];
const faultOf = (number) =>
  FAULTS.find(([period]) => number % period === period - 1) ?? [0, 'none'];

/** A fault meets only a call's first request. */
async function startFaultyApi() {
  const arrivals = new Uint8Array(CALLS);
  const server = createServer((request, response) => {
    const number = Number(request.url.split('/').at(-1));
    const [, , misbehave] = faultOf(number);
    if (++arrivals[number] === 1 && misbehave) return misbehave(response);
    response
      .writeHead(200, { 'content-type': 'application/json' })
      .end(JSON.stringify({ number, seen: request.headers.authorization }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { origin: `http://127.0.0.1:${server.address().port}`, arrivals };
}

function isRightAnswer(number, isWrite, result) {
  const [, fault] = faultOf(number);
  const text = textOf(result);
  const succeeds = fault === 'none' || (!isWrite && ['reset', 'cut', 'throttle'].includes(fault));
  if (succeeds) return result.content[0].text === `{"number":${number},"seen":"Bearer [masked]"}`;
  const ofWrite = {
    stall: 'outcome is unknown',
    reset: 'outcome is unknown',
    drip: 'write was done',
    cut: 'write was done',
  };
  const ofAny = { stall: 'timed out', drip: 'timed out', throttle: '429', echo: '500' };
  return result.isError && text.includes((isWrite && ofWrite[fault]) || ofAny[fault]);
}

test('every call is answered, no write is repeated, no secret shows, and memory stays flat', async () => {
  const api = await startFaultyApi();
  const server = await connect(await buildApp(scratchProject(MANIFESTS), 'soak'), {
    client: 'v1',
    env: { BASE_URL: api.origin, TOKEN },
  });
  const megabytes = () =>
    Number(execFileSync('ps', ['-o', 'rss=', '-p', `${server.client.transport.pid}`])) / 1024;
  const holdsSecret = (text) => SECRET_FORMS.some((form) => text.includes(form));
  const memory = [];
  const wrong = [];
  let next = 0;
  let answered = 0;
  const work = async () => {
    for (let number = next++; number < CALLS; number = next++) {
      const isWrite = number % 2 === 1;
      const result = await server.call(isWrite ? 'shop_order_create' : 'shop_order_get', {
        number,
      });
      if (!isRightAnswer(number, isWrite, result) || holdsSecret(JSON.stringify(result)))
        wrong.push([number, textOf(result)]);
      if (++answered % (CALLS / 20) === 0) memory.push(Math.round(megabytes()));
    }
  };
  await Promise.all(Array.from({ length: IN_FLIGHT }, work));

  console.info(`Resident megabytes after each 5,000 calls: ${memory.join(' ')}`);
  expect([answered, wrong.slice(0, 10)]).toEqual([CALLS, []]);
  expect(api.arrivals.filter((count, number) => number % 2 === 1 && count !== 1)).toHaveLength(0);
  expect(server.stderr()).toContain('shop.order.create');
  expect(holdsSecret(server.stderr())).toBe(false);
  // The heap grows to its working size in the first quarter, and swings with each collection.
  expect(Math.min(...memory.slice(15))).toBeLessThan(Math.max(...memory.slice(5, 10)) * 1.15);
});
