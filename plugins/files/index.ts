// Files by reference over MCP: uploads from MCP_FILES_DIR, and downloads saved to it.

import { optional, text } from '../../runtime/core/config/readers.js';
import type { VariableTable } from '../../runtime/core/config/variables.js';
import { START_CHECKS } from '../../runtime/core/context.js';
import { once } from '../../runtime/core/once.js';
import { definePlugin, STAGES } from '../../runtime/core/plugin.js';
import {
  OWN_TOOLS,
  RESOURCES,
  TOOL_ANSWERS,
  TOOL_LISTING,
  targetBuiltIn,
} from '../../runtime/mcp/hooks.js';
import { DOWNLOAD_TOOL } from './tool.js';

const variables = {
  MCP_FILES_DIR: {
    group: 'callers',
    read: optional(text),
    isPath: true,
    desktop: 'directory',
    about: 'The one folder from which an agent may upload, and to which its downloads are saved.',
  },
} as const satisfies VariableTable;

export const files = definePlugin({
  name: 'files',
  variables,
  setUp(context, { MCP_FILES_DIR: folder }) {
    if (!folder) return;
    const open = once(async () => (await import('./files.js')).openFiles(context, folder));
    context.provide(START_CHECKS, open);
    context.provide(TOOL_LISTING, async (schema) =>
      (await import('./show-paths.js')).showPaths(schema),
    );
    context.provide(RESOURCES, async (uri, caller) => (await open()).read(uri, caller));
    context.provide(OWN_TOOLS, {
      tool: DOWNLOAD_TOOL,
      isOffered: () => true,
      resolve: async (call) => targetBuiltIn(call, await (await open()).downloadFor(call)),
    });
    context.provide(TOOL_ANSWERS, (next) => async (target) => {
      const { call, capability, expression } = target;
      if (expression || (call.builtIn && !capability.endpoint)) return next(target);
      return { result: await (await open()).callAndSave(call, capability) };
    });
    // A script's calls are an agent's too.
    context.provide(STAGES.shield, (next) => async (call) => {
      const isLocal = call.builtIn && !call.capability.endpoint;
      return call.surface === 'mcp' && !isLocal ? (await open()).route(call, next) : next(call);
    });
  },
});
