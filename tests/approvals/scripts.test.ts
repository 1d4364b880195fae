// A script asks once, and the answer covers exactly what was listed.
import { expect, test } from 'vitest';
import { CLOSE_ALL, openAgent, openSite } from './tracker.js';

const SCRIPT = 'catalog_script_execute';
const ALLOW_COMMENTS = 'allow: [issue.comment.create]';

test('a loop of 200 writes is one question, in which what they share is said once', async () => {
  const { run, questions, writes, api, audit } = await openAgent({ count: 100 });
  const { value, meta } = await run(CLOSE_ALL);
  expect([value.length, value[99], new Set(writes()).size, writes().length]).toEqual([
    100, 200, 200, 200,
  ]);
  expect(meta.writes).toEqual({ 'issue.comment.create': 100, 'issue.issue.update': 100 });
  expect(questions).toHaveLength(1);
  const lines = questions[0].split('\n');
  expect(lines[0]).toBe(`tracker is about to run 200 calls, at ${new URL(api.origin).host}.`);
  expect(lines.slice(2, 6)).toEqual([
    'issue.comment.create, 100 times',
    'What it does: "Add a comment"',
    expect.stringMatching(/^Why it waits: It changes data/),
    'body: "Closing as flaky."',
  ]);
  expect(questions[0]).toContain(
    'state: "open" → "closed"\nFor each (The record | number):\n  "Flaky test 1" | 1\n',
  );
  expect(
    audit().filter(({ outcome, approvedBy }) => outcome === 'ok' && approvedBy === 'local'),
  ).toHaveLength(200);
});

test('a script of 200 edits asks after one read of each record', async () => {
  let before = [];
  const { run, api } = await openAgent({
    count: 200,
    answer() {
      before = api.requests.map(({ method }) => method);
      return { confirm: false };
    },
  });
  await run(
    `for (let number = 1; number <= 200; number++) await api.issue.issue.update({ number, state: 'closed' });`,
  );
  expect(before).toEqual(Array(200).fill('GET'));
});

test('a read that waits is asked about, and the writes that need its data after it', async () => {
  const { run, questions, writes } = await openAgent({ policy: 'ask: [issue.issue.list]' });
  const { value } = await run(CLOSE_ALL);
  expect([value, questions.length, writes().length]).toEqual([[101, 102, 103], 2, 6]);
});

test('a script with nothing to ask sends each request once', async () => {
  const { run, questions, api } = await openAgent({ policy: ALLOW_COMMENTS });
  await run(
    `for (const number of [1, 2]) await api.issue.comment.create({ number, body: (await api.issue.issue.get({ number })).title });`,
  );
  expect([questions, api.requests.length]).toEqual([[], 4]);
});

test.each([
  [
    'a part of a result, in text',
    'const { id } = await api.issue.comment.create({ number, body: "x" }); await api.issue.issue.update({ number, body: "See " + id + "." });',
    'PATCH /issues/3 {"body":"See 103."}',
  ],
  [
    'the id of a new record',
    'const made = await api.issue.issue.create({ title: "t" + number }); await api.issue.issue.update({ number: made.number, duplicate: number });',
    'PATCH /issues/6 {"duplicate":3}',
  ],
  [
    'a read of a new record',
    'const made = await api.issue.issue.create.withMeta({ title: "t" + number }); const { title } = await api.issue.issue.get({ number: made.data.number }); await api.issue.comment.create({ number, body: title });',
    'POST /issues/3/comments {"body":"t3"}',
  ],
  [
    'a result in its log, and a pause',
    'const made = await api.issue.issue.update({ number, state: "closed" }); console.log(made.title.toUpperCase(), made); await sleep(5);',
    'PATCH /issues/3 {"state":"closed"}',
  ],
  [
    'the time and random numbers',
    'await api.issue.comment.create({ number, body: [new Date().toISOString(), Math.random(), crypto.randomUUID()].join() });',
    expect.stringMatching(/^POST \/issues\/3\/comments {"body":"2\d{3}-.*,0\.\d+,[\da-f-]{36}"}$/),
  ],
  [
    'the same field twice',
    'await api.issue.issue.update({ number, state: "closed" }); await api.issue.issue.update({ number, state: "done" });',
    'PATCH /issues/3 {"state":"done"}',
  ],
  [
    'a title that it has just changed',
    'await api.issue.issue.update({ number, title: "Old " + number }); await api.issue.comment.create({ number, body: "Renamed" });',
    'POST /issues/3/comments {"body":"Renamed"}',
  ],
  [
    'the status of a write',
    'const { status, data } = await api.issue.issue.update.withMeta({ number, state: "closed" }); if (status !== 200 || data.state !== "closed") throw 1;',
    'PATCH /issues/3 {"state":"closed"}',
  ],
  [
    'a catch around each write',
    'try { await api.issue.issue.delete({ number }); } catch {}',
    'DELETE /issues/3',
  ],
])('a loop that uses %s is one question', async (_, body, last) => {
  const { run, questions, writes, api } = await openAgent();
  expect((await run(`for (const number of [1, 2, 3]) { ${body} }`)).error).toBeUndefined();
  expect([questions.length, writes().at(-1), new Set(writes()).size]).toEqual([
    1,
    last,
    writes().length,
  ]);
  expect(JSON.stringify(api.requests.map(({ url }) => url))).not.toContain('result');
});

test.each([
  [
    'drains a list',
    'for (let open; (open = await api.issue.issue.list()).length; ) for (const { number } of open) await api.issue.issue.update({ number, state: "closed" });',
    3,
  ],
  [
    'waits for its write to show',
    'await api.issue.issue.update({ number: 1, state: "closed" }); while ((await api.issue.issue.get({ number: 1 })).state === "open") await sleep(60_000);',
    1,
  ],
  [
    'writes side by side',
    'await Promise.all(Array.from({ length: 40 }, () => api.issue.comment.create({ number: 1, body: "+1" })));',
    40,
  ],
])('a script that %s is one question', async (_, code, count) => {
  const { run, questions, writes } = await openAgent();
  expect([(await run(code)).error, questions.length, writes().length]).toEqual([
    undefined,
    1,
    count,
  ]);
});

test('a call that the preview could not foresee asks again, and nothing is done twice', async () => {
  const { run, questions, writes } = await openAgent();
  await run(`const { id } = await api.issue.comment.create({ number: 1, body: 'a' });
    await api.issue.issue.delete({ number: id === 101 ? 3 : 2 });`);
  expect(
    questions.map((each) =>
      /delete\n.*number: (\d)|delete,.*number: (\d)/s.exec(each).slice(1).join(''),
    ),
  ).toEqual(['2', '3']);
  expect(writes()).toEqual(['POST /issues/1/comments {"body":"a"}', 'DELETE /issues/3']);
});

test('a write whose argument is new at each read is asked about once more, and then runs', async () => {
  const { run, questions, writes, issues } = await openAgent({
    answer: () => void Object.assign(issues[0], { title: `Version ${questions.length}` }),
  });
  await run(
    'await api.issue.issue.create({ title: (await api.issue.issue.get({ number: 1 })).title })',
  );
  expect([questions.length, writes()]).toEqual([2, ['POST /issues {"title":"Version 1"}']]);
});

test('a placeholder covers the real result, and no other value', async () => {
  const { run, questions, writes } = await openAgent({
    answer: () => ({ confirm: questions.length === 1 }),
  });
  const { error } = await run(`const { number } = await api.issue.issue.create({ title: 'a' });
    await api.issue.issue.delete({ number: typeof number === 'number' ? 1 : number });`);
  expect(questions[0]).toContain('number: "‹result 1.number›"');
  expect(error).toMatch(/declined.*must not be repeated:\n- issue.issue.create/s);
  expect(writes()).toEqual(['POST /issues {"title":"a"}']);
});

test('a record that has changed since the question is asked about again', async () => {
  const { run, questions, writes, issues } = await openAgent({
    answer: () => void Object.assign(issues[1], { state: questions.length > 0 && 'in review' }),
  });
  await run(CLOSE_ALL.replace('await api.issue.issue.list()', '[{ number: 1 }, { number: 2 }]'));
  expect(questions[1]).toContain('state: "in review" → "closed"');
  expect([questions.length, writes().length]).toEqual([2, 4]);
});

test('a list of long values is cut, and says so', async () => {
  const { run, questions } = await openAgent({ answer: () => ({ confirm: false }) });
  await run(
    `for (let n = 0; n < 100; n++) await api.issue.issue.create({ body: n + ' word'.repeat(3000) });`,
  );
  expect([questions[0].length < 110_000, questions[0].match(/WARNING/g).length]).toEqual([
    true,
    100,
  ]);
});

test('nobody is asked about a script that is sure to be refused', async () => {
  const { run, questions, writes } = await openAgent();
  const { error } = await run(`await api.issue.comment.create({ number: 1, body: 'a' });
    await api.issue.issue.update({ number: 1, stat: 'closed' });`);
  expect([error, questions, writes()]).toEqual([
    expect.stringMatching(/line 2: .*Did you mean "state".*No write was done/s),
    [],
    [],
  ]);
});

test('a script that failed halfway goes on from there when it is repeated', async () => {
  const { run, failing, writes, questions } = await openAgent();
  failing.add('PATCH /issues/2');
  expect((await run(CLOSE_ALL)).error).toContain('409');
  expect((await run(CLOSE_ALL)).value).toEqual([101, 102, 103]);
  expect(writes().filter((each) => each.startsWith('POST'))).toHaveLength(3);
  expect(questions[1]).toContain('about to run 3 calls');
});

test('an hour covers the undecided writes of later scripts, and no high-risk call', async () => {
  const forms = [];
  const { run, questions } = await openAgent({
    answer: (_, form) => forms.push(Object.keys(form)) && { confirm: true, forAnHour: true },
  });
  await run(CLOSE_ALL);
  await run('await api.issue.issue.update({ number: 1, state: "open" })');
  expect(questions).toHaveLength(1);
  for (const number of [1, 2]) await run(`await api.issue.issue.delete({ number: ${number} })`);
  expect(forms).toEqual([['confirm', 'forAnHour'], ['confirm'], ['confirm']]);
});

test('the undo of a whole script is one question', async () => {
  const { run, call, questions, issues } = await openAgent();
  const { changeId } = (await run(CLOSE_ALL)).meta;
  expect((await call('catalog_change_undo', { changeId })).value.undone).toEqual({
    'issue.issue.update': 3,
  });
  expect([questions.length, issues.map(({ state }) => state)]).toEqual([
    2,
    ['open', 'open', 'open'],
  ]);
});

test('on a page, a repeated script makes no write twice, on any replica and after a restart', async () => {
  const site = await openSite({ policy: ALLOW_COMMENTS });
  const code = `const open = (await api.issue.issue.list()).length;
    await api.issue.comment.create({ number: 1, body: open + ' open at ' + Date.now() });
    await api.issue.issue.update({ number: 1, state: 'closed' });
    return open;`;
  const first = await site.call(SCRIPT, { code });
  expect(first.text).toMatch(/has stopped: it waits for a person.*issue.comment.create/s);
  expect((await site.replica().call(SCRIPT, { code })).url).toBe(first.url);
  await site.approve(first.url);
  await site.close();
  site.issues[2].state = 'closed';
  expect((await site.replica().call(SCRIPT, { code })).text).toBe('3');
  expect(site.writes()).toEqual([
    expect.stringContaining('3 open at'),
    'PATCH /issues/1 {"state":"closed"}',
  ]);
});

test('a pending script runs once its calls are allowed in another way', async () => {
  const site = await openSite();
  const { url } = await site.call(SCRIPT, { code: CLOSE_ALL });
  expect((await site.call(SCRIPT, { code: CLOSE_ALL })).url).toBe(url);
  const { text } = await site.replica({ MCP_ACCESS: 'high' }).call(SCRIPT, { code: CLOSE_ALL });
  expect([text, (await site.visit(url)).text.includes('<form')]).toEqual(['[101,102,103]', false]);
});

test('an approved script that comes to several replicas at once runs once', async () => {
  const site = await openSite();
  const code = CLOSE_ALL.replace('await api.issue.issue.list()', '[{ number: 1 }]');
  await site.approve((await site.call(SCRIPT, { code })).url);
  const results = await Promise.all(
    [site, site.replica(), site.replica()].map((each) => each.call(SCRIPT, { code })),
  );
  expect([results.filter(({ isError }) => !isError).length, site.writes().length]).toEqual([1, 2]);
});

test('scripts that wait hold up no other script of their caller', async () => {
  const site = await openSite();
  for (let index = 0; index < 6; index++)
    await site.call(
      SCRIPT,
      { code: `await api.issue.issue.create({ title: '${index}' })` },
      { elicitation: {} },
    );
  expect((await site.call(SCRIPT, { code: 'return 1' })).text).toBe('1');
});
