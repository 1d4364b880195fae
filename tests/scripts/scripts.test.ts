import { describe, expect, test } from 'vitest';
import { until } from '../support/waiting.js';
import { openShop, PDF, REPORT } from './shop.js';

describe('a job', () => {
  test('pages, filters and writes side by side, in TypeScript', async () => {
    const { run, writes } = await openShop();
    const { value, meta } = await run(`
      const orders: { id: number }[] = await api.order.order.list.all();
      const even = new Set<number>(orders.map(({ id }) => id).filter((id) => id % 2 === 0));
      console.log('closing', even);
      await Promise.all([...even].map((id) => api.order.order.update({ id, state: 'closed' })));
      return even;`);
    expect([value, meta]).toEqual([
      [2, 4, 6],
      { writes: { 'order.order.update': 3 }, log: ['closing [2,4,6]'] },
    ]);
    expect(writes().sort()).toEqual(['/orders/2', '/orders/4', '/orders/6']);
  });

  test('keeps every digit, in and out', async () => {
    const { run, api } = await openShop();
    const { text } = await run(`
      const data = await api.order.order.get({ id: 53 });
      await api.order.order.create({ data: { ...data, own: decimal('0.10000000000000000001') } });
      return [data.id + 1n, data.rate, data.price * 2];`);
    expect(text).toBe('[9007199254740994,1.000000000000000001,39.8]');
    expect(`${api.requests.at(-1).body}`).toBe(
      '{"data":{"id":9007199254740993,"rate":1.000000000000000001,"price":19.9,"own":0.10000000000000000001}}',
    );
  });

  test('keeps every digit in a copy made through JSON', async () => {
    const { text } = await (await openShop()).run(
      'return JSON.parse(JSON.stringify(await api.order.order.get({ id: 53 })))',
    );
    expect(text).toBe('{"id":9007199254740993,"rate":1.000000000000000001,"price":19.9}');
  });

  test.each(['order.note.list', 'order.order.list.withMeta'])(
    'is told that %s gave one page',
    async (path) => {
      const { meta } = await (await openShop()).run(`return api.${path}()`);
      expect(meta.notes).toEqual([expect.stringContaining('gave one page')]);
    },
  );

  test('is not told that nothing was written when the API reported a failure', async () => {
    const { error } = await (await openShop()).run('await api.order.note.create({ id: 1 })');
    expect(error).toMatch(/outcome is unknown.*\n- order.note.create \{id: 1\}$/);
  });

  test('passes a download on, and shows the model none of it', async () => {
    const { run, api } = await openShop();
    const { value } = await run(`
      const pdf = await api.order.receipt.get();
      await api.order.receipt.create({ file: pdf });
      await api.order.receipt.create({ file: file('año') });
      return [pdf, await readBase64(pdf)];`);
    expect(value).toEqual([
      { $file: expect.any(String), size: 7, contentType: 'application/pdf' },
      PDF.toString('base64'),
    ]);
    expect(api.requests.slice(1).map(({ body }) => body)).toEqual([PDF, Buffer.from('año')]);
  });

  test('can read the status and headers, and is told when it saw one page', async () => {
    const { value, meta } = await (await openShop()).run(`
      await api.order.order.list();
      return api.order.order.create.withMeta({ data: 1 });`);
    expect(value).toMatchObject({
      status: 201,
      headers: { location: '/orders/7' },
      data: { data: 1 },
    });
    expect(meta.notes).toEqual([expect.stringContaining('api.order.order.list.all()')]);
  });
});

describe('code as models write it', () => {
  const get = 'await api.order.order.get({ id: 2 })';
  test.each([
    `async () => (${get}).id`,
    `async (api: any): Promise<number> => { return (${get}).id; };`,
    `async function () { return (${get}).id; }`,
    `(async () => { return (${get}).id; })();`,
    `async function main() { return (${get}).id; }\nmain();`,
    `main()\nasync function main() { return (${get}).id; }`,
    `const step = 0;\nconst main = async () => (${get}).id + step; // done`,
    `async function run() { return (${get}).id; }`,
    `export default async function () { return (${get}).id; }`,
    `\`\`\`ts\nconst { id } = ${get};\nif (!id) return 0;\nid\n\`\`\``,
    `async function main() { return (${get}).id; }\nreturn main();`,
    `export async function main() { return { main: (${get}).id }.main; }`,
    `const pick = (order) => order.id;\nasync function run() { return pick(${get}); }`,
    `async function walk(depth = 0) { return depth < 2 ? walk(depth + 1) : (${get}).id; }`,
    `try { const { id } = ${get}; if (id) id; else 0 } catch { 0 }`,
    `async function unused() { ${get}; }\nconst { id } = ${get};\nreturn id;`,
  ])('%j runs once', async (code) => {
    const { run, api } = await openShop();
    expect([(await run(code)).text, api.requests.length]).toEqual(['2', 1]);
  });

  test.each([
    ["['b', 'Z', 'ä', 'a'].sort((x, y) => x.localeCompare(y))", ['a', 'ä', 'b', 'Z']],
    ["['ä', 'z'].sort(new Intl.Collator('sv').compare)", ['z', 'ä']],
    ["'v10'.localeCompare('v9', undefined, { numeric: true })", 1],
    [
      "new Date('2030-01-01T02:00Z').toLocaleDateString('en-CA', { timeZone: 'America/New_York' })",
      '2029-12-31',
    ],
    [
      "Intl.DateTimeFormat('de', { timeZone: 'Asia/Tokyo', timeStyle: 'short' }).format(new Date(0))",
      '09:00',
    ],
    [
      "[(1234.5).toLocaleString('de'), 9007199254740993n.toLocaleString(), 'i'.toLocaleUpperCase('tr')]",
      ['1.234,5', '9,007,199,254,740,993', 'İ'],
    ],
    [
      "const url = new URL('../b?x=1&x=2', 'https://a.test/c/d'); url.searchParams.set('y', 'é é'); url.hash = 'h'; [url, url.searchParams.getAll('x')]",
      ['https://a.test/b?x=1&x=2&y=%C3%A9+%C3%A9#h', ['1', '2']],
    ],
    [
      "Object.fromEntries(new URLSearchParams(String(new URLSearchParams({ a: 1, b: '&' }))))",
      { a: '1', b: '&' },
    ],
    [
      "[[...new TextEncoder().encode('é')], new TextDecoder('latin1').decode(Uint8Array.of(233))]",
      [[195, 169], 'é'],
    ],
    ['new Set(Array.from({ length: 200 }, () => crypto.randomUUID())).size', 200],
    ['let count = 0; clearTimeout(setTimeout(() => count++, 1)); await sleep(20); count', 0],
    ['for (const n of [1]) [].push(n);', null],
    ['const two = () => 2, n = 1;\nconst unused = () => 3;\nconst value = two();', null],
    ["String(JSON.parse('[1e999]'))", '1e999'],
    ['const count = 2;\n{ total: count }', { total: 2 }],
    ["new TextEncoder().encode('\\ud83d')", [239, 191, 189]],
    ['new TextDecoder().decode(Uint16Array.of(0x6261))', 'ab'],
    [
      "[9_007_199_254_740_993, 0x20000000000001, JSON.parse('9007199254740993', (_, n) => n)].map(String)",
      Array(3).fill('9007199254740993'),
    ],
  ])('%s is right', async (code, value) => {
    expect(await (await openShop()).run(code)).toMatchObject({ value });
  });

  test.each([
    ["\nnew Date().toLocaleString('en', { timeZone: 'Mars/Base' })", /line 2: .*time zone/],
    ["new Intl.DateTimeFormat('en').format(new Date('never'))", /Invalid time/],
    ["new URL('nowhere')", /Invalid URL/],
    ["Buffer.from('a')", /Buffer is not defined. Use toBase64/],
  ])('%j fails, and says why', async (code, message) => {
    expect((await (await openShop()).run(code)).error).toMatch(message);
  });

  test('a long integer is exact, in the code and in a reply with spaces', async () => {
    const { text } = await (await openShop()).run(
      'const [id] = await api.order.order.get({ id: 54 }); return [id, 9007199254740993, id === 9007199254740993]',
    );
    expect(text).toBe('[9007199254740993,9007199254740993,true]');
  });

  test('a text where the document promises a file keeps its bytes too', async () => {
    const { run, api } = await openShop();
    await run('await api.order.receipt.create({ file: file(await api.order.export.get()) })');
    expect(api.requests[1].body).toEqual(REPORT);
  });

  test('a text attachment reads as text, and keeps its bytes when it is copied', async () => {
    const { run, api } = await openShop();
    const { value } = await run(`const report = await api.order.report.get();
      for (const copy of [report, { ...report, filename: 'a.csv' }, file(report)])
        await api.order.receipt.create({ file: copy });
      return [report.split(',')[0], report];`);
    expect(value).toEqual(['año', 'año,1\r\nmes,2\r\n']);
    expect(api.requests.slice(1).map(({ body }) => body)).toEqual([REPORT, REPORT, REPORT]);
  });
});

describe('the rules of any call hold', () => {
  test('secrets are masked, and fields withheld, before the script sees them', async () => {
    const { text, meta } = await (await openShop()).run(
      'return [...JSON.stringify(await api.order.order.get({ id: 1 }))].join(" ")',
    );
    expect(text.replaceAll(' ', '')).toMatch(/\[withheld\].*\[masked\]/);
    expect(meta.notes).toHaveLength(2);
  });

  test.each([
    [
      'a write in the reading tool',
      'await api.order.order.update({ id: 1 })',
      'read',
      'catalog_script_execute',
    ],
    ["a handler's own capability", 'await api.order.ledger.get()', 'execute', 'no capability'],
    [
      'a dropped word',
      'await api.orders.update({ id: 1 })',
      'execute',
      'Did you mean "order.order.update"?',
    ],
    [
      'a wrong argument',
      'await api.order.order.update({ id: 1, stat: "x" })',
      'execute',
      'Did you mean "state"?',
    ],
    [
      'a rounded id',
      'await api.order.order.update({ id: Number("9007199254740993") })',
      'execute',
      'rounded',
    ],
    [
      'a forgotten await',
      'await api.order.order.create({ data: sleep(1) })',
      'execute',
      'Put await',
    ],
    [
      'an undefined condition',
      'await api.order.order.create({ data: { where: { id: undefined } } })',
      'execute',
      'data.where.id is undefined',
    ],
    [
      'a mask in a file',
      'await api.order.receipt.create({ file: file("key=[masked]") })',
      'execute',
      'file.base64 is base64',
    ],
    [
      'an undefined limit',
      'await api.order.refund.create({ id: 1, amount: undefined })',
      'execute',
      'amount is undefined',
    ],
  ])('%s is refused', async (_, code, tool, message) => {
    const { run, api } = await openShop();
    const { error } = await run(`\n${code}`, { tool });
    expect([error, api.requests]).toEqual([expect.stringContaining(message), []]);
    expect(error).toMatch(/^The script failed at line 2: .*No write was done/s);
  });

  test.each([
    [{ MCP_ACCESS: 'read' }, ['catalog_script_read']],
    [{ MCP_SCRIPTS: '', MCP_TOOLS: 'search' }, ['catalog_script_read', 'catalog_script_execute']],
    [{ MCP_SCRIPTS: 'off', MCP_TOOLS: 'search' }, []],
    [{ MCP_SCRIPTS: '' }, []],
  ])('under %j the tools are %j', async (env, names) => {
    const { app, run } = await openShop(env);
    const tools = await app.toolset.list(app.localSender.caller);
    expect(tools.map(({ name }) => name).filter((name) => name.includes('script'))).toEqual(names);
    const outcome = await run('return 1').catch(() => ({}));
    expect(outcome.value).toBe(names.length === 2 ? 1 : undefined);
  });
});

describe('the sandbox', () => {
  test('has nothing of the host, and keeps nothing', async () => {
    const { run } = await openShop();
    const { value } = await run(`
      globalThis.left = Object.prototype.left = 1;
      const names = ['process', 'require', 'fetch', 'Buffer', 'WebAssembly', 'std', 'os'];
      return [names.filter((name) => name in globalThis), await import('node:fs').catch(() => 'no import')];`);
    expect(value).toEqual([[], 'no import']);
    expect((await run('return typeof left')).value).toBe('undefined');
  });

  test.each([
    ['bad syntax', 'const a = 1;\nconst = 2;', /line 2: SyntaxError/],
    ['a mistake', 'const a = null;\n\na.b;', /line 3: TypeError/],
    [
      'an error with no message',
      'throw Object.assign(new Error(), { message: undefined })',
      /line 1/,
    ],
    [
      'a toJSON on every object',
      'Object.prototype.toJSON = () => null; return 1',
      /sandbox failed/,
    ],
    ['endless recursion', 'const f = () => f() + 1; f();', /stack/i],
    [
      'endless memory',
      'const all = []; for (;;) try { all.push(new Uint8Array(3e7)); } catch {}',
      /256 MB of memory/,
    ],
    ['a promise that never settles', 'await new Promise(() => {})', /nothing will ever settle/],
    [
      'too many calls',
      'for (;;) await api.order.order.get({ id: 1 }).catch(() => {})',
      /5 calls \(MAX_SCRIPT_CALLS/,
    ],
    [
      'too many pages',
      'await api.order.line.list.all().catch(() => [])',
      /5 calls \(MAX_SCRIPT_CALLS/,
    ],
    [
      'too many writes',
      'for (;;) await api.order.order.update({ id: 1 })',
      /2 writes \(MAX_SCRIPT_WRITES.*2 times/s,
    ],
  ])('ends a script with %s, and runs the next', async (_, code, message) => {
    const { run } = await openShop({ MAX_SCRIPT_CALLS: '5', MAX_SCRIPT_WRITES: '2' });
    expect((await run(code)).error).toMatch(message);
    expect((await run('return 1')).value).toBe(1);
  });

  test('the pages of an endless list count towards its memory', async () => {
    const { run, api } = await openShop();
    const { error } = await run(
      'const held = new Uint8Array(25e7); await api.order.line.list.all(); held',
      { tool: 'read' },
    );
    expect([error, api.requests.length < 12]).toEqual([
      expect.stringContaining('256 MB of memory'),
      true,
    ]);
  });

  test('a busy script holds up no other, and ends at its time limit', async () => {
    const { run } = await openShop({ MAX_SCRIPT_SECONDS: '3' });
    const order = [];
    const busy = run('console.log("began"); for (;;) "x".repeat(1e7).lastIndexOf("y");').finally(
      () => order.push('busy'),
    );
    await run('return api.order.order.get({ id: 1 })').finally(() => order.push('quick'));
    expect([(await busy).error, order]).toEqual([
      expect.stringMatching(/within 3 s.*began/s),
      ['quick', 'busy'],
    ]);
  });

  test('a script that computes for too long is ended, but waiting does not count', async () => {
    const { run } = await openShop();
    const [busy, idle] = await Promise.all([run('for (;;);'), run('await sleep(10_500); 1')]);
    expect([busy.error, idle.value]).toEqual([expect.stringContaining('computed for over'), 1]);
  }, 60_000);

  test("a caller's further scripts wait for their turn", async () => {
    const { run } = await openShop();
    const code = 'const start = Date.now(); await sleep(300); return [start, Date.now()]';
    const spans = (await Promise.all(Array.from({ length: 9 }, () => run(code)))).map(
      ({ value }) => value,
    );
    const countAt = ([time]) => spans.filter(([start, end]) => start <= time && time < end).length;
    expect(Math.max(...spans.map(countAt))).toBeLessThanOrEqual(4);
  });

  test('cancelling ends the script and its calls', async () => {
    const { run, writes } = await openShop();
    const controller = new AbortController();
    const code =
      'for (const id of [1, 99, 2]) await api.order.order.update({ id }).catch(() => {});';
    const running = run(code, { signal: controller.signal });
    await until(() => expect(writes()).toHaveLength(2));
    controller.abort();
    expect((await running).error).toMatch(
      /cancelled.*repeated:\n.*\{id: 1\}\n.*unknown.*\n.*\{id: 99\}$/s,
    );
    expect(writes()).toEqual(['/orders/1', '/orders/99']);
  });
});

describe('a failure', () => {
  test('says exactly which writes were done, which are in doubt, and how many were not sent', async () => {
    const { run, writes } = await openShop();
    const { error } = await run(`
      const ids = [66, 13, ...Array.from({ length: 60 }, (_, index) => 100 + index)];
      await Promise.all(ids.map((id) => api.order.order.update({ id, state: 'closed' })));`);
    const [, listed] = /update \{state: "closed"\}, \d+ times, with id: (.*)/.exec(error);
    const done = writes().filter((url) => /\d{3}/.test(url));
    expect(
      listed
        .split(', ')
        .map((id) => `/orders/${id}`)
        .sort(),
    ).toEqual(done.sort());
    expect(error).toMatch(
      /^The script failed at line 3: .*unknown.*\n- order.order.update \{id: 66,/s,
    );
    expect(error).toContain(`${60 - done.length} more calls were waiting, and not sent.`);
  });

  test('calls that were not awaited run to their end, and their failure is the script’s', async () => {
    const { run, writes } = await openShop();
    const loose = (ids) =>
      `${JSON.stringify(ids)}.forEach(async (id) => { await api.order.order.get({ id }); await api.order.order.update({ id }); }); return 'ok';`;
    expect((await run(loose([1, 2]))).meta).toMatchObject({
      writes: { 'order.order.update': 2 },
      notes: expect.arrayContaining([expect.stringContaining('not awaited')]),
    });
    expect((await run(loose([3, 13]))).error).toMatch(/409.*update \{id: 3\}/s);
    expect(writes()).toHaveLength(4);
  });
});

describe('a preview', () => {
  test('sends the reads, and lists the writes', async () => {
    const { run, writes } = await openShop();
    const code = `const orders = await api.order.order.list.all();
      return Promise.all(orders.slice(0, 2).map(({ id }) => api.order.refund.create({ id, amount: 5 })));`;
    const { value, meta } = await run(code, { preview: true });
    expect([value, meta.wouldWrite, writes()]).toEqual([
      ['(not sent)', '(not sent)'],
      ['order.refund.create {amount: 5}, 2 times, with id: 1, 2'],
      [],
    ]);
  });

  test.each(['made.id', 'await api.order.order.create({ data: made })'])(
    'stops at %s',
    async (use) => {
      const code = `const made = await api.order.order.create({ data: 1 });\ntry { ${use}; } catch {}\nawait api.order.order.update({ id: 1 });`;
      expect((await (await openShop()).run(code, { preview: true })).meta).toEqual({
        wouldWrite: ['order.order.create {data: 1}'],
        incomplete: true,
        notes: [
          expect.stringContaining('at line 2, which needs the real result of order.order.create'),
        ],
      });
    },
  );
});

describe('high-risk calls', () => {
  const code = `await api.order.order.update({ id: 1 });
    const ids = Array.from({ length: 20 }, (_, index) => 100 + index);
    const refund = (id) => api.order.refund.create({ id }).then(() => 'done', ({ code }) => code);
    return new Set([...(await Promise.all(ids.map(refund))), await refund(5)]);`;

  test.each([
    [true, ['done'], 22],
    [false, undefined, 1],
  ])('are one question, answered %s', async (answer, value, sent) => {
    const questions = [];
    const { run, writes } = await openShop({}, (message) => questions.push(message) && answer);
    expect([(await run(code)).value, questions.length, writes().length]).toEqual([value, 1, sent]);
    expect(questions[0]).toMatch(/21 calls.*\(id\): .*100.*119.*, 5$/s);
  });

  test('one answer covers every page of a list', async () => {
    const questions = [];
    const { run } = await openShop({}, (message) => questions.push(message) > 0);
    const { value } = await run('(await api.order.secret.list.all()).length', { tool: 'read' });
    expect([value, questions.length]).toEqual([6, 1]);
  });

  test("a person's time does not count against the script", async () => {
    const slowly = () => new Promise((resolve) => setTimeout(resolve, 2500, true));
    const { run } = await openShop({ MAX_SCRIPT_SECONDS: '2' }, slowly);
    expect((await run('return api.order.refund.create({ id: 1 })')).value).toEqual({ id: 1 });
  });
});
