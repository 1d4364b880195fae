// What the policy bars for a caller is absent from all that search shows them.
import { expect, test } from 'vitest';
import { Toolset } from '../../runtime/mcp/toolset.js';
import { openBank } from '../policy/bank.js';

const POLICY = `deny:
  - { id: note.*, callers: [bob] }
  - { id: board.card.update, callers: [bob] }
`;

test('search, describe, hints and domain lists leave out what a caller may never use', async () => {
  const toolset = new Toolset((await openBank(POLICY, { MCP_TOOLS: 'search' })).runtime);
  const showAll = (name) => {
    const caller = { name, access: 'write' };
    const ask = (tool, values) =>
      toolset.call(`catalog_capability_${tool}`, { arguments: values, caller }).then(
        ({ content }) => content[0].text,
        ({ message }) => message,
      );
    return Promise.all([
      toolset.writeInstructions(caller),
      ask('search', {}),
      ask('search', { query: 'list notes and update a card' }).then((text) =>
        text.replace(/"hint":.*?\.",/, ''),
      ),
      ask('search', { query: 'board' }),
      ask('search', { query: 'zebras' }),
      ask('describe', { ids: ['board.card.update'] }).then((text) =>
        text.replace(/^There is no capability \S+/, ''),
      ),
      ask('describe', { id: 'board.cart.update' }),
      ask('execute', { id: 'board.cart.update' }),
      toolset
        .call('catalog_script_execute', {
          arguments: { code: 'await api.board.cart.update()' },
          caller,
        })
        .then(JSON.stringify, ({ message }) => message),
    ]);
  };
  for (const text of await showAll('ann')) expect(text).toMatch(/note|card/);
  for (const text of await showAll('bob')) expect(text).not.toMatch(/note|card/);
});
