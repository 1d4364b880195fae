// `APP script FILE`: runs a script as an agent's tool would, so a job can be kept and reviewed.
import { readFileSync } from 'node:fs';
import { COMMAND_RUNS, type CommandRun, type Invocation } from '../../../runtime/cli/index.js';
import { type BuiltIn, CapsmithError, chain, decodeTextFile } from '../../../runtime/core/index.js';
import {
  ask,
  canAsk,
  note,
  Output,
  untilSignalled,
  usageError,
} from '../../../runtime/node/index.js';
import type { ScriptMeta } from '../report.js';

function readCode(file: string): string {
  try {
    return decodeTextFile(readFileSync(file === '-' ? process.stdin.fd : file));
  } catch (error) {
    throw usageError(`The script ${file} cannot be read: ${CapsmithError.from(error).message}`);
  }
}

/** The operand is a path, or `-` for standard input. */
export async function runScriptFile(
  { context, operands: [file], own }: Invocation,
  builtIn: BuiltIn,
): Promise<void> {
  if (!file) throw usageError('Give the file of the script, or - for standard input.');
  // A preview must not replace the file that is meant for the real result.
  const output = new Output(context, own.dryRun ? { output: own.output } : own);
  const { id, mutates } = builtIn.capability;
  const values = { code: readCode(file), preview: mutates ? own.dryRun : undefined };
  const run = async ({ call }: CommandRun): Promise<void> => {
    const result = await untilSignalled((signal) => context.call({ ...call, signal }));
    const { log = [], wouldWrite = [], writes = {}, notes = [] }: ScriptMeta = result.meta ?? {};
    for (const line of log) note(line);
    await output.result(result);
    for (const line of wouldWrite) note(`Would write: ${line}`);
    for (const [id, count] of Object.entries(writes)) note(`Wrote: ${id}, ${count} in all`);
    for (const line of notes) note(line);
  };
  const caller = context.localCaller;
  await chain(
    context.provided(COMMAND_RUNS),
    run,
  )({
    call: {
      id,
      builtIn,
      arguments: values,
      caller,
      surface: 'cli',
      cautious: true,
      confirmed: own.yes,
    },
    path: `script ${file}`,
    warning: 'about to make a destructive or high-risk call',
    yesFlag: '--yes',
    ask: canAsk() ? ask : undefined,
  });
}
