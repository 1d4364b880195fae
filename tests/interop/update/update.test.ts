// `capsmith update` against the document that a real Gitea serves.
import { afterAll, describe, expect, test } from 'vitest';
import {
  buildApp,
  capsmith,
  read,
  runNode,
  scratchProject,
  writeFiles,
} from '../../support/project.js';
import { lacksGitea, startGitea } from '../gitea.js';

describe.skipIf(lacksGitea)('an app whose copy of the document is behind', async () => {
  const gitea = lacksGitea ? undefined : await startGitea();
  afterAll(() => gitea?.stop());

  test('catches up, names what changed, and calls the new operation', async () => {
    const root = scratchProject();
    await capsmith(root, 'init', 'gitea', '--from', gitea.documentUrl, '--base-url', gitea.baseUrl);
    const copy = 'manifests/gitea/openapi/openapi.json';
    const earlier = JSON.parse(read(root, copy));
    delete earlier.paths['/version'];
    earlier.definitions.Label.properties.id.type = 'string';
    earlier.definitions.Label.properties.weight = { type: 'integer' };
    writeFiles(root, { [copy]: earlier });

    const { code, stdout, stderr } = await capsmith(root, 'update', 'gitea');
    expect(code, stderr).toBe(0);
    expect(stdout).toContain('version.version.get: A read is added');
    expect(stdout).toContain('issue.issue.get: Its reply no longer has "labels[].weight".');
    expect(stdout).toContain(
      'issue.issue.get: Its reply changes from string to integer at "labels[].id".',
    );
    expect((await capsmith(root, 'update', 'gitea')).stderr).toContain('has not changed');

    const env = { TOKEN: (await gitea.addUser('ada')).token };
    const call = await runNode([await buildApp(root, 'gitea'), 'version', 'version', 'get'], {
      env,
    });
    expect(JSON.parse(call.stdout).version).toMatch(/^1\.25/);
  });
});
