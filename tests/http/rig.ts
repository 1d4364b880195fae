// One endpoint behind the real router, aimed at a loopback API.

import { devNull } from 'node:os';
import { onTestFinished } from 'vitest';
import { declareApis } from '../../generator/model/credential-variables.js';
import { getData } from '../../runtime/core/result.js';
import { WANTS_ITEMS } from '../../runtime/core/stream.js';
import { Runtime } from '../../runtime/runtime.js';
import { mockApi } from '../support/api.js';
import { declareApp } from '../support/app.js';

/**
 * Answers with each reply in turn, and with the last from then on. A function takes over the
 * response.
 */
export function inTurn(...replies) {
  let count = 0;
  return (request, response) => {
    const reply = replies[Math.min(count++, replies.length - 1)];
    return typeof reply === 'function' ? void reply(response, request) : reply;
  };
}

/**
 * `route` is `METHOD /path`. A parameter's argument is its name, unless it has another or is fixed.
 */
export function runtimeFor(
  route,
  {
    parameters = [],
    api = {},
    env = {},
    capability = {},
    serving = false,
    app: declared = {},
    ...endpoint
  } = {},
) {
  const [method, path] = route.split(/ (.*)/);
  const bound = parameters.map((parameter) =>
    parameter.fixed ? parameter : { argument: parameter.name || 'body', ...parameter },
  );
  const properties = Object.fromEntries(
    bound.filter(({ argument }) => argument).map(({ argument, schema = {} }) => [argument, schema]),
  );
  const app = declareApp(
    [
      {
        id: 'shop.item.get',
        mutates: !['GET', 'HEAD'].includes(method),
        input: { type: 'object', properties },
        endpoint: { api: 'main', method, path, parameters: bound, ...endpoint },
        ...capability,
      },
    ],
    declared,
  );
  Object.assign(app.apis.main, api);
  app.apis = declareApis(app.apis);
  const runtime = new Runtime(app, { AUDIT_LOG: devNull, ...env });
  const ready = serving && runtime.startServing();
  onTestFinished(() => runtime.close());
  const callOf = (input = {}, more = {}) => ({
    id: 'shop.item.get',
    arguments: input,
    caller: runtime.localCaller,
    surface: 'cli',
    ...more,
  });
  const call = async (input = {}, more = {}) => {
    await ready;
    return runtime.call(callOf(input, more));
  };
  const failure = (input = {}, more = {}) =>
    call(input, more).then(
      (result) => Promise.reject(new Error(`The call succeeded with ${JSON.stringify(result)}`)),
      (error) => error,
    );
  return {
    runtime,
    callOf,
    call,
    failure,
    dryRun: async (input = {}) => getData(await call(input, { dryRun: true })),
  };
}

export async function rig(
  route,
  { respond = undefined, env = {}, basePath = '', ...options } = {},
) {
  const server = await mockApi(respond);
  const made = runtimeFor(route, {
    ...options,
    env: { BASE_URL: server.origin + basePath, ...env },
  });
  const sent = async (input = {}, more = {}) => {
    await made.call(input, more);
    return server.requests.at(-1);
  };
  return { ...made, ...server, sent };
}

/** What a call that wants a stream's items one by one adds. */
export const ITEMS = WANTS_ITEMS.with({}, true);

export const keyIn = (location, name, more = {}) => ({
  credentials: { key: { type: 'key', in: location, name, variable: 'TOKEN', ...more } },
  security: [['key']],
});
