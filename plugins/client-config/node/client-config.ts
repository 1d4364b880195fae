// `APP mcp config CLIENT`: the entry by which a client reaches this app. It never holds a secret.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Context } from '../../../runtime/core/index.js';
import { textOfVariable } from '../../../runtime/core/index.js';
import { readPublicUrl, TOKEN_ISSUERS } from '../../../runtime/http/index.js';
import type { AppVariable } from '../../../runtime/node/index.js';
import { findStoreFolder, listWantedVariables, note, print } from '../../../runtime/node/index.js';
import { CLIENT_FORMATS, type LocalServer, type RemoteServer } from './client-formats.js';

/** Gives the placeholder for a variable that the client must supply. */
type Ask = (variable: AppVariable) => string;

/** An address may carry a password or a key. */
const mayHoldSecret = (value: string): boolean => /[@?]/.test(value);
const isPlainAddress = (value: string): boolean =>
  /^(?:\w+:\/\/[\w.[\]:-]+(?:\/\d*)?|[\w.-]+:\d{1,5})$/.test(value);
const makePrefix = ({ app }: Context): string => app.name.toUpperCase().replace(/\W/g, '_');

/** The runtime's variables that the shell sets, but for those of a web server. */
function carriedSettings({ variables }: Context, ask: Ask): LocalServer['env'] {
  const env: LocalServer['env'] = {};
  for (const [name, variable] of Object.entries(variables)) {
    const value = textOfVariable(process.env, name, variable);
    if (!value || variable.group === 'server') continue;
    const { secret = false, isPath, about } = variable;
    // The client's server must find the sign-in that the CLI stored, from any working folder.
    if (name === 'STORE_URL' && /^file:/i.test(value))
      env[name] = pathToFileURL(findStoreFolder(value)).href;
    else if (isPath) env[name] = value === 'stderr' ? value : resolve(value);
    else if (!secret || isPlainAddress(value)) env[name] = value;
    else env[name] = ask({ name, secret, purpose: about.replaceAll('`', '') });
  }
  return env;
}

async function localServer(context: Context, entryFile: string, ask: Ask): Promise<LocalServer> {
  // The env file may choose a web transport.
  const env: LocalServer['env'] = { TRANSPORT: 'stdio', ...carriedSettings(context, ask) };
  // Without the app's own folders, the client's server would use other data than the CLI.
  const ownFolder = new RegExp(`^${makePrefix(context)}_\\w*DIR$`);
  for (const [name, folder] of Object.entries(process.env))
    if (folder && ownFolder.test(name)) env[name] = resolve(folder);
  const certificates = Object.values(context.app.apis)
    .flatMap(({ credentials }) => Object.values(credentials))
    .flatMap((each) =>
      each.type === 'certificate' ? [each.certificateVariable, each.variable] : [],
    );
  for (const variable of await listWantedVariables(context)) {
    const { name, secret, hasDefault, isAlternative } = variable;
    const value = context.env[name]?.trim();
    // The server reads its env file by itself, and an entry would override what that sets.
    const isFromFile = value && !process.env[name]?.trim();
    if (isFromFile || (!value && (hasDefault || isAlternative))) continue;
    if (!value) env[name] = ask(variable);
    else if (certificates.includes(name))
      env[name] = existsSync(value) ? resolve(value) : ask(variable);
    else if (secret || mayHoldSecret(value) || context.secrets.mask(value) !== value)
      env[name] = ask(variable);
    else env[name] = value;
  }
  // Desktop clients do not get the shell's PATH, so Node is named in full.
  return { command: process.execPath, args: [entryFile, 'mcp'], env };
}

/** Nothing without a public address, or where the shell asks for stdio. */
function remoteServer(context: Context, ask: Ask): RemoteServer | undefined {
  const { app, config } = context;
  if (!config.MCP_PUBLIC_URL || process.env.TRANSPORT?.trim().toLowerCase() === 'stdio')
    return undefined;
  const type = config.TRANSPORT === 'sse' ? 'sse' : 'http';
  const url = `${readPublicUrl(config, type === 'sse' ? '/sse' : '/mcp')}`;
  const headers: Record<string, string> = {};
  const askFor = (suffix: string, purpose: string): string =>
    ask({ name: `${makePrefix(context)}_${suffix}`, purpose, secret: true });
  // A client finds out about OAuth from the server itself.
  if (context.provided(TOKEN_ISSUERS).length === 0)
    headers.Authorization = `Bearer ${askFor('MCP_TOKEN', 'your token for this server')}`;
  for (const [key, { callerCredentialHeader: header }] of Object.entries(app.apis))
    if (header && !context.env.MCP_SIGN_IN?.trim())
      headers[header] = askFor(
        `${key === 'main' ? 'API' : key.toUpperCase().replace(/\W/g, '_')}_TOKEN`,
        'your own credential for the API',
      );
  return { type, url, headers: Object.keys(headers).length > 0 ? headers : undefined };
}

export async function printClientConfig(
  context: Context,
  clientName: string,
  entryFile: string,
): Promise<void> {
  const { name } = context.app;
  const client = CLIENT_FORMATS[clientName as keyof typeof CLIENT_FORMATS];
  const asked: AppVariable[] = [];
  const ask: Ask = (variable) => {
    asked.push(variable);
    return client.placeholder(variable.name, name);
  };
  const remote = remoteServer(context, ask);
  const entry = remote
    ? client.remote(remote)
    : client.local(await localServer(context, entryFile, ask));
  await print(`${JSON.stringify(client.config({ [name]: entry }, asked, name), null, 2)}\n`);
  if (!process.stderr.isTTY) return;
  note(`\nMerge this into ${client.file}.`);
  if (asked.length > 0)
    note([client.advice, ...asked.map((each) => `  ${each.name}: ${each.purpose}`)].join('\n'));
  if (remote && client.remoteAdvice) note(client.remoteAdvice);
  if (remote)
    note(
      'For an entry that starts a local server instead, put TRANSPORT=stdio before this command.',
    );
}
