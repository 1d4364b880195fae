// openapi-typescript and ts-morph each bring a compiler. Each has a thread, which loads it while
// the manifests are read, and prints while the other files are made.
import { once as nextEvent } from 'node:events';
import { MessageChannel, Worker } from 'node:worker_threads';
import type { JsonSchema } from '../../runtime/core/declarations.js';
import { once } from '../../runtime/core/once.js';
import { toolkitPath } from '../toolkit.js';
import type { Statement } from './structures.js';

/** Only a call that waits for its answer keeps the process alive. */
function startThread(module: string): Worker {
  const worker = new Worker(toolkitPath('dist/generator/emit/thread.js'), { workerData: module });
  worker.unref();
  return worker;
}

export const startPrinters = once(() => ({
  aliases: startThread('./types/aliases.js'),
  statements: startThread('./structures.js'),
}));

/** Each call has a channel of its own, so a run that failed leaves no answer for the next. */
async function callThread(worker: Worker, input: object): Promise<string> {
  const { port1, port2: port } = new MessageChannel();
  worker.postMessage({ json: JSON.stringify(input), port }, [port]);
  const [{ text, error }] = await nextEvent(port1, 'message');
  if (error) throw error;
  return text;
}

export const printAliases = (shapes: Record<string, JsonSchema>): Promise<string> =>
  callThread(startPrinters().aliases, shapes);

export const printStatements = (statements: Statement[]): Promise<string> =>
  callThread(startPrinters().statements, statements);
