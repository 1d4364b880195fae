// A server's life: it starts on the chosen transport, and ends once its calls are answered.

import { inspect } from 'node:util';
import { checkConfig } from '../core/config/config.js';
import type { Context } from '../core/context.js';
import { McpApp } from '../mcp/mcp-app.js';
import type { Runtime } from '../runtime.js';
import { captureOutput, type Write } from './output.js';
import { type Listener, prepareStdio } from './stdio.js';

/** Reads and checks every setting, and starts nothing. */
export async function prepareServer(
  context: Context,
  writeStdout: Write,
): Promise<[McpApp, Listener]> {
  checkConfig(context.config);
  const app = new McpApp(context);
  const listener =
    context.config.TRANSPORT === 'stdio'
      ? prepareStdio(app, writeStdout)
      : await (await import('./listener.js')).prepareWeb(app);
  await context.check();
  return [app, listener];
}

/**
 * Rejects if the server cannot start. Otherwise it ends the process, since a handler may have left
 * a timer running.
 */
export async function serve(runtime: Runtime): Promise<void> {
  const [app, listener] = await prepareServer(runtime, captureOutput(runtime.secrets));
  const timeoutMs = runtime.config.SHUTDOWN_TIMEOUT_MS;

  let requestStop = (): void => {};
  const stopRequested = new Promise<void>((resolve) => {
    requestStop = resolve;
  });
  // A repeated SIGTERM changes nothing, because wrappers such as npm pass on a signal that the
  // whole group has had.
  process.on('SIGTERM', requestStop).on('SIGHUP', requestStop).once('SIGINT', requestStop);
  let exitCode = 0;
  // Left to Node, a handler's stray error would be printed unmasked, and would cut off everyone's
  // calls.
  process.on('uncaughtException', (error) => {
    runtime.log(`Stopping, because of an error that nothing caught: ${inspect(error)}`);
    exitCode = 1;
    requestStop();
  });

  try {
    await runtime.startServing();
    await listener.start(requestStop);

    await stopRequested;
    setTimeout(() => {
      runtime.log(
        `Stopped with work unfinished after ${timeoutMs / 1000} s. SHUTDOWN_TIMEOUT_MS sets how long to wait.`,
      );
      process.exit(1);
    }, timeoutMs);
    app.stopAsking();
    await listener.stop();
  } finally {
    await runtime.close();
  }
  await new Promise((resolve) => process.stderr.write('', resolve));
  process.exit(exitCode);
}
