import { overHttp, overStdio, type Session } from '../clients.js';
import { type Context, callRate, serveOverHttp, USER, using } from '../context.js';
import { interleave, type Sample } from '../measure.js';
import { printComparison } from '../report.js';
import { dynamicPeerArguments } from '../workspace.js';

const peerRate = (opening: Promise<Session>): Promise<Sample> =>
  using(opening, async (session) => {
    const tool =
      (await session.tools()).find(({ name }) => /^u?se?rs.get.by.u?se?rname$/.test(name))?.name ??
      '';
    return callRate((username) => session.call(tool, { username }));
  });

/** With default settings GitHub's API is in search mode, so a call goes through the read tool. */
const ourRate = (opening: Promise<Session>, id: string): Promise<Sample> =>
  using(opening, (session) =>
    callRate((username) =>
      session.call('catalog_capability_read', { id, arguments: { username } }),
    ),
  );

export async function stdio({ github, generatedPeer, env, origin }: Context): Promise<void> {
  const [{ entry, at }, peerEntry] = [await github(), await generatedPeer()];
  const { ours, dynamic, generated } = await interleave({
    ours: () => ourRate(overStdio([entry, 'mcp'], env), at(USER).id),
    dynamic: () => peerRate(overStdio(dynamicPeerArguments(origin))),
    generated: () => peerRate(overStdio([peerEntry])),
  });
  printComparison({
    job: 'Calls over stdio',
    unit: 'calls/s',
    ours,
    peer: 'ivotoby',
    theirs: dynamic,
    target: 2.5,
  });
  printComparison({
    job: 'The same',
    unit: 'calls/s',
    ours,
    peer: 'openapi-mcp-generator',
    theirs: generated,
    target: 2.5,
  });
}

export async function http({ github, env, origin }: Context): Promise<void> {
  const { entry, at } = await github();
  const launchPeer = (port: string) => ({
    args: [...dynamicPeerArguments(origin), '-t', 'http', '--host', '127.0.0.1', '-p', port],
  });
  const { old, modern, theirs } = await interleave({
    old: () => ourRate(serveOverHttp(entry, env, 'old'), at(USER).id),
    modern: () => ourRate(serveOverHttp(entry, env, 'new'), at(USER).id),
    theirs: () => peerRate(overHttp(launchPeer, 'old')),
  });
  printComparison({
    job: 'Calls over Streamable HTTP, 2025-11-25',
    unit: 'calls/s',
    ours: old,
    peer: 'ivotoby',
    theirs,
    target: 2,
  });
  printComparison({
    job: 'Calls over Streamable HTTP, 2026-07-28',
    unit: 'calls/s',
    ours: modern,
    peer: 'ivotoby (2025-11-25)',
    theirs,
    target: 2,
  });
}
