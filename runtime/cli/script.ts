// `APP script FILE`: runs a script as an agent's tool would, so a job can be kept and reviewed.
import { readFileSync } from 'node:fs';
import type { Call } from '../core/call.js';
import { CapsmithError } from '../core/error.js';
import { stringifyJson } from '../core/json.js';
import { decodeTextFile } from '../core/text-file.js';
import type { Runtime } from '../runtime.js';
import { EXECUTE_SCRIPT, READ_SCRIPT, scriptBuiltIns } from '../scripts/script-tools.js';
import type { OwnValues } from './flags.js';
import { Output } from './output.js';
import { untilSignalled } from './signals.js';
import { ask, canAsk, note } from './terminal.js';
import { usageError } from './usage.js';

function readCode(file: string): string {
  try {
    return decodeTextFile(readFileSync(file === '-' ? process.stdin.fd : file));
  } catch (error) {
    throw usageError(`The script ${file} cannot be read: ${CapsmithError.from(error).message}`);
  }
}

function askOnTerminal({ secrets }: Runtime): Call['ask'] {
  return (calls) => {
    const lines = calls.map((call) => `  ${call.id} ${stringifyJson(call.arguments)}\n`);
    return ask(
      `These calls are destructive or high risk.\n${secrets.mask(lines.join(''))}Run them?`,
    );
  };
}

/** `file` is a path, or `-` for standard input. */
export async function runScriptFile(runtime: Runtime, file: string, own: OwnValues): Promise<void> {
  if (own.all || own.jmespath !== undefined)
    throw usageError('A script pages and filters by itself, so it takes no --all or --jmespath.');
  const isReader = runtime.access === 'read';
  const builtIn = scriptBuiltIns(runtime).get((isReader ? READ_SCRIPT : EXECUTE_SCRIPT).name);
  // A preview must not replace the file that is meant for the real result.
  const output = new Output(own.dryRun ? { output: own.output } : own);
  const code = readCode(file);
  const result = await untilSignalled((signal) =>
    runtime.call({
      id: builtIn?.capability.id ?? '',
      builtIn,
      arguments: { code, preview: isReader ? undefined : own.dryRun },
      caller: runtime.localCaller,
      surface: 'cli',
      cautious: true,
      confirmed: own.yes,
      ask: canAsk() ? askOnTerminal(runtime) : undefined,
      signal,
    }),
  );
  const { log = [], wouldWrite = [], writes = {}, notes = [] } = result.meta ?? {};
  for (const line of log) note(line);
  await output.result(result);
  for (const line of wouldWrite) note(`Would write: ${line}`);
  for (const [id, count] of Object.entries(writes)) note(`Wrote: ${id}, ${count} in all`);
  for (const line of notes) note(line);
}
