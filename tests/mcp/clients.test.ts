import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { CONNECTIONS, connect, textOf } from '../support/mcp.js';
import { until } from '../support/waiting.js';
import { api, auditOf, heldRequest, SAMPLE } from './sample.js';

describe.each(CONNECTIONS)('the $client client over $transport', ({ client, transport }) => {
  let app: Awaited<ReturnType<typeof connect>>;
  let answer: object;
  const questions = [];
  beforeAll(async () => {
    const onQuestion = (question) => {
      questions.push(question);
      return answer;
    };
    app = await connect(SAMPLE, {
      client,
      transport,
      onQuestion,
      env: { BASE_URL: api.origin, TOKEN: 'the-api-secret' },
    });
  });
  afterAll(() => app.close());

  test('lists and calls tools', async () => {
    if (client === 'v2')
      expect(app.client.getNegotiatedProtocolVersion()).toBe(
        transport === 'sse' ? '2025-11-25' : '2026-07-28',
      );
    expect((await app.tools()).map(({ name }) => name)).toContain('desk_echo_get');
    expect(textOf(await app.call('desk_echo_get', { text: 'こんにちは\n"\\' }))).toBe(
      '{"text":"こんにちは\\n\\"\\\\"}',
    );
    expect((await app.call('desk_picture_get')).content).toContainEqual({
      type: 'image',
      data: 'iVBORw==',
      mimeType: 'image/png',
    });
  });

  test('gets a failure as isError, with the way to mend it', async () => {
    const result = await app.call('desk_echo_get', { txt: 'a' });
    expect(result.isError).toBe(true);
    expect(textOf(result)).toMatch(/"txt" is not an argument.*text/);
  });

  test('cannot tell a hidden tool from an unknown one', async () => {
    const refusal = (name) => app.call(name).catch(({ code, message }) => ({ code, message }));
    const [hidden, unknown] = [
      await refusal('desk_terminal_get'),
      await refusal('desk_terminel_get'),
    ];
    expect(hidden.code).toBe(-32602);
    expect(JSON.stringify(hidden)).toBe(JSON.stringify(unknown).replace('terminel', 'terminal'));
  });

  test('aborts the request to the API by cancelling', async () => {
    const controller = new AbortController();
    const call = app.call('desk_note_list', { text: 'hold' }, { signal: controller.signal });
    const request = await heldRequest('hold');
    controller.abort();
    await expect(call).rejects.toThrow();
    await until(() => expect(request.isAborted()).toBe(true));
  });

  test('runs a high-risk call once the person has seen it and agreed', async () => {
    answer = { action: 'accept', content: { confirm: true } };
    const result = await app.call('desk_script_execute', { text: 'go \u202e the-api-secret' });
    expect(result.isError).toBeFalsy();
    expect(api.requests).toHaveLength(1);
    expect(questions.map(({ message }) => message)).toEqual([
      `sample is about to run desk.script.execute, at ${new URL(api.origin).host}.\nWhy it waits: It is high risk.\ntext: "go \\u{202e} [masked]"`,
    ]);
    await until(() =>
      expect(auditOf(app.stderr()).at(-1)).toMatchObject({
        capability: 'desk.script.execute',
        outcome: 'ok',
        confirmed: true,
      }),
    );
  });

  test.each([
    { action: 'decline' },
    { action: 'cancel' },
    { action: 'accept', content: { confirm: false } },
  ])('runs nothing after %j', async (given) => {
    answer = given;
    const result = await app.call('desk_script_execute', { text: 'go' });
    expect([result.isError, api.requests]).toEqual([true, []]);
    expect(textOf(result)).toContain('the person did not confirm it');
    await until(() =>
      expect(auditOf(app.stderr()).at(-1)).toMatchObject({
        capability: 'desk.script.execute',
        // A question that was dismissed stays open.
        outcome: given.action === 'cancel' ? 'confirmation_required' : 'forbidden',
      }),
    );
  });
});
