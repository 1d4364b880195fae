// The operator who installs the toolkit, the agent in search mode, and the person at a browser.
import { cpSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { openBrowser } from '../../shared-sign-in/stand-ins.js';
import { textOf } from '../../support/mcp.js';
import { ROOT, read, runNode, scratchProject } from '../../support/project.js';
import { runProgram } from '../programs.js';

async function runNpm(cwd, ...args) {
  const { code, stderr } = await runProgram('npm', args, { cwd });
  expect(code, stderr).toBe(0);
}

/** A project with the packed toolkit. It is packed from a copy, so that it is not compiled again. */
export async function installToolkit() {
  const { scripts, ...manifest } = JSON.parse(read(ROOT, 'package.json'));
  const [copy, packed] = [scratchProject({ 'package.json': manifest }), scratchProject()];
  for (const path of manifest.files)
    cpSync(join(ROOT, path), join(copy, path), { recursive: true });
  await runNpm(copy, 'pack', '--pack-destination', packed);
  const folder = scratchProject({ 'package.json': { name: 'platform', private: true } });
  const tarball = join(packed, readdirSync(packed)[0]);
  await runNpm(folder, 'install', '--no-audit', '--no-fund', '--prefer-offline', tarball);

  const capsmith = join(folder, 'node_modules/.bin/capsmith');
  const entry = (app) => join(folder, 'build', app, 'main.mjs');
  const run = async (args, env = {}) => {
    const { code, stderr } = await runNode([capsmith, ...args], { cwd: folder, env });
    expect(code, stderr).toBe(0);
  };
  const checkCredential = async (app, env) => {
    const { stdout } = await runNode([entry(app), 'doctor'], { env });
    return JSON.parse(stdout).find(({ check }) => check === 'credential').status;
  };
  const findId = (app, method, path) =>
    JSON.parse(read(folder, `generated/${app}/capabilities.json`)).capabilities.find(
      ({ http }) => http.method === method && http.path === path,
    ).id;
  return { folder, capsmith, findId, entry, run, checkCredential };
}

/** Each call gives its `text`, its `data` or `error`, and the `questions` that it caused. */
export async function openAgent(connect) {
  const person = { agrees: true, questions: [] };
  const { call, close } = await connect({
    onQuestion: ({ message }) => {
      person.questions.push(message);
      return person.agrees
        ? { action: 'accept', content: { confirm: true } }
        : { action: 'decline' };
    },
  });
  const use = async (tool, input, agrees = true) => {
    Object.assign(person, { agrees, questions: [] });
    const result = await call(`catalog_${tool}`, input, { timeout: 300_000 });
    const text = textOf(result);
    const [data, meta] = result.isError
      ? []
      : result.content.map((block) => JSON.parse(block.text));
    const error = result.isError ? text : undefined;
    return { text, data, meta, error, questions: person.questions };
  };
  const attempt = (id, values, agrees = true) => {
    const tool = /\.(?:get|list|watch)$/.test(id) ? 'read' : 'execute';
    return use(`capability_${tool}`, { id, arguments: values }, agrees);
  };
  const succeed = async (work) => {
    const outcome = await work;
    expect(outcome.error).toBeUndefined();
    return outcome;
  };
  const perform = (id, values) => succeed(attempt(id, values));
  const undo = ({ meta }) => succeed(use('change_undo', { changeId: meta.changeId }));
  return { use, attempt, read: perform, write: perform, undo, close };
}

/** Says whether the page let this person approve. */
export async function answerOnPage(link, name) {
  const browser = openBrowser();
  const page = await browser.submit(await browser.open(link), { token: `token-of-${name}` });
  if (!page.text.includes('value="approve"')) return false;
  return (await browser.submit(page, { decision: 'approve' })).status === 200;
}
