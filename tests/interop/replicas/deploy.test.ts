// No container engine or cluster runs here: the files are checked against their formats, and their
// commands are run directly.
import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { connectTo, startServer } from '../../support/mcp.js';
import { cleanEnv, ROOT, scratchProject } from '../../support/project.js';
import { buildNotes } from '../notes.js';
import { npmPackages, runProgram } from '../programs.js';

const commands = npmPackages(import.meta.dirname);
const { entry } = await buildNotes();
const CONTAINERFILE = join(ROOT, 'deploy/Containerfile');
const objects = parseAllDocuments(readFileSync(join(ROOT, 'deploy/kubernetes.yaml'), 'utf8')).map(
  (document) => document.toJS(),
);
const instruction = (name) =>
  new RegExp(`^${name} (.+)$`, 'm').exec(readFileSync(CONTAINERFILE, 'utf8'))[1];

test('the container file passes its linter', async () => {
  expect(
    await runProgram(join(commands, 'dockerfile-utils'), ['lint', CONTAINERFILE]),
  ).toMatchObject({ code: 0, stdout: '' });
});

test.each(objects)("the $kind fits Kubernetes' schema", async (object) => {
  const models = createRequire(import.meta.url)(
    `kubernetes-models/${object.apiVersion}/${object.kind}`,
  );
  expect(() => new models[object.kind](object).validate()).not.toThrow();
});

test("the image's commands serve a copy of the app with the pod's variables, and pass the probes", async () => {
  const folder = scratchProject();
  const patterns = [
    ...readFileSync(CONTAINERFILE, 'utf8').matchAll(/^COPY ([^-].*) \S+$/gm),
  ].flatMap(([, sources]) => sources.split(' '));
  for (const pattern of patterns) {
    const names = readdirSync(dirname(entry)).filter((name) =>
      pattern.startsWith('*') ? name.endsWith(pattern.slice(1)) : name === pattern,
    );
    expect(names, pattern).not.toEqual([]);
    for (const name of names)
      cpSync(join(dirname(entry), name), join(folder, name), { recursive: true });
  }
  const [npm, ...install] = instruction('RUN').split(' ');
  expect((await runProgram(npm, install, { cwd: folder })).code).toBe(0);

  const [container] = objects[0].spec.template.spec.containers;
  const ofImage = instruction('ENV')
    .split(' ')
    .map((pair) => pair.split('='));
  const env = Object.fromEntries([
    ...ofImage,
    ...container.env.map(({ name, value }) => [name, value]),
  ]);
  expect(container.ports[0].containerPort).toBe(Number(env.PORT));
  const server = await startServer(
    JSON.parse(instruction('CMD')).slice(1),
    { ...env, BASE_URL: 'http://127.0.0.1', PORT: '0' },
    folder,
  );
  expect(await (await connectTo(server.url)).tools()).toHaveLength(3);

  for (const { httpGet } of [container.readinessProbe, container.livenessProbe])
    expect((await fetch(server.origin + httpGet.path)).status).toBe(200);
  const [node, ...check] = JSON.parse(instruction('HEALTHCHECK CMD'));
  const health = async () =>
    (await runProgram(node, check, { env: cleanEnv({ PORT: new URL(server.origin).port }) })).code;
  expect([await health(), await server.stop(), await health()]).toEqual([0, 0, 1]);
});
