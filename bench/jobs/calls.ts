// Calls a second, and the server's CPU time for each, on an API of one operation, where peers are at
// their best, and on GitHub's.
import { overHttp, overStdio, type Session } from '../clients.js';
import { type Context, measureCalls, RATE_ROUNDS, serveOverHttp, USER, using } from '../context.js';
import { interleave, type Sample } from '../measure.js';
import { printComparison } from '../report.js';
import { dynamicPeerArguments, fastMcpArguments, type Project } from '../workspace.js';

type Contenders = Record<string, () => Promise<Sample>>;

const measurePeer = (opening: Promise<Session>): Promise<Sample> =>
  using(opening, async (session) => {
    const tools = await session.tools();
    const tool = tools.find(({ name }) => /^u?se?rs.get.by.u?se?rname$/.test(name))?.name ?? '';
    return measureCalls(session, (username) => session.call(tool, { username }));
  });

/** With default settings a large API is in search mode, so a call goes through the read tool. */
export const measureOurs = (opening: Promise<Session>, { at }: Project): Promise<Sample> =>
  using(opening, async (session) => {
    const { id, tool } = at(USER);
    const isListed = (await session.tools()).some(({ name }) => name === tool);
    return measureCalls(session, (username) =>
      isListed
        ? session.call(tool, { username })
        : session.call('catalog_capability_read', { id, arguments: { username } }),
    );
  });

/** Prints a row for each of `ours`, by its name, against the fastest of `peers`. */
async function compare(ours: Contenders, peers: Contenders, target: number): Promise<void> {
  const samples = Object.entries(await interleave({ ...ours, ...peers }, RATE_ROUNDS));
  const [peer, theirs] = samples
    .filter(([name]) => name in peers)
    .reduce((best, each) => (each[1].value > best[1].value ? each : best));
  for (const [job, sample] of samples.filter(([name]) => name in ours))
    printComparison({ job, unit: 'calls/s', ours: sample, peer, theirs, target });
}

async function compareStdio(context: Context, api: string, project: Project, more = {}) {
  const { generatedPeer, env, origin } = context;
  const peerEntry = await generatedPeer(project.document);
  const ours = () => measureOurs(overStdio([project.entry, 'mcp'], env), project);
  const peers = {
    ivotoby: () => measurePeer(overStdio(dynamicPeerArguments(origin, project.document))),
    'openapi-mcp-generator': () => measurePeer(overStdio([peerEntry])),
  };
  await compare({ [`Calls over stdio, ${api}`]: ours }, { ...peers, ...more }, 3);
}

async function compareHttp({ env, origin }: Context, api: string, project: Project, more = {}) {
  const ours = (era: 'old' | 'new') => () =>
    measureOurs(serveOverHttp(project.entry, env, era), project);
  const launchPeer = (port: string) => ({
    args: [
      ...dynamicPeerArguments(origin, project.document),
      ...['-t', 'http', '--host', '127.0.0.1', '-p', port],
    ],
  });
  await compare(
    {
      [`Calls over HTTP (2025-11-25), ${api}`]: ours('old'),
      [`Calls over HTTP (2026-07-28), ${api}`]: ours('new'),
    },
    { ivotoby: () => measurePeer(overHttp(launchPeer, 'old')), ...more },
    2.5,
  );
}

export async function stdio(context: Context): Promise<void> {
  const project = await context.small();
  const args = fastMcpArguments(context.origin, project.document);
  const fastmcp = () => measurePeer(overStdio(args));
  await compareStdio(context, 'one operation', project, { fastmcp });
}

export async function http(context: Context): Promise<void> {
  const project = await context.small();
  const args = fastMcpArguments(context.origin, project.document);
  const fastmcp = () => measurePeer(overHttp((port) => ({ args: [...args, port] }), 'old'));
  await compareHttp(context, 'one operation', project, { fastmcp });
}

export async function large(context: Context): Promise<void> {
  const project = await context.github();
  await compareStdio(context, "GitHub's API", project);
  await compareHttp(context, "GitHub's API", project);
}
