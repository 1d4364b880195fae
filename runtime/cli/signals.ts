// Cancels a command's call when the process is told to end, so that the call says what became of
// it.
const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

export async function untilSignalled<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  const stopListening = (): void => {
    for (const name of SIGNALS) process.off(name, interrupt);
  };
  const interrupt = (name: NodeJS.Signals): void => {
    stopListening();
    controller.abort();
    // Ending by the signal, and not with an exit code, is what stops a shell's loop too.
    process.once('exit', () => process.kill(process.pid, name));
  };
  for (const name of SIGNALS) process.on(name, interrupt);
  return work(controller.signal).finally(stopListening);
}
