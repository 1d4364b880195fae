import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { BEARER, startServer, textOf } from '../../support/mcp.js';
import { cleanEnv, scratchProject } from '../../support/project.js';
import { buildNotes } from '../notes.js';
import { condaProgram, npmPackages, runProgram } from '../programs.js';

const commands = npmPackages(import.meta.dirname);
const python = condaProgram('python', ['mcp']);
const { entry, env } = await buildNotes();
const home = scratchProject();
const TOOLS = ['desk_note_create', 'desk_note_list', 'desk_script_execute'];

describe.each(['stdio', 'streamable-http', 'sse'])('over %s', (transport) => {
  const urlOf = async (more = {}) =>
    (await startServer(entry, { ...env, TRANSPORT: transport, ...more })).url;

  async function inspect(more, ...args) {
    const variables = Object.entries({ ...env, ...more }).flatMap(([name, value]) => [
      '-e',
      `${name}=${value}`,
    ]);
    const target =
      transport === 'stdio'
        ? [process.execPath, entry, 'mcp', ...variables]
        : [await urlOf(more), '--header', `Authorization: Bearer ${BEARER}`];
    const inspector = [join(commands, 'mcp-inspector'), '--cli', ...target, ...args];
    const { code, stdout, stderr } = await runProgram(join(commands, 'node'), inspector, {
      env: cleanEnv({ HOME: home }),
    });
    expect(code, stderr).toBe(0);
    return JSON.parse(stdout);
  }

  test('the Inspector finds no fault in the tools of either mode, and calls one', async () => {
    const direct = await inspect({}, '--method', 'tools/list', '--strict');
    expect(direct.tools.map(({ name }) => name).sort()).toEqual(TOOLS);
    expect(
      (await inspect({ MCP_TOOLS: 'search' }, '--method', 'tools/list', '--strict')).tools,
    ).toHaveLength(6);
    const result = await inspect(
      {},
      '--method',
      'tools/call',
      '--tool-name',
      'desk_note_create',
      '--tool-arg',
      'text=007',
    );
    expect(textOf(result)).toBe('{"text":"007"}');
  });

  test('the Python client lists, calls and confirms', async () => {
    const target =
      transport === 'stdio' ? [process.execPath, entry, 'mcp'] : [await urlOf(), BEARER];
    const { code, stdout, stderr } = await runProgram(
      python,
      [join(import.meta.dirname, 'client.py'), transport, ...target],
      {
        env: cleanEnv(env),
      },
    );
    expect(code, stderr).toBe(0);
    expect(JSON.parse(stdout)).toEqual({
      tools: TOOLS,
      created: [false, '{"text":"こんにちは"}'],
      mistaken: [true, expect.stringContaining('text')],
      risky: [false, '{"text":"go"}'],
    });
  });
});
