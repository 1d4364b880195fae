// A built app's entry. It loads either the server or the CLI, so neither pays for the other.

import { CapsmithError } from '../core/error.js';
import type { App } from '../core/plugin.js';
import { findProject, readEnvironment } from '../node/environment.js';
import { takeLease } from '../node/leases.js';
import { Runtime } from '../runtime.js';

export async function main(app: App, realEntryFile: string): Promise<void> {
  const [, startedAs = '', ...words] = process.argv;
  // Where build/ is a link, only the path that was typed leads back to the project.
  const entryFile = findProject(app.name, startedAs) ? startedAs : realEntryFile;
  let runtime: Runtime | undefined;
  let code = 1;
  try {
    const project = findProject(app.name, entryFile);
    const isServer = words.length === 1 && words[0] === 'mcp';
    if (isServer) takeLease(project, app.name);
    runtime = await Runtime.open(app, await readEnvironment(project, app));
    if (isServer) return await (await import('../node/serve.js')).serve(runtime);
    code = await (await import('./cli.js')).runCli(runtime, words, entryFile);
  } catch (error) {
    const { message } = CapsmithError.from(error);
    process.stderr.write(`${app.name}: ${runtime?.secrets.mask(message) ?? message}\n`);
  }
  await runtime?.close();
  // It ends at once, since a handler that outlived its deadline would keep the process alive.
  process.stderr.write('', () => process.exit(code));
}
