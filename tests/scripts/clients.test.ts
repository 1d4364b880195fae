// A script that pauses for a person, with real clients and replicas.
import { expect, test } from 'vitest';
import { api, modernCall, SAMPLE } from '../mcp/sample.js';
import { CONNECTIONS, connect, startServer, textOf } from '../support/mcp.js';

const env = { BASE_URL: api.origin, MCP_SCRIPTS: 'on' };
const YES = { action: 'accept', content: { confirm: true } };
const code = `await api.desk.note.create({ text: 'before' });
  for (const text of ['one', 'two']) await api.desk.script.execute({ text });
  return 'done';`;
const sent = () => api.requests.map(({ url }) => url.split('=')[1]);

const canBeAsked = ({ client, transport }) => client === 'v2' || transport !== 'streamable-http';

test.each(CONNECTIONS.filter(canBeAsked))(
  'the $client client over $transport is asked twice, and nothing is repeated',
  async (connection) => {
    const questions = [];
    const onQuestion = ({ message }) => questions.push(message.split('\n').at(-1)) && YES;
    const app = await connect(SAMPLE, { ...connection, env, onQuestion });
    const { content } = await app.call('catalog_script_execute', { code });
    expect([content[0].text, questions, sent()]).toEqual([
      '"done"',
      ['text: "one"', 'text: "two"'],
      ['before', 'one', 'two'],
    ]);
    await app.close();
  },
);

async function send(server, requestState = undefined, answer = YES) {
  const more = requestState && { requestState, inputResponses: answer && { confirmation: answer } };
  const response = await server.post(
    '/mcp',
    ...modernCall(1, 'catalog_script_execute', { code }, more),
  );
  return (await response.json()).result;
}

test('another replica takes the answer, and no answer starts the script again', async () => {
  const [one, other, apart] = await Promise.all(
    [{}, {}, { STORE_URL: 'file:/dev/null/store' }].map((own) =>
      startServer(SAMPLE, { ...env, ...own }),
    ),
  );
  const first = (await send(one)).requestState;
  expect((await send(one, first, null)).resultType).toBe('input_required');
  expect(textOf(await send(apart, first))).toContain('nothing was run again');
  const second = (await send(other, first)).requestState;
  expect(textOf(await send(one, first))).toContain('nothing was run again');
  expect([(await send(other, second)).content[0].text, sent()]).toEqual([
    '"done"',
    ['before', 'one', 'two'],
  ]);

  await send(one);
  expect([await one.stop(), sent().slice(3)]).toEqual([0, ['before']]);
});
