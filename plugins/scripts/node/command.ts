// `APP script FILE`: runs a script as an agent's tool would, so a job can be kept and reviewed.

import { readFileSync } from 'node:fs';
import type { OwnValues } from '../../../runtime/cli/flags.js';
import { Output } from '../../../runtime/cli/output.js';
import { untilSignalled } from '../../../runtime/cli/signals.js';
import { ask, canAsk, note } from '../../../runtime/cli/terminal.js';
import { usageError } from '../../../runtime/cli/usage.js';
import type { Call } from '../../../runtime/core/call.js';
import type { Context } from '../../../runtime/core/context.js';
import { CapsmithError } from '../../../runtime/core/error.js';
import { stringifyJson } from '../../../runtime/core/json.js';
import { decodeTextFile } from '../../../runtime/core/text-file.js';
import type { ScriptMeta } from '../report.js';
import { declareScript, EXECUTE_SCRIPT, READ_SCRIPT } from '../script-tools.js';

function readCode(file: string): string {
  try {
    return decodeTextFile(readFileSync(file === '-' ? process.stdin.fd : file));
  } catch (error) {
    throw usageError(`The script ${file} cannot be read: ${CapsmithError.from(error).message}`);
  }
}

function askOnTerminal({ secrets }: Context): Call['ask'] {
  return (calls) => {
    const lines = calls.map((call) => `  ${call.id} ${stringifyJson(call.arguments)}\n`);
    return ask(
      `These calls are destructive or high risk.\n${secrets.mask(lines.join(''))}Run them?`,
    );
  };
}

/** `file` is a path, or `-` for standard input. */
export async function runScriptFile(
  context: Context,
  file: string | undefined,
  own: OwnValues,
): Promise<void> {
  if (!file) throw usageError('Give the file of the script, or - for standard input.');
  if (own.all || own.jmespath !== undefined)
    throw usageError('A script pages and filters by itself, so it takes no --all or --jmespath.');
  const isReader = context.config.MCP_ACCESS === 'read';
  const builtIn = declareScript(context)(isReader ? READ_SCRIPT : EXECUTE_SCRIPT);
  // A preview must not replace the file that is meant for the real result.
  const output = new Output(context, own.dryRun ? { output: own.output } : own);
  const code = readCode(file);
  const result = await untilSignalled((signal) =>
    context.call({
      id: builtIn.capability.id,
      builtIn,
      arguments: { code, preview: isReader ? undefined : own.dryRun },
      caller: context.localCaller,
      surface: 'cli',
      cautious: true,
      confirmed: own.yes,
      ask: canAsk() ? askOnTerminal(context) : undefined,
      signal,
    }),
  );
  const { log = [], wouldWrite = [], writes = {}, notes = [] }: ScriptMeta = result.meta ?? {};
  for (const line of log) note(line);
  await output.result(result);
  for (const line of wouldWrite) note(`Would write: ${line}`);
  for (const [id, count] of Object.entries(writes)) note(`Wrote: ${id}, ${count} in all`);
  for (const line of notes) note(line);
}
