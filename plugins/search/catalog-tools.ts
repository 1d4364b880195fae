// The four tools of search mode. Their list must stay within 2,000 bytes, so every word counts.
import { type JsonSchema, joinSome, takeWithin } from '../../runtime/core/index.js';
import type { ListedTool } from '../../runtime/mcp/index.js';

/** How many queries one search takes, and how many ids one describe. */
const MAX_AT_ONCE = 20;
const MAX_DOMAINS_LENGTH = 700;

const text: JsonSchema = { type: 'string' };
const texts: JsonSchema = { type: 'array', items: text, maxItems: MAX_AT_ONCE };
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
    'Start here. Finds capabilities for a task in plain words, with the look-ups they depend on. Give queries for a job of several steps. No query lists the domains; a domain name as query lists that domain.',
  inputSchema: takes({
    query: text,
    queries: texts,
    limit: { type: 'integer', minimum: 1, maximum: 200 },
  }),
  annotations: { readOnlyHint: true },
};

export const DESCRIBE_TOOL: ListedTool = {
  name: 'catalog_capability_describe',
  description:
    "Gives the TypeScript signatures of ids, with their results' fields. An untyped field is a string. id gives one's full JSON Schema instead.",
  inputSchema: takes({
    ids: texts,
    id: text,
    path: { ...text, description: 'Expands one argument of id, e.g. items.price' },
  }),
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

/** Names the domains, the largest first. */
export function listDomains(domains: [string, number][]): string | undefined {
  const names = domains
    .filter(([, count]) => count > 0)
    .sort(([, one], [, other]) => other - one)
    .map(([name]) => name);
  if (names.length === 0) return undefined;
  return `Domains: ${joinSome(names, takeWithin(names, MAX_DOMAINS_LENGTH, 2).length)}.`;
}
