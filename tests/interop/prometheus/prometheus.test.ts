// The server generated from Prometheus's own document, against a real Prometheus that scrapes a
// small exporter.
import { spawn } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { startApi } from '../../support/api.js';
import { connect, textOf } from '../../support/mcp.js';
import { buildApp, capsmith, ROOT, scratchProject } from '../../support/project.js';
import { condaProgram, findProgram, freePort } from '../programs.js';

const DOCUMENT = join(ROOT, '..', 'shared', 'corpus', 'prometheus.yaml');
const METRICS = 'queue_depth{queue="mail & post"} 7\nqueue_depth{queue="año+1"} 35\n';

async function startPrometheus() {
  const program = findProgram('prometheus') ?? condaProgram('prometheus');
  let healthy = true;
  const exporter = await startApi(() => ({
    status: healthy ? 200 : 503,
    headers: { 'content-type': 'text/plain' },
    body: METRICS,
  }));
  const job = {
    job_name: 'queues',
    scrape_interval: '1s',
    static_configs: [{ targets: [new URL(exporter.origin).host] }],
  };
  const folder = scratchProject({ 'prometheus.yml': { scrape_configs: [job] } });
  const address = `127.0.0.1:${await freePort()}`;
  const flags = [
    '--config.file=prometheus.yml',
    '--storage.tsdb.path=data',
    `--web.listen-address=${address}`,
    '--web.enable-admin-api',
  ];
  const child = spawn(program, flags, { cwd: folder, stdio: 'ignore' });
  onTestFinished(() => {
    child.kill('SIGKILL');
    exporter.close();
  });
  const stopExporting = () => {
    healthy = false;
  };
  return { baseUrl: `http://${address}/api/v1`, stopExporting };
}

test.skipIf(!existsSync(DOCUMENT))(
  'an agent finds the longest queue, and deletes its series',
  async () => {
    const { baseUrl, stopExporting } = await startPrometheus();
    const project = scratchProject();
    expect(
      (await capsmith(project, 'init', 'metrics', '--from', DOCUMENT, '--allow-destructive')).code,
    ).toBe(0);
    const server = await connect(await buildApp(project, 'metrics'), {
      env: { BASE_URL: baseUrl, MCP_TOOLS: 'all', MCP_ACCESS: 'high' },
    });
    const { capabilities } = JSON.parse(
      readFileSync(join(project, 'generated', 'metrics', 'capabilities.json'), 'utf8'),
    );
    const call = (route, input) =>
      server.call(
        capabilities.find(({ http }) => `${http.method} ${http.path}` === route).tool,
        input,
      );
    const data = async (route, input) => {
      const result = await call(route, input);
      expect(result.isError, textOf(result)).toBeFalsy();
      return JSON.parse(result.content[0].text)?.data;
    };

    const queues = () => data('GET /label/{name}/values', { name: 'queue' });
    await vi.waitFor(async () => expect(await queues()).toEqual(['año+1', 'mail & post']), {
      timeout: 120_000,
      interval: 500,
    });
    expect((await data('GET /targets', { state: 'active' })).activeTargets).toMatchObject([
      { health: 'up' },
    ]);
    const longest = await data('GET /query', { query: 'topk(1, queue_depth)' });
    expect(longest.result).toMatchObject([
      { metric: { queue: 'año+1' }, value: [expect.any(Number), '35'] },
    ]);
    const total = await data('POST /query', {
      query: 'sum(queue_depth{queue=~"mail & post|año.1"}) + 1',
    });
    expect(total.result[0].value[1]).toBe('43');
    const now = Math.ceil(Date.now() / 1000);
    const history = await data('GET /query_range', {
      query: 'sum(queue_depth)',
      start: now - 60,
      end: now,
      step: '1s',
    });
    expect(history.result[0].values.at(-1)[1]).toBe('42');
    expect(
      await data('GET /series', { match: ['{__name__=~"queue_depth|up",queue!="año+1"}'] }),
    ).toHaveLength(2);
    expect(textOf(await call('GET /query', { query: 'sum(' }))).toMatch(/400.*parse error/);

    stopExporting();
    await vi.waitFor(
      async () => expect((await data('GET /query', { query: 'up' })).result[0].value[1]).toBe('0'),
      60_000,
    );
    const deletion = 'POST /admin/tsdb/delete_series';
    expect(textOf(await call(deletion, { match: [] }))).toContain('would vanish');
    await data(deletion, { match: ['queue_depth{queue="año+1"}'] });
    const left = await data('GET /query', { query: 'max_over_time(queue_depth[10m])' });
    expect(left.result.map(({ metric }) => metric.queue)).toEqual(['mail & post']);
  },
);
