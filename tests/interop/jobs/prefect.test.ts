// A whole job through MCP on a real Prefect, whose flow is run by a real runner.
import { expect, test, vi } from 'vitest';
import { savedFile, startAgent } from './agent.js';
import { ACCOUNT, lacksPrefect, startPrefect, WAITING } from './prefect.js';

test.skipIf(lacksPrefect)('an agent starts a run, waits for it and saves its log', async () => {
  const baseUrl = await startPrefect();
  const env = { BASE_URL: baseUrl, TOKEN: ACCOUNT, DOCUMENT_TOKEN: ACCOUNT };
  const agent = await startAgent('prefect', `${baseUrl}/openapi.json`, env);
  const { tool, idAt, resultAt, dataAt, pagesAt, questions } = agent;

  const names = Array.from({ length: 7 }, (_, index) => `report-${index}`);
  for (const name of names) await dataAt('POST /flows/', { name, tags: ['reports'] });
  const tagged = { flows: { tags: { all_: ['reports'] } }, sort: 'NAME_ASC', limit: 3 };
  const pages = await pagesAt('POST /flows/filter', tagged, '[].name');
  expect(pages).toEqual([names.slice(0, 3), names.slice(3, 6), names.slice(6)]);
  const numbered = await pagesAt('POST /flows/paginate', tagged, 'results[].name');
  expect(numbered).toEqual(pages);
  expect(questions).toEqual([expect.stringContaining(idAt('POST /flows/'))]);

  const byName = 'GET /deployments/name/{flow_name}/{deployment_name}';
  const sums = { flowName: 'add', deploymentName: 'sums' };
  const { id } = await vi.waitFor(() => dataAt(byName, sums), WAITING);
  const parameters = { numbers: [19, 23] };
  const run = await dataAt('POST /deployments/{id}/create_flow_run', { id, parameters });
  expect(questions).toHaveLength(2);

  const code = `for (;;) {
    const { state_type } = await api.${idAt('GET /flow_runs/{id}')}({ id: '${run.id}' });
    if (!['SCHEDULED', 'PENDING', 'RUNNING'].includes(state_type)) return state_type;
    await sleep(500);
  }`;
  expect((await tool('catalog_script_read', { code })).content[0].text).toBe('"COMPLETED"');
  await vi.waitFor(
    async () => {
      const log = await resultAt('GET /flow_runs/{id}/logs/download', { id: run.id });
      expect(`${savedFile(log)}`).toContain('The sum is 42');
    },
    { timeout: 30_000, interval: 500 },
  );
});
