// An App declared in memory, for tests of the runtime alone.

import {
  capabilityIdToMcpTool,
  capabilityIdToServiceMethod,
  getDomain,
} from '../../runtime/core/names.js';
import { PLUGINS } from './plugins.js';

/** Each entry is a partial Capability; `handler` stands for its code. */
export function declareApp(entries, overrides = {}) {
  const capabilities = entries.map(({ handler, description, ...entry }) => ({
    mutates: false,
    risk: 'normal',
    destructive: false,
    idempotent: !entry.mutates,
    input: { type: 'object', properties: {} },
    ...entry,
  }));
  const declareDomain = (name) => {
    const own = capabilities.filter(({ id }) => getDomain(id) === name);
    const tools = own
      .filter(({ surfaces }) => !surfaces || surfaces.includes('mcp'))
      .map(({ id, risk, input, mutates, destructive, idempotent }) => ({
        id,
        risk,
        name: capabilityIdToMcpTool(id),
        title: id,
        description: id,
        inputSchema: input,
        annotations: {
          readOnlyHint: !mutates,
          destructiveHint: destructive,
          idempotentHint: idempotent,
        },
      }));
    const handlers = Object.fromEntries(
      entries.map(({ id, handler }) => [capabilityIdToServiceMethod(id), handler]),
    );
    return {
      description: name,
      toolCounts: {
        read: tools.filter((tool) => tool.annotations.readOnlyHint && tool.risk !== 'high').length,
        write: tools.length,
      },
      capabilities: async () => own,
      tools: async () => tools,
      commands: async () => [],
      handlers: async () => () => ({ handlers }),
    };
  };
  return {
    name: 'sample',
    plugins: PLUGINS,
    version: '1.0.0',
    description: 'An app for tests.',
    apis: {
      main: {
        baseUrlVariable: 'BASE_URL',
        credentials: { token: { type: 'bearer', variable: 'TOKEN' } },
        security: [['token']],
      },
    },
    domains: Object.fromEntries(
      [...new Set(capabilities.map(({ id }) => getDomain(id)))].map((name) => [
        name,
        declareDomain(name),
      ]),
    ),
    routes: async () =>
      capabilities.flatMap(({ id, endpoint }) =>
        endpoint ? { id, api: endpoint.api, method: endpoint.method, path: endpoint.path } : [],
      ),
    definitions: async () => ({}),
    searchEntries: async () => [],
    outlines: async () => ({}),
    ...overrides,
  };
}
