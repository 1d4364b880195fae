// Ordinary edits on a real Gitea and a real Prefect, each followed by its undo.
import { expect, onTestFinished, test } from 'vitest';
import { textOf } from '../../support/mcp.js';
import { lacksGitea, startGitea } from '../gitea.js';
import { startAgent } from './agent.js';
import { ACCOUNT, lacksPrefect, startPrefect } from './prefect.js';

const KEPT_BY_SERVER = /^(?:id|version_id|created|updated.*|.*_at|.*time_delta)$/;

/** Each edit is its endpoint, address and values, and how it ends if not by going back whole. */
async function tryEdits({ call, idAt, dataAt }, edits) {
  for (const [endpoint, address, values, ending = /"notUndone":\[\]/] of edits) {
    const read = async () => {
      const record = await dataAt(endpoint.replace(/^\w+/, 'GET'), address);
      return JSON.stringify(record, (key, value) => (KEPT_BY_SERVER.test(key) ? undefined : value));
    };
    const first = await read();
    const given = { id: idAt(endpoint), arguments: { ...address, ...values } };
    const said = textOf(await call('catalog_capability_execute', given));
    const changeId = /"changeId":"(\w+)"/.exec(said)?.[1];
    const last = changeId ? textOf(await call('catalog_change_undo', { changeId })) : said;
    const label = `${endpoint} ${JSON.stringify(values)}`;
    expect.soft(last, label).toMatch(ending);
    if (last.includes('"notUndone":[]')) expect.soft(await read(), label).toBe(first);
  }
}

test.skipIf(lacksGitea)('on Gitea', async () => {
  const gitea = await startGitea();
  onTestFinished(gitea.stop);
  const { token, api } = await gitea.addUser('ana');
  await api('POST', '/user/repos', { name: 'web', auto_init: true, description: 'Shop' });
  const create = (path, body) => api('POST', `/repos/ana/web/${path}`, body);
  const label = await create('labels', { name: 'bug', color: '#aa0000', description: 'Broken' });
  const [first, second] = [
    await create('milestones', { title: 'v1' }),
    await create('milestones', { title: 'v2' }),
  ];
  await create('issues', { title: 'Plain', body: 'Text' });
  await create('issues', { title: 'Planned', assignees: ['ana'], milestone: first.id });
  const comment = await create('issues/1/comments', { body: 'Seen' });
  const release = await create('releases', { tag_name: 'v1', name: 'One', body: 'Notes' });
  await create('branch_protections', { rule_name: 'main', required_approvals: 1 });
  await api('PUT', '/repos/ana/web/topics', { topics: ['shop'] });
  await api('POST', '/orgs', { username: 'acme', description: 'Makers', location: 'Lima' });
  const team = await api('POST', '/orgs/acme/teams', {
    name: 'ops',
    permission: 'read',
    units: ['repo.code'],
  });
  await create('actions/variables/REGION', { value: 'north' });

  const agent = await startAgent('gitea', gitea.documentUrl, {
    BASE_URL: gitea.baseUrl,
    TOKEN: token,
  });
  const repo = { owner: 'ana', repo: 'web' };
  const REPO = 'PATCH /repos/{owner}/{repo}';
  const issue = (index, ...rest) => [`${REPO}/issues/{index}`, { ...repo, index }, ...rest];
  await tryEdits(agent, [
    issue(1, { title: 'Renamed' }),
    issue(1, { state: 'closed' }),
    issue(1, { body: '' }),
    issue(1, { assignees: ['ana'] }),
    issue(1, { milestone: first.id }),
    issue(
      1,
      { title: 'Due', dueDate: '2030-01-01T00:00:00Z' },
      /update":1.*due_date.*cannot be sent/,
    ),
    issue(2, { milestone: second.id }),
    issue(2, { milestone: 0 }),
    issue(2, { assignees: [] }),
    [`${REPO}/issues/comments/{id}`, { ...repo, id: comment.id }, { body: 'Fixed' }],
    [`${REPO}/labels/{id}`, { ...repo, id: label.id }, { color: '#00aa00' }],
    [
      `${REPO}/milestones/{id}`,
      { ...repo, id: `${first.id}` },
      { description: 'First', state: 'closed' },
    ],
    [`${REPO}/releases/{id}`, { ...repo, id: release.id }, { name: 'Uno', prerelease: true }],
    [`${REPO}/branch_protections/{name}`, { ...repo, name: 'main' }, { requiredApprovals: 2 }],
    [REPO, repo, { description: 'Store', hasWiki: false }],
    [REPO, repo, { private: true }],
    [
      REPO,
      repo,
      { hasIssues: true, internalTracker: { enable_time_tracker: false } },
      /would erase/,
    ],
    ['PUT /repos/{owner}/{repo}/topics', repo, { topics: ['shop', 'web'] }],
    [
      'PUT /repos/{owner}/{repo}/actions/variables/{variablename}',
      { ...repo, variablename: 'REGION' },
      { value: 'south' },
      /does not show it/,
    ],
    ['PATCH /orgs/{org}', { org: 'acme' }, { description: 'Builders' }],
    ['PATCH /teams/{id}', { id: team.id }, { name: 'ops', description: 'On call' }],
    ['PATCH /user/settings', {}, { fullName: 'Ana' }],
    [REPO, repo, { name: 'site' }],
  ]);
});

test.skipIf(lacksPrefect)('on Prefect', async () => {
  const baseUrl = await startPrefect();
  const env = { BASE_URL: baseUrl, TOKEN: ACCOUNT, DOCUMENT_TOKEN: ACCOUNT };
  const agent = await startAgent('prefect', `${baseUrl}/openapi.json`, env);
  const create = async (path, body) => {
    const headers = { authorization: `Basic ${btoa(ACCOUNT)}`, 'content-type': 'application/json' };
    const response = await fetch(`${baseUrl}/${path}/`, {
      method: 'POST',
      headers,
      body: JSON.stringify(body),
    });
    expect(response.ok, path).toBe(true);
    return { id: (await response.json()).id };
  };
  const flow = await create('flows', { name: 'report', tags: ['daily'] });
  const hourly = { schedule: { cron: '0 * * * *' }, active: true };
  const deployment = await create('deployments', {
    name: 'nightly',
    flow_id: flow.id,
    description: 'Runs',
    parameters: { region: 'north', days: 7 },
    schedules: [hourly],
    enforce_parameter_schema: false,
  });
  const run = await create('flow_runs', { flow_id: flow.id, name: 'first' });
  const variable = await create('variables', { name: 'region', value: 'north', tags: ['a'] });
  await create('work_pools', { name: 'pool', type: 'process', description: 'Local' });
  const queue = await create('work_queues', { name: 'queue' });
  await create('v2/concurrency_limits', { name: 'db', limit: 3 });
  const artifact = await create('artifacts', { key: 'note', type: 'markdown', data: 'Hello' });
  const rule = {
    name: 'watch',
    description: 'Quiet',
    trigger: { type: 'event', posture: 'Reactive', expect: ['a.b'], threshold: 1, within: 0 },
    actions: [{ type: 'do-nothing' }],
  };
  const automation = await create('automations', rule);
  const DEPLOYMENT = 'PATCH /deployments/{id}';
  await tryEdits(agent, [
    ['PATCH /flows/{id}', flow, { tags: ['daily', 'sales'] }],
    [DEPLOYMENT, deployment, { description: 'Sums' }],
    [DEPLOYMENT, deployment, { paused: true }],
    [DEPLOYMENT, deployment, { tags: ['x'], version: '2' }],
    [DEPLOYMENT, deployment, { parameters: { region: 'south', days: 7 } }],
    [
      DEPLOYMENT,
      deployment,
      { parameters: { region: 'south' } },
      /would erase.*\nparameters.days: 7/,
    ],
    [DEPLOYMENT, deployment, { concurrencyLimit: 2 }, /ignored concurrency_limit/],
    [DEPLOYMENT, deployment, { schedules: [{ ...hourly, active: false }] }],
    ['PATCH /flow_runs/{id}', run, { name: 'second' }],
    ['PATCH /flow_runs/{id}', run, { empiricalPolicy: { retries: 2 } }],
    ['PATCH /variables/{id}', variable, { value: 'south' }],
    ['PATCH /variables/name/{name}', { name: 'region' }, { tags: [] }],
    ['PATCH /work_pools/{name}', { name: 'pool' }, { isPaused: true, concurrencyLimit: 4 }],
    ['PATCH /work_queues/{id}', queue, { concurrencyLimit: 4 }],
    ['PATCH /v2/concurrency_limits/{id_or_name}', { idOrName: 'db' }, { limit: 5 }],
    ['PATCH /artifacts/{id}', artifact, { description: 'Greeting' }],
    ['PATCH /automations/{id}', automation, { enabled: false }],
    ['PUT /automations/{id}', automation, { ...rule, name: 'guard' }, /would erase.*\ntrigger.id/],
    [
      'PUT /automations/{id}',
      automation,
      { ...rule, description: undefined },
      /would erase.*\ndescription/,
    ],
  ]);
});
