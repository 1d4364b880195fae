// Calls a second, on GitHub's API and on an API of one operation, where peers are at their best.
import { overHttp, overStdio, type Session } from '../clients.js';
import { type Context, callRate, RATE_ROUNDS, serveOverHttp, USER, using } from '../context.js';
import { interleave, type Sample } from '../measure.js';
import { printComparison } from '../report.js';
import { dynamicPeerArguments, type Project } from '../workspace.js';

const peerRate = (opening: Promise<Session>): Promise<Sample> =>
  using(opening, async (session) => {
    const tool =
      (await session.tools()).find(({ name }) => /^u?se?rs.get.by.u?se?rname$/.test(name))?.name ??
      '';
    return callRate((username) => session.call(tool, { username }));
  });

/** With default settings a large API is in search mode, so a call goes through the read tool. */
const ourRate = (opening: Promise<Session>, { at }: Project): Promise<Sample> =>
  using(opening, async (session) => {
    const { id, tool } = at(USER);
    const isListed = (await session.tools()).some(({ name }) => name === tool);
    return callRate((username) =>
      isListed
        ? session.call(tool, { username })
        : session.call('catalog_capability_read', { id, arguments: { username } }),
    );
  });

const apisOf = async ({ github, small }: Context): Promise<[string, Project][]> => [
  ['one operation', await small()],
  ["GitHub's API", await github()],
];

export async function stdio(context: Context): Promise<void> {
  const { generatedPeer, env, origin } = context;
  for (const [name, project] of await apisOf(context)) {
    const peerEntry = await generatedPeer(project.document);
    const { ours, ...peers } = await interleave(
      {
        ours: () => ourRate(overStdio([project.entry, 'mcp'], env), project),
        ivotoby: () => peerRate(overStdio(dynamicPeerArguments(origin, project.document))),
        'openapi-mcp-generator': () => peerRate(overStdio([peerEntry])),
      },
      RATE_ROUNDS,
    );
    const [peer, theirs] = Object.entries(peers).reduce((best, each) =>
      each[1].value > best[1].value ? each : best,
    );
    printComparison({
      job: `Calls over stdio, ${name}`,
      unit: 'calls/s',
      ours,
      peer,
      theirs,
      target: 3,
    });
  }
}

export async function http(context: Context): Promise<void> {
  const { env, origin } = context;
  for (const [name, project] of await apisOf(context)) {
    const launchPeer = (port: string) => ({
      args: [
        ...dynamicPeerArguments(origin, project.document),
        ...['-t', 'http', '--host', '127.0.0.1', '-p', port],
      ],
    });
    const { theirs, ...revisions } = await interleave(
      {
        '2025-11-25': () => ourRate(serveOverHttp(project.entry, env, 'old'), project),
        '2026-07-28': () => ourRate(serveOverHttp(project.entry, env, 'new'), project),
        theirs: () => peerRate(overHttp(launchPeer, 'old')),
      },
      RATE_ROUNDS,
    );
    for (const [revision, ours] of Object.entries(revisions))
      printComparison({
        job: `Calls over HTTP (${revision}), ${name}`,
        unit: 'calls/s',
        ours,
        peer: 'ivotoby',
        theirs,
        target: 2.5,
      });
  }
}
