// A built app's entry. MCP loads on use, so a command never pays for it.

import { CapsmithError } from '../core/error.js';
import type { App } from '../core/plugin.js';
import { projectOf, readEnvironment } from '../node/environment.js';
import { takeLease } from '../node/leases.js';
import { Runtime } from '../runtime.js';
import { runCli } from './cli.js';

/**
 * Ends at once, since a handler that outlived its deadline would keep the process alive. Results
 * are already written; errors may not be.
 */
function exit(code: number): void {
  if (code === 0) process.exit(0);
  process.stderr.write('', () => process.exit(code));
}

/** By then a server has usually answered its first requests. It may be killed before it exits. */
const SETTLED_MS = 2000;

/** `saveCode` keeps the bytecode of what has run, once for each kind of use. */
export async function main(
  app: App,
  realEntryFile: string,
  saveCode: (use: string) => void,
): Promise<void> {
  const [, startedAs = '', ...words] = process.argv;
  // Where build/ is a link, only the path that was typed leads back to the project.
  const entryFile = projectOf(app.name, startedAs) ? startedAs : realEntryFile;
  let runtime: Runtime | undefined;
  try {
    const project = projectOf(app.name, entryFile);
    const isServer = words.length === 1 && words[0] === 'mcp';
    if (isServer) takeLease(project, app.name);
    runtime = await Runtime.open(app, await readEnvironment(project, app));
    if (isServer) {
      setTimeout(saveCode, SETTLED_MS, 'server').unref();
      process.once('exit', (code) => code === 0 && saveCode('server'));
      // A client may kill the server as soon as it has the tool list.
      return await (await import('../node/serve.js')).serve(runtime, () => saveCode('handshake'));
    }
    const code = await runCli(runtime, words, entryFile);
    // A run that fails early has compiled too little to be worth keeping.
    if (code === 0) saveCode(runtime.hasUsedApi ? 'request' : 'command');
    exit(code);
  } catch (error) {
    const { message } = CapsmithError.from(error);
    process.stderr.write(`${app.name}: ${runtime?.secrets.mask(message) ?? message}\n`);
    await runtime?.close();
    exit(1);
  }
}
