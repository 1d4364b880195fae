// What a large policy adds to a call.
import { overStdio } from '../clients.js';
import { type Context, measureCalls, RATE_ROUNDS, using } from '../context.js';
import { interleave } from '../measure.js';
import { printCpuRatios } from '../report.js';
import { buildManifests } from '../workspace.js';

const ENTRIES = 2000;
const TARGET = 1.1;

const ids = Array.from({ length: ENTRIES }, (_, index) => `user.kind${index}.get`);
const input = { name: { type: 'string', required: true } };
const FILES = {
  'manifests/api/app.yaml': '{name: api, version: 1.0.0, api: {auth: {token: {type: bearer}}}}',
  'manifests/api/user.yaml': JSON.stringify({
    domain: 'user',
    capabilities: Object.fromEntries(
      ids.map((id, index) => [
        id,
        { description: 'Gets one.', endpoint: `GET /kind${index}/{name}`, input },
      ]),
    ),
  }),
};
const POLICY = { deny: ids.map((id) => ({ id, when: { name: 'root' } })) };

export async function policy({ env }: Context): Promise<void> {
  const plain = await buildManifests('no-policy', FILES);
  const ruled = await buildManifests('policy', {
    ...FILES,
    'manifests/api/app.policy.yaml': JSON.stringify(POLICY),
  });
  const measure = (entry: string) => () =>
    using(overStdio([entry, 'mcp'], env), (session) =>
      measureCalls(session, (name) =>
        session.call('catalog_capability_read', { id: ids.at(-1), arguments: { name } }),
      ),
    );
  const contenders = {
    'With no policy': measure(plain),
    'Under 2,000 entries, one of which has a condition on it': measure(ruled),
  };
  printCpuRatios('A call under a policy', await interleave(contenders, RATE_ROUNDS), TARGET);
}
