// `APP mcp config CLIENT`: the entry that makes a client start this app. It never holds a secret's value.
import { dirname, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { folderOf } from '../node/stores/location.js';
import type { Runtime } from '../runtime.js';
import type { CLIENTS } from './menu.js';
import { note, print } from './terminal.js';
import { type Variable, variablesOf } from './variables.js';

interface Server {
  command: string;
  args: string[];
  env: Record<string, string>;
}

interface Client {
  file: string;
  /** What stands for a variable's value, in the form that the client fills in. */
  placeholder(variable: string, app: string): string;
  advice: string;
  config(app: string, server: Server, asked: Variable[]): object;
}

/** The operator's choices, which a client's server should keep. */
const CARRIED_SETTINGS = ['MCP_ACCESS', 'MCP_TOOLS', 'MCP_DOMAINS', 'MCP_PINNED'];
const FROM_ENVIRONMENT = 'The client takes these from its own environment:';

const inputId = (variable: string, app: string): string =>
  `${app}-${variable.toLowerCase().replaceAll('_', '-')}`;
const typedEntry = (app: string, server: Server): object => ({
  [app]: { type: 'stdio', ...server },
});

const FORMATS: Record<(typeof CLIENTS)[number], Client> = {
  'claude-desktop': {
    file: 'claude_desktop_config.json (Settings, Developer, Edit Config)',
    placeholder: (variable) => `<${variable}>`,
    advice: 'Fill in these placeholders, or remove those that you do not need:',
    config: (app, server) => ({ mcpServers: { [app]: server } }),
  },
  'claude-code': {
    file: '.mcp.json',
    // The empty default keeps the entry usable while an optional variable is unset.
    placeholder: (variable) => `\${${variable}:-}`,
    advice: FROM_ENVIRONMENT,
    config: (app, server) => ({ mcpServers: typedEntry(app, server) }),
  },
  cursor: {
    file: '.cursor/mcp.json',
    placeholder: (variable) => `\${env:${variable}}`,
    advice: FROM_ENVIRONMENT,
    config: (app, server) => ({ mcpServers: typedEntry(app, server) }),
  },
  vscode: {
    file: '.vscode/mcp.json',
    placeholder: (variable, app) => `\${input:${inputId(variable, app)}}`,
    advice: 'The client asks for these when it first starts the server:',
    config: (app, server, asked) => ({
      inputs: asked.map(({ name, purpose, secret }) => ({
        type: 'promptString',
        id: inputId(name, app),
        description: `${name}: ${purpose}`,
        password: secret,
      })),
      servers: typedEntry(app, server),
    }),
  },
  opencode: {
    file: 'opencode.json',
    placeholder: (variable) => `{env:${variable}}`,
    advice: FROM_ENVIRONMENT,
    config: (app, { command, args, env }) => ({
      $schema: 'https://opencode.ai/config.json',
      mcp: {
        [app]: { type: 'local', command: [command, ...args], enabled: true, environment: env },
      },
    }),
  },
};

export async function printClientConfig(
  runtime: Runtime,
  clientName: string,
  entryFile: string,
): Promise<void> {
  const { app, env: settings, secrets } = runtime;
  const client = FORMATS[clientName as keyof typeof FORMATS];
  // The server reads its env file by itself, and an entry for one of that file's variables would override it.
  const isFromFile = (name: string): boolean =>
    Boolean(settings[name]) && process.env[name] === undefined;
  // The env file may choose a web transport.
  const env: Server['env'] = { TRANSPORT: 'stdio' };
  if (process.env.ENV_FILE) env.ENV_FILE = resolve(process.env.ENV_FILE);
  for (const name of CARRIED_SETTINGS)
    if (settings[name] && !isFromFile(name)) env[name] = settings[name];
  // Without the app's own folders (APP_…DIR), the client's server would use other data than the CLI.
  const ownFolder = new RegExp(`^${app.name.toUpperCase().replace(/\W/g, '_')}_\\w*DIR$`);
  for (const [name, folder] of Object.entries(process.env))
    if (folder && (ownFolder.test(name) || name === 'MCP_FILES_DIR')) env[name] = resolve(folder);
  // The client's server must find the sign-in that the CLI stored.
  const { STORE_URL: store } = process.env;
  if (store?.startsWith('file:'))
    env.STORE_URL = pathToFileURL(dirname(folderOf(store, app.name) ?? '')).href;
  const asked: Variable[] = [];
  for (const variable of await variablesOf(runtime)) {
    const { name, secret, hasDefault } = variable;
    const value = settings[name]?.trim();
    if (isFromFile(name) || (!value && hasDefault)) continue;
    // An address may carry a password or a key.
    const isShown = value && !secret && !/[@?]/.test(value) && secrets.mask(value) === value;
    env[name] = isShown ? value : client.placeholder(name, app.name);
    if (!isShown) asked.push(variable);
  }
  // Desktop clients do not get the shell's PATH, so Node is named in full.
  const server = { command: process.execPath, args: [entryFile, 'mcp'], env };
  await print(`${JSON.stringify(client.config(app.name, server, asked), null, 2)}\n`);
  if (!process.stderr.isTTY) return;
  note(`\nMerge this into ${client.file}.`);
  if (asked.length > 0)
    note([client.advice, ...asked.map(({ name, purpose }) => `  ${name}: ${purpose}`)].join('\n'));
}
