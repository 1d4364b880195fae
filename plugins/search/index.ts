// Search mode: four tools that find, describe and call capabilities, in place of one tool for each.

import { OWN_COMMANDS } from '../../runtime/cli/index.js';
import {
  ACCESS_LEVELS,
  type Access,
  CapsmithError,
  choice,
  countWithin,
  definePlugin,
  list,
  START_CHECKS,
  type VariableTable,
} from '../../runtime/core/index.js';
import { INSTRUCTIONS, OWN_TOOLS, TOOL_SELECTION } from '../../runtime/mcp/index.js';
import { listDomains } from './catalog-tools.js';
import { createTools, declareSearch } from './tools.js';

/** Some clients take no more tools than this. */
const MAX_DIRECT_TOOLS = 40;

const variables = {
  MCP_TOOLS: {
    group: 'callers',
    read: choice(['auto', 'all', 'search']),
    default: 'auto',
    serverOnly: true,
    about:
      '`all` lists a tool for each capability, and `search` lists the search tools. `auto` searches above 40 tools.',
  },
  MCP_PINNED: {
    group: 'callers',
    read: list,
    about: 'The ids to list as tools of their own in search mode, comma-separated.',
  },
} as const satisfies VariableTable;

export const search = definePlugin({
  name: 'search',
  variables,
  setUp(context, config) {
    const domains = [...context.catalog.domains];
    const large = ACCESS_LEVELS.filter(
      (access) =>
        domains.reduce((sum, [, { toolCounts }]) => sum + countWithin(toolCounts, access), 0) >
        MAX_DIRECT_TOOLS,
    );
    const isOffered = (access: Access): boolean =>
      config.MCP_TOOLS === 'auto' ? large.includes(access) : config.MCP_TOOLS === 'search';

    const builtIn = declareSearch(context);
    for (const tool of createTools(context, builtIn))
      context.provide(OWN_TOOLS, { ...tool, isOffered });
    context.provide(TOOL_SELECTION, (access) =>
      isOffered(access) ? config.MCP_PINNED : undefined,
    );
    // It names only the domains in which a reader sees something.
    context.provide(INSTRUCTIONS, async (caller) => {
      if (!isOffered(context.limit(caller).access)) return undefined;
      const isBarred = (await context.listBarred(caller)).size > 0;
      const shown = isBarred && (await (await import('./find.js')).countByDomain(context, caller));
      const named = domains.filter(([name]) => !shown || Object.hasOwn(shown, name));
      return listDomains(named.map(([name, { toolCounts }]) => [name, toolCounts.read]));
    });
    context.provide(START_CHECKS, async () => {
      for (const id of config.MCP_PINNED)
        await context.catalog.find(id, 'mcp', context.localCaller).catch((error: Error) => {
          throw new CapsmithError('misconfigured', `MCP_PINNED: ${error.message}`);
        });
    });
    context.provide(OWN_COMMANDS, {
      path: 'search',
      summary: 'Find the command for a task, in plain words.',
      usage: '<words>...',
      example: 'add a comment',
      maxOperands: Number.POSITIVE_INFINITY,
      run: async (invocation) => (await import('./node/command.js')).search(invocation, builtIn),
    });
  },
});
