// docs/tutorial.md from its import on, against a real Gitea. A fixed script plays the agent.
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { blocksOf, readPage } from '../../support/manual.js';
import { connect, textOf } from '../../support/mcp.js';
import { CAPSMITH, cleanEnv, scratchProject } from '../../support/project.js';
import { lacksGitea, startGitea } from '../gitea.js';
import { runProgram } from '../programs.js';

const page = readPage('docs/tutorial.md');

test.skipIf(lacksGitea)('the tutorial ends with the job done, and nothing more', async () => {
  const gitea = await startGitea();
  onTestFinished(gitea.stop);
  const [me] = [await gitea.addUser('me'), await gitea.addUser('colleague')];
  const cwd = scratchProject();
  const [alias] = /^app\(\).*/m.exec(page);
  const run = async (block) => {
    const lines = block
      .replaceAll('npx capsmith', `node ${CAPSMITH}`)
      .replaceAll('http://localhost:3000', gitea.origin)
      .replace('app login', `echo ${me.token} | app login`);
    const options = { cwd, env: cleanEnv() };
    const { code, stdout, stderr } = await runProgram('sh', ['-ec', `${alias}\n${lines}`], options);
    expect(code, `${block}\n${stderr}`).toBe(0);
    return stdout;
  };
  const [imports, signsIn, tries, decides, configures, checks] = blocksOf(page, 'sh');
  await run(imports);
  expect(await run(signsIn)).toContain('The API accepted it');
  expect(await run(tries)).toContain('repository repository create');
  await run(decides);
  const entry = await run(configures);
  expect(entry).not.toContain(me.token);

  const { args, env } = JSON.parse(entry).mcpServers.gitea;
  const questions = [];
  const answers = [{ action: 'accept', content: { confirm: true } }, { action: 'decline' }];
  const onQuestion = ({ message }) => questions.push(message) && answers.shift();
  const agent = await connect(args, { env, cwd: join(cwd, '..'), onQuestion });
  expect((await agent.tools()).length).toBeLessThan(10);
  const queries = ['list issues', 'comment on an issue', 'close an issue'];
  const found = textOf(await agent.call('catalog_capability_search', { queries }));
  for (const id of ['issue.issue.list', 'issue.comment.create', 'issue.issue.update'])
    expect(found).toContain(id);
  const done = await agent.call('catalog_script_execute', { code: blocksOf(page, 'js')[0] });
  expect(done.content.map(({ text }) => JSON.parse(text))).toMatchObject([
    [3, 1],
    { writes: { 'issue.comment.create': 2, 'issue.issue.update': 2 } },
  ]);
  expect(JSON.parse(await run(checks))).toEqual(['Add a dark theme']);

  const execute = (id, more = {}) =>
    agent.call('catalog_capability_execute', {
      id,
      arguments: { owner: 'me', repo: 'web', ...more },
    });
  expect((await execute('repository.repository.delete')).isError).toBe(true);
  const adding = { collaborator: 'colleague', permission: 'write' };
  expect((await execute('repository.collaborator.add', adding)).isError).toBe(true);
  expect(questions).toEqual([
    expect.stringMatching(/issue\.issue\.update.*"open" → "closed"/s),
    expect.stringContaining('colleague'),
  ]);
  expect(await me.api('GET', '/repos/me/web/collaborators')).toEqual([]);
});
