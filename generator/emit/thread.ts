// The entry of a printer's thread.
import module from 'node:module';
import { parentPort, workerData } from 'node:worker_threads';

// A thread does not inherit Node's compile cache from the command.
(module as { enableCompileCache?(): void }).enableCompileCache?.();
const functions = await import(workerData);

parentPort?.on('message', ({ name, json, port }) => {
  port.postMessage(functions[name](...JSON.parse(json)));
  port.close();
});
