// The entry of a printer's thread. It calls the default export of the module that it is given.
import module from 'node:module';
import { parentPort, workerData } from 'node:worker_threads';

// A thread does not inherit Node's compile cache from the command.
(module as { enableCompileCache?(): void }).enableCompileCache?.();
const { default: print } = await import(workerData);

parentPort?.on('message', ({ json, port }) => {
  try {
    port.postMessage({ text: print(JSON.parse(json)) });
  } catch (error) {
    port.postMessage({ error });
  }
  port.close();
});
