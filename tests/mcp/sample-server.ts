// A server for the transport tests, which run it as a program of its own.
import { setTimeout as sleep } from 'node:timers/promises';
import { serve } from '../../runtime/node/serve.js';
import { Runtime } from '../../runtime/runtime.js';
import { declareApp } from '../support/app.js';

const takes = (properties) => ({ type: 'object', properties });
const input = takes({
  text: { type: 'string' },
  count: { type: 'integer', format: 'int64' },
  data: {},
});
const endpoint = (method) => ({
  api: 'main',
  method,
  path: '/notes',
  parameters: [{ in: 'query', name: 'text', argument: 'text' }],
});

const app = declareApp([
  { id: 'desk.echo.get', input, handler: (given) => given },
  { id: 'desk.echo.count', input, handler: ({ text }) => text.length },
  {
    id: 'desk.caller.get',
    handler: (_, { caller }) => ({ name: caller.name, access: caller.access }),
  },
  {
    id: 'desk.picture.get',
    handler: () => ({ bytes: Uint8Array.of(137, 80, 78, 71), contentType: 'image/png' }),
  },
  { id: 'desk.terminal.get', surfaces: ['cli'], handler: () => 'only for the CLI' },
  {
    id: 'desk.chatter.get',
    handler: () => {
      console.log(`chatter ${process.env.TOKEN}`);
      process.stdout.write(Buffer.from(`more ${process.env.TOKEN}\n`));
      setInterval(() => {}, 1000);
      return 'done';
    },
  },
  {
    id: 'desk.fault.get',
    handler: () => void Promise.reject(new Error(`stray ${process.env.TOKEN}`)),
  },
  {
    id: 'desk.errand.create',
    mutates: true,
    handler: (_, { caller }) =>
      runtime.call({ id: 'desk.script.execute', arguments: {}, caller, surface: 'domain' }),
  },
  {
    id: 'desk.report.get',
    handler: (_, { progress }) => {
      for (const step of [1, 1, 2]) progress({ progress: step, total: 2, message: `step ${step}` });
      return sleep(50, 'done');
    },
  },
  { id: 'desk.note.list', input, endpoint: endpoint('GET') },
  { id: 'desk.note.create', mutates: true, input, endpoint: endpoint('POST') },
  { id: 'desk.script.execute', mutates: true, risk: 'high', input, endpoint: endpoint('POST') },
]);
app.apis.main.callerCredentialHeader = 'X-Api-Token';
app.apis.main.callerCredentialFallback = true;

const runtime = new Runtime(app, process.env);
await serve(runtime).catch((error) => {
  console.error(error.message);
  process.exit(1);
});
