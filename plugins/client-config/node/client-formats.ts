// How each MCP client writes a server's entry in its configuration.
import type { AppVariable } from '../../../runtime/node/index.js';

export interface LocalServer {
  command: string;
  args: string[];
  env: Record<string, string>;
}

export interface RemoteServer {
  type: 'http' | 'sse';
  url: string;
  headers?: Record<string, string>;
}

export interface ClientFormat {
  file: string;
  /** What stands for a variable's value, in the form that the client fills in. */
  placeholder(variable: string, app: string): string;
  advice: string;
  local(server: LocalServer): object;
  remote(server: RemoteServer): object;
  /** What a person should know of a remote entry. */
  remoteAdvice?: string;
  /** The whole file. `servers` has the entry under the app's name. */
  config(servers: object, asked: AppVariable[], app: string): object;
}

const inputId = (variable: string, app: string): string =>
  `${app}-${variable.toLowerCase().replaceAll('_', '-')}`;

const USUAL: Omit<ClientFormat, 'file' | 'placeholder'> = {
  advice: 'The client takes these from its own environment:',
  local: (server) => ({ type: 'stdio', ...server }),
  remote: (server) => server,
  config: (mcpServers) => ({ mcpServers }),
};

/** Its file starts only local programs. The bridge reads `${NAME}` in a header from its `env`. */
function bridged({ url, headers = {} }: RemoteServer): object {
  const toVariable = (header: string): string => header.toUpperCase().replace(/\W/g, '_');
  const flags = Object.keys(headers).flatMap((name) => [
    '--header',
    `${name}:\${${toVariable(name)}}`,
  ]);
  const env = Object.entries(headers).map(([name, value]) => [toVariable(name), value]);
  return {
    command: 'npx',
    args: ['-y', 'mcp-remote', url, ...flags, ...(url.startsWith('http:') ? ['--allow-http'] : [])],
    env: Object.fromEntries(env),
  };
}

type Client = 'claude-desktop' | 'claude-code' | 'cursor' | 'vscode' | 'opencode';

export const CLIENT_FORMATS: Record<Client, ClientFormat> = {
  'claude-desktop': {
    ...USUAL,
    file: 'claude_desktop_config.json (Settings, Developer, Edit Config)',
    placeholder: (variable) => `<${variable}>`,
    advice: 'Fill in these placeholders, or remove those that you do not need:',
    local: (server) => server,
    remote: bridged,
    remoteAdvice:
      'That file starts only local programs, so this uses the npm package mcp-remote as a bridge.\n' +
      'A server with OAuth needs none: add its address under Settings, Connectors.',
  },
  'claude-code': {
    ...USUAL,
    file: '.mcp.json',
    // The empty default keeps the entry usable while an optional variable is unset.
    placeholder: (variable) => `\${${variable}:-}`,
  },
  cursor: {
    ...USUAL,
    file: '.cursor/mcp.json',
    placeholder: (variable) => `\${env:${variable}}`,
    remote: ({ url, headers }) => ({ url, headers }),
  },
  vscode: {
    ...USUAL,
    file: '.vscode/mcp.json',
    placeholder: (variable, app) => `\${input:${inputId(variable, app)}}`,
    advice: 'The client asks for these when it first starts the server:',
    config: (servers, asked, app) => ({
      inputs: asked.map(({ name, purpose, secret }) => ({
        type: 'promptString',
        id: inputId(name, app),
        description: `${name}: ${purpose}`,
        password: secret,
      })),
      servers,
    }),
  },
  opencode: {
    ...USUAL,
    file: 'opencode.json',
    placeholder: (variable) => `{env:${variable}}`,
    local: ({ command, args, env }) => ({
      type: 'local',
      command: [command, ...args],
      enabled: true,
      environment: env,
    }),
    remote: ({ url, headers }) => ({ type: 'remote', url, enabled: true, headers }),
    config: (mcp) => ({ $schema: 'https://opencode.ai/config.json', mcp }),
  },
};
