// The four tools of search mode. Their list must stay within 2,000 bytes, so every word here counts.
import type { JsonSchema, Tool } from '../core/declarations.js';

export type ListedTool = Pick<Tool, 'name' | 'description' | 'inputSchema'> & {
  title?: string;
  annotations: Partial<Tool['annotations']>;
};

export const DEFAULT_RESULTS = 10;

const text: JsonSchema = { type: 'string' };
const takes = (properties: Record<string, JsonSchema>, required?: string[]): JsonSchema => ({
  type: 'object',
  properties,
  required,
});
const callSchema = takes(
  {
    id: text,
    arguments: { type: 'object', additionalProperties: true },
    jmespath: { ...text, description: 'Filters the reply, e.g. items[].name' },
  },
  ['id'],
);

export const SEARCH_TOOL: ListedTool = {
  name: 'catalog_capability_search',
  description:
    'Start here. Finds capabilities for a task in plain words, with the look-ups they depend on. No query lists the domains; a domain name as query lists that domain.',
  inputSchema: takes({ query: text, limit: { type: 'integer', minimum: 1, maximum: 200 } }),
  annotations: { readOnlyHint: true },
};

const DESCRIBE_TOOL: ListedTool = {
  name: 'catalog_capability_describe',
  description: "Gives a capability's arguments and an outline of its result.",
  inputSchema: takes(
    {
      id: text,
      path: { ...text, description: 'Expands one argument or nested part, e.g. items.price' },
    },
    ['id'],
  ),
  annotations: { readOnlyHint: true },
};

export const READ_TOOL: ListedTool = {
  name: 'catalog_capability_read',
  description: 'Calls a capability that does not mutate.',
  inputSchema: callSchema,
  annotations: { readOnlyHint: true },
};

export const EXECUTE_TOOL: ListedTool = {
  name: 'catalog_capability_execute',
  description: 'Calls a capability that mutates.',
  inputSchema: callSchema,
  annotations: { readOnlyHint: false, destructiveHint: true },
};

export const CATALOG_TOOLS = [SEARCH_TOOL, DESCRIBE_TOOL, READ_TOOL, EXECUTE_TOOL];
