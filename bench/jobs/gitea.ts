// The tokens that six whole jobs take on a real Gitea: with scripts, single calls and a peer.
import { join } from 'node:path';
import { lacksGitea, startGitea } from '../../tests/interop/gitea.js';
import { overStdio, type Session } from '../clients.js';
import { OWNER, type Repository, TASKS, type Task } from '../gitea/tasks.js';
import { byPeer, byScript, bySingleCalls, type Way } from '../gitea/ways.js';
import { runScript } from '../measure.js';
import { figure, printHead, printRow } from '../report.js';
import { Transcript, tokensIn } from '../transcript.js';
import { buildProject, dynamicPeerArguments, freshFolder, peerCommand } from '../workspace.js';

const TARGET = 10;

type Gitea = Awaited<ReturnType<typeof startGitea>>;
type User = Awaited<ReturnType<Gitea['addUser']>>;

interface Contender {
  session: Session;
  way: Way;
  /** The tokens so far, starting with the tool list. */
  total: number;
  /** A peer that cannot do a job is reported. Our own failure ends the benchmark. */
  isPeer: boolean;
}

async function createRepository(name: string, owner: User, reviewer: User): Promise<Repository> {
  await owner.api('POST', '/user/repos', { name, auto_init: true, default_branch: 'main' });
  const callerFor =
    ({ api }: User): Repository['asOwner'] =>
    (method, path, body) =>
      api(method, `/repos/${OWNER}/${name}${path}`, body);
  return {
    name,
    asOwner: callerFor(owner),
    asReviewer: callerFor(reviewer),
    download: async (url) => Buffer.from(await (await fetch(url)).arrayBuffer()),
  };
}

async function compare(
  task: Task,
  contenders: Contender[],
  nextRepository: () => Promise<Repository>,
): Promise<void> {
  const prepare = async () => {
    const repository = await nextRepository();
    return { repository, check: await task.prepare(repository) };
  };
  const shared = task.mutates || task.meanwhile ? undefined : await prepare();
  const cells: string[] = [];
  for (const contender of contenders) {
    const { repository, check } = shared ?? (await prepare());
    const transcript = new Transcript(contender.session);
    try {
      const [answer] = await Promise.all([
        contender.way(task, repository.name, transcript),
        task.meanwhile?.(repository),
      ]);
      await check(answer);
      contender.total += transcript.tokens;
      cells.push(`${figure(transcript.tokens)} (${transcript.calls})`);
    } catch (error) {
      if (!contender.isPeer) throw error;
      console.error(`The peer failed. ${(error as Error).message.slice(0, 300)}`);
      cells.push('fails');
    }
  }
  printRow(task.name, ...cells);
}

async function runTasks(
  { addUser, baseUrl, documentUrl }: Gitea,
  sessions: Session[],
): Promise<void> {
  const [owner, reviewer] = [await addUser(OWNER), await addUser('hubot')];
  const text = await (await fetch(documentUrl)).text();
  const folder = freshFolder('gitea', { 'gitea.json': text, 'package.json': '{}' });
  // Every write waits, as it does after `init`, and the client says yes to each question.
  const project = await buildProject(folder, join(folder, 'gitea.json'), { allowsWrites: false });
  const ours = [project.entry, 'mcp'];
  const env = { BASE_URL: baseUrl, TOKEN: `token ${owner.token}` };
  // The peer drops the parameters of a Swagger 2 document, so it gets one converted to OpenAPI 3.
  const converted = join(folder, 'converted.json');
  await runScript([peerCommand('swagger2openapi'), '--patch', project.document, '-o', converted]);
  const peer = dynamicPeerArguments(baseUrl, converted);
  const open = async (args: string[], variables: Record<string, string>, way?: Way) => {
    const session = await overStdio(args, variables);
    sessions.push(session);
    const tools = await session.tools();
    const total = tokensIn(JSON.stringify(tools));
    return { session, total, way: way ?? byPeer(JSON.parse(text), tools), isPeer: !way };
  };
  // With a folder for files, single calls pass a file by its path, so its size does not count.
  const singleEnv = { ...env, MCP_SCRIPTS: 'off', MCP_FILES_DIR: freshFolder('gitea-files') };
  const scripts = await open(ours, env, byScript(project));
  const others = [
    await open(ours, singleEnv, bySingleCalls(project)),
    await open(peer, { API_HEADERS: `Authorization:${env.TOKEN}` }),
  ];
  const contenders = [scripts, ...others];
  const totals = (): string[] => contenders.map(({ total }) => figure(total));

  printHead('Six jobs on Gitea: tokens (tool calls)', 'Job', 'Scripts', 'Single calls', 'ivotoby');
  printRow('The tool list', ...totals());
  let count = 0;
  for (const task of TASKS)
    await compare(task, contenders, () => createRepository(`web-${++count}`, owner, reviewer));
  printRow('Together', ...totals());
  const ratios = others.map(({ total }) => total / scripts.total);
  const verdict = Math.min(...ratios) > TARGET ? 'met' : '**missed**';
  printRow(
    'Against scripts',
    `Target, over ${TARGET}x each: ${verdict}`,
    ...ratios.map((ratio) => `${ratio.toFixed(1)}x`),
  );
}

export async function gitea(): Promise<void> {
  if (lacksGitea) return;
  const server = await startGitea();
  const sessions: Session[] = [];
  try {
    await runTasks(server, sessions);
  } finally {
    await Promise.all([server.stop(), ...sessions.map(({ close }) => close())]);
  }
}
