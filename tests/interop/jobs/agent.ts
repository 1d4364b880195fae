// An app made by `init` with no edit, as an agent in search mode uses it. Its person allows each
// undecided write for an hour.
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect } from 'vitest';
import { connect, textOf } from '../../support/mcp.js';
import { buildApp, CAPSMITH, read, runNode, scratchProject } from '../../support/project.js';

export async function startAgent(name, documentUrl, env, files = {}) {
  const cwd = scratchProject();
  const init = await runNode([CAPSMITH, 'init', name, '--from', documentUrl], { cwd, env });
  expect(init.code, init.stderr).toBe(0);
  const entry = await buildApp(cwd, name);
  const { capabilities } = JSON.parse(read(cwd, `generated/${name}/capabilities.json`));
  const questions = [];
  const { call } = await connect(entry, {
    env: { ...env, MCP_FILES_DIR: scratchProject(files) },
    onQuestion: ({ message }) => {
      questions.push(message);
      return { action: 'accept', content: { confirm: true, forAnHour: true } };
    },
  });

  const capabilityAt = (endpoint) =>
    capabilities.find(({ http }) => `${http.method} ${http.path}` === endpoint);
  const tool = async (toolName, input) => {
    const result = await call(toolName, input, { timeout: 180_000 });
    expect(result.isError, textOf(result)).toBeFalsy();
    return result;
  };
  /** The whole result of the capability at an endpoint such as `POST /flows/`. */
  const resultAt = (endpoint, values, jmespath = undefined) => {
    const { id, mutates } = capabilityAt(endpoint);
    return tool(`catalog_capability_${mutates ? 'execute' : 'read'}`, {
      id,
      arguments: values,
      jmespath,
    });
  };
  const dataAt = async (...given) => JSON.parse((await resultAt(...given)).content[0].text);

  /** Follows `nextPage` to the end, and gives the items of each page. */
  async function pagesAt(endpoint, values, jmespath) {
    const pages = [];
    for (let next = {}; next; ) {
      const { content } = await resultAt(endpoint, { ...values, ...next }, jmespath);
      pages.push(JSON.parse(content[0].text));
      next = content[1] && JSON.parse(content[1].text).nextPage?.arguments;
    }
    return pages.filter(({ length }) => length > 0);
  }
  const idAt = (endpoint) => capabilityAt(endpoint).id;
  return { call, tool, idAt, resultAt, dataAt, pagesAt, questions };
}

/** The bytes of the file that a result links to. */
export function savedFile(result) {
  const link = result.content.find(({ type }) => type === 'resource_link');
  expect(link, textOf(result).slice(0, 500)).toBeDefined();
  return readFileSync(fileURLToPath(link.uri));
}
