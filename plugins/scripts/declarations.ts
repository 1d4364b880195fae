// The variables of scripts, and the two tools that run one.
import type { JsonSchema, Values, VariableTable } from '../../runtime/core/index.js';
import { choice, integer } from '../../runtime/core/index.js';
import type { ListedTool } from '../../runtime/mcp/index.js';

export const variables = {
  MCP_SCRIPTS: {
    group: 'callers',
    read: choice(['auto', 'on', 'off']),
    default: 'auto',
    about: '`on` lists the script tools, and `off` removes them. `auto` lists them in search mode.',
  },
  MAX_SCRIPT_SECONDS: {
    group: 'limits',
    read: integer(1, 43_200),
    default: '120',
    about: 'How long a script may run. The time that a person takes to answer does not count.',
  },
  MAX_SCRIPT_CALLS: {
    group: 'limits',
    read: integer(1),
    default: '2000',
    about: 'How many calls one script may make. Each page of a list is one.',
  },
  MAX_SCRIPT_WRITES: {
    group: 'limits',
    read: integer(1),
    default: '500',
    about: 'How many of those calls may be writes.',
  },
} as const satisfies VariableTable;

export type ScriptConfig = Values<typeof variables>;

const code: JsonSchema = { type: 'string', maxLength: 200_000 };

export const READ_SCRIPT: ListedTool = {
  name: 'catalog_script_read',
  description:
    'Does a whole job of reads in one call. code is the body of an async JS or TS function; return only what you need. `await api.domain.resource.action(args)` gives the data or throws; `.all(args)` gives every item of a paged list; `.withMeta(args)` gives {data,status,headers}. Promise.all runs calls side by side. Also: sleep(ms), console.log, toBase64(text), fromBase64(text). No network, files or imports.',
  inputSchema: { type: 'object', properties: { code }, required: ['code'] },
  annotations: { readOnlyHint: true },
};

export const EXECUTE_SCRIPT: ListedTool = {
  name: 'catalog_script_execute',
  description:
    'As catalog_script_read, and it may mutate. The person is asked once for all its writes. As a file argument, pass a download as it is, or file(text, filename). A failure lists the writes that were done.',
  inputSchema: {
    type: 'object',
    properties: {
      code,
      preview: { type: 'boolean', description: 'Sends the reads, and only lists the writes.' },
    },
    required: ['code'],
  },
  annotations: { readOnlyHint: false, destructiveHint: true },
};
