// What a model reads and writes, from an empty context to a finished call.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { overStdio, type Session } from '../clients.js';
import { type Context, using } from '../context.js';
import { expectIn } from '../measure.js';
import { figure, printHead, printRow } from '../report.js';
import { Transcript, tokensIn } from '../transcript.js';
import {
  buildProject,
  dynamicPeerArguments,
  freshFolder,
  GITHUB,
  type Project,
} from '../workspace.js';

const STRIPE = resolve('../shared/corpus/stripe.yaml');

interface Task {
  api: string;
  document: string;
  project: Project;
  query: string;
  path: string;
  input: Record<string, string>;
}

type Step = [tool: string, input: object];

/**
 * The tokens of the tool list, and of everything. The last step is the call, whose answer must hold
 * `wanted`.
 */
function countTokens(
  opening: Promise<Session>,
  steps: (tools: { name: string }[]) => Step[],
  wanted: string[],
): Promise<string> {
  return using(opening, async (session) => {
    const tools = await session.tools();
    const transcript = new Transcript(session);
    for (const [index, [tool, input]] of steps(tools).entries())
      expectIn(await transcript.call(tool, input), wanted[index] ?? '');
    const listed = tokensIn(JSON.stringify(tools));
    return `${figure(listed)} → ${figure(listed + transcript.tokens)}`;
  });
}

async function compare(
  { api, document, project, query, path, input }: Task,
  { env, origin }: Context,
): Promise<void> {
  const { id } = project.at(`GET ${path}`);
  const [value = ''] = Object.values(input);
  const peer = dynamicPeerArguments(origin, document);
  const ours: Step[] = [
    ['catalog_capability_search', { query }],
    ['catalog_capability_read', { id, arguments: input }],
  ];
  const dynamic: Step[] = [
    ['list-api-endpoints', {}],
    ['get-api-endpoint-schema', { endpoint: path }],
    ['invoke-api-endpoint', { endpoint: path, method: 'GET', params: input }],
  ];
  const direct = (tools: { name: string }[]): Step[] => [
    [
      tools.find(({ name }) => /^(?:u?se?rs-get-by-u?se?rname|get-customers-customer)$/.test(name))
        ?.name ?? '',
      input,
    ],
  ];
  printRow(
    `${api}: "${query}"`,
    await countTokens(overStdio([project.entry, 'mcp'], env), () => ours, [`"${id}"`, value]),
    await countTokens(overStdio(peer), direct, [value]),
    await countTokens(overStdio([...peer, '--tools', 'dynamic']), () => dynamic, [
      path,
      '',
      '"login"',
    ]),
  );
}

export async function tokens(context: Context): Promise<void> {
  printHead(
    'Tokens: the tool list → a finished call',
    'Task',
    'capsmith',
    'ivotoby, default',
    'ivotoby, dynamic mode',
  );
  const github = { api: 'GitHub', document: GITHUB, project: await context.github() };
  await compare(
    {
      ...github,
      query: 'get a user by username',
      path: '/users/{username}',
      input: { username: 'octocat' },
    },
    context,
  );
  if (!existsSync(STRIPE)) return;
  const stripe = {
    api: 'Stripe',
    document: STRIPE,
    project: await buildProject(freshFolder('stripe'), STRIPE),
  };
  await compare(
    {
      ...stripe,
      query: 'get a customer',
      path: '/v1/customers/{customer}',
      input: { customer: 'cus_123' },
    },
    context,
  );
}
