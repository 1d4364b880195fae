// Files by reference over MCP: uploads from MCP_FILES_DIR, and downloads saved to it.

import {
  definePlugin,
  integer,
  OPEN_FILE,
  once,
  optional,
  STAGES,
  START_CHECKS,
  text,
  type VariableTable,
} from '../../runtime/core/index.js';
import {
  OWN_TOOLS,
  RESOURCES,
  TOOL_ANSWERS,
  TOOL_LISTING,
  targetBuiltIn,
} from '../../runtime/mcp/index.js';
import { ReturnedAddresses } from './addresses.js';
import { DOWNLOAD_TOOL, declareDownload } from './download-tool.js';
import { showPaths } from './show-paths.js';

const variables = {
  MCP_FILES_DIR: {
    group: 'callers',
    read: optional(text),
    isPath: true,
    desktop: 'directory',
    about: 'The one folder from which an agent may upload, and to which its downloads are saved.',
  },
  MAX_FILES_DIR_BYTES: {
    group: 'limits',
    read: integer(1),
    default: `${20 * 2 ** 30}`,
    about:
      'The size of all downloads in `MCP_FILES_DIR`. Past it, the oldest that nobody has changed are removed.',
  },
} as const satisfies VariableTable;

export const files = definePlugin({
  name: 'files',
  variables,
  setUp(context, { MCP_FILES_DIR: folder, MAX_FILES_DIR_BYTES: maxBytes }) {
    if (!folder) return;
    const open = once(async () =>
      (await import('./node/files.js')).openFiles(context, folder, maxBytes),
    );
    const addresses = new ReturnedAddresses(context);
    context.provide(START_CHECKS, open);
    context.provide(TOOL_LISTING, async (schema) => showPaths(schema));
    context.provide(RESOURCES, async (uri, caller) => (await open()).read(uri, caller));
    context.provide(OWN_TOOLS, {
      tool: DOWNLOAD_TOOL,
      isOffered: () => true,
      resolve: async (call) => targetBuiltIn(call, await declareDownload(context, addresses, call)),
    });
    context.provide(TOOL_ANSWERS, (next) => async (target) => {
      const { call, capability, expression } = target;
      if (expression || (call.builtIn && !capability.endpoint)) return next(target);
      return (await open()).callAndSave(target, next);
    });
    // A script's calls are an agent's too.
    context.provide(STAGES.shield, (next) => async (call) => {
      if (call.surface !== 'mcp' || (call.builtIn && !call.capability.endpoint)) return next(call);
      const { openFile } = await open();
      const result = await next(OPEN_FILE.with(call, (path) => openFile(path, call.caller)));
      addresses.remember(call, result);
      return result;
    });
  },
});
