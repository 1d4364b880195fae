// Whole jobs through MCP on a real Gitea.
import { randomBytes } from 'node:crypto';
import { gunzipSync } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import { textOf } from '../../support/mcp.js';
import { lacksGitea, startGitea } from '../gitea.js';
import { savedFile, startAgent } from './agent.js';

const REPO = '/repos/{owner}/{repo}';
/** Large enough to be streamed in both directions. */
const BUILD = randomBytes(12_000_000);
const LOG = 'año 1: ok\r\n';

test.skipIf(lacksGitea)('an agent files issues, attaches a log and ships a release', async () => {
  const gitea = await startGitea();
  onTestFinished(gitea.stop);
  const { token } = await gitea.addUser('ana');
  const env = { BASE_URL: gitea.baseUrl, TOKEN: token };
  const files = { 'build.zip': BUILD, 'logs/run.txt': LOG };
  const { tool, idAt, resultAt, dataAt, pagesAt, questions } = await startAgent(
    'gitea',
    gitea.documentUrl,
    env,
    files,
  );
  const repo = { owner: 'ana', repo: 'web' };

  await dataAt('POST /user/repos', { name: 'web', autoInit: true, private: true });
  const titles = Array.from({ length: 12 }, (_, index) => `Fallo nº ${index + 1}`);
  for (const title of titles) await dataAt(`POST ${REPO}/issues`, { ...repo, title });
  const pages = await pagesAt(`GET ${REPO}/issues`, { ...repo, limit: 5 }, '[].title');
  expect(pages.map(({ length }) => length)).toEqual([5, 5, 2]);
  expect(questions).toHaveLength(2);
  expect(pages.flat().sort()).toEqual(titles.toSorted());

  const attach = `POST ${REPO}/issues/{index}/assets`;
  const described = await tool('catalog_capability_describe', { ids: [idAt(attach)] });
  expect(textOf(described)).toMatch(/attachment: \{ ?path\?/);
  const log = await dataAt(attach, { ...repo, index: 1, attachment: { path: 'logs/run.txt' } });
  expect(log.name).toBe('run.txt');
  const fetched = await tool('catalog_file_download', { url: log.browser_download_url });
  expect(`${savedFile(fetched)}`).toBe(LOG);

  const { id } = await dataAt(`POST ${REPO}/releases`, { ...repo, tagName: 'v1' });
  const asset = await dataAt(`POST ${REPO}/releases/{id}/assets`, {
    ...repo,
    id,
    attachment: { path: 'build.zip' },
  });
  expect(asset).toMatchObject({ name: 'build.zip', size: BUILD.length });
  const build = await tool('catalog_file_download', { url: asset.browser_download_url });
  expect(savedFile(build).equals(BUILD)).toBe(true);

  const filepath = 'docs/año/notes.md';
  await dataAt(`POST ${REPO}/contents/{filepath}`, {
    ...repo,
    filepath,
    content: btoa('# Notes\n'),
  });
  const raw = await resultAt(`GET ${REPO}/raw/{filepath}`, { ...repo, filepath });
  expect(raw.content[0].text).toBe('# Notes\n');
  const archive = await resultAt(`GET ${REPO}/archive/{archive}`, {
    ...repo,
    archive: 'main.tar.gz',
  });
  expect(`${gunzipSync(savedFile(archive))}`).toContain('# Notes\n');
});
