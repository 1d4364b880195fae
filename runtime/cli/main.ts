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

export async function main(app: App, realEntryFile: string): Promise<void> {
  const [, startedAs = '', ...words] = process.argv;
  // Where build/ is a link, only the path that was typed leads back to the project.
  const entryFile = projectOf(app.name, startedAs) ? startedAs : realEntryFile;
  let runtime: Runtime | undefined;
  try {
    const project = projectOf(app.name, entryFile);
    const isServer = words.length === 1 && words[0] === 'mcp';
    if (isServer) takeLease(project, app.name);
    runtime = await Runtime.open(app, await readEnvironment(project, app));
    if (isServer) return await (await import('../node/serve.js')).serve(runtime);
    exit(await runCli(runtime, words, entryFile));
  } catch (error) {
    const { message } = CapsmithError.from(error);
    process.stderr.write(`${app.name}: ${runtime?.secrets.mask(message) ?? message}\n`);
    await runtime?.close();
    exit(1);
  }
}
