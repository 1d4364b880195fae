import { overStdio } from '../clients.js';
import { type Context, USER, using } from '../context.js';
import {
  expectIn,
  interleave,
  ROUNDS,
  residentMegabytes,
  runScript,
  type Sample,
} from '../measure.js';
import { printComparison } from '../report.js';
import { CAPSMITH, dynamicPeerArguments, GITHUB } from '../workspace.js';

export function firstList(
  args: string[],
  env: Record<string, string>,
  leastTools: number,
): Promise<Sample> {
  const started = performance.now();
  return using(overStdio(args, env), async (session) => {
    const { length } = await session.tools();
    const value = performance.now() - started;
    if (length < leastTools) throw new Error(`${args.join(' ')} listed ${length} tools.`);
    return { value, megabytes: residentMegabytes(session.pid) };
  });
}

export async function start({ github, generatedPeer, env }: Context): Promise<void> {
  const [{ entry }, peerEntry] = [await github(), await generatedPeer(GITHUB)];
  const { ours, all, theirs } = await interleave(
    {
      ours: () => firstList([entry, 'mcp'], env, 4),
      all: () => firstList([entry, 'mcp'], { ...env, MCP_TOOLS: 'all' }, 1200),
      theirs: () => firstList([peerEntry], {}, 1200),
    },
    ROUNDS * 3,
  );
  printComparison({
    job: 'Start to first tool list',
    ours,
    peer: 'openapi-mcp-generator',
    theirs,
    target: 3.5,
    mostMegabytes: 80,
  });
  printComparison({
    job: 'The same with `MCP_TOOLS=all`',
    ours: all,
    peer: 'openapi-mcp-generator',
    theirs,
    target: 1.5,
  });
}

export async function serve({ env, origin }: Context): Promise<void> {
  const { ours, theirs } = await interleave(
    {
      ours: () => firstList([CAPSMITH, 'serve', GITHUB], env, 4),
      theirs: () => firstList(dynamicPeerArguments(origin), {}, 1200),
    },
    ROUNDS * 3,
  );
  printComparison({
    job: '`capsmith serve` to first tool list',
    ours,
    peer: 'ivotoby',
    theirs,
    target: 2,
  });
}

export async function cli({ github, env }: Context): Promise<void> {
  const { entry, at, folder } = await github();
  const command = (last: string, wanted: string) => async (): Promise<Sample> => {
    const run = await runScript([entry, ...at(USER).cli.split(' '), last], { env });
    expectIn(run.stdout, wanted);
    return run;
  };
  const { call, help, theirs } = await interleave(
    {
      call: command('octocat', '"octocat"'),
      help: command('--help', 'username'),
      theirs: () => runScript(['empty.js'], { cwd: folder }),
    },
    ROUNDS * 5,
  );
  printComparison({
    job: 'One CLI command',
    ours: call,
    peer: 'an empty Node script',
    theirs,
    target: 1 / 2.5,
  });
  printComparison({
    job: 'Its `--help`',
    ours: help,
    peer: 'an empty Node script',
    theirs,
    target: 1 / 2.5,
  });
}
