// `APP search WORDS`: the search that agents have, with each result as a command.

import type { Invocation } from '../../../runtime/cli/index.js';
import {
  type BuiltIn,
  capabilityIdToCliCommand,
  getData,
  toResult,
} from '../../../runtime/core/index.js';
import {
  note,
  Output,
  print,
  section,
  usageError,
  writeUsage,
  writeWarning,
} from '../../../runtime/node/index.js';

interface Found {
  results: { id: string }[];
  /** How many there are, where a domain has more than are given. */
  total?: number;
  /** Only after a miss. */
  vocabulary?: object;
}

export async function search(
  { context, menu, operands, own }: Invocation,
  builtIn: BuiltIn,
): Promise<number> {
  const { name } = context.app;
  const query = operands.join(' ').trim();
  if (!query) throw usageError(`Say what you want to do, as in: ${name} search add a comment`);
  const output = new Output(context, own);
  const result = await context.call({
    id: builtIn.capability.id,
    builtIn,
    arguments: { query },
    caller: context.localCaller,
    surface: 'cli',
  });
  const { results, total, vocabulary } = getData(result) as Found;
  const entries = await Promise.all(
    results.map(({ id }) => menu.find(capabilityIdToCliCommand(id).split(' '))),
  );
  const rows = entries.flatMap((entry) =>
    entry
      ? {
          command: entry.command.path,
          usage: writeUsage(entry),
          summary: entry.command.summary,
          mutates: entry.capability.mutates,
          warning: writeWarning(entry) || undefined,
        }
      : [],
  );
  if (output.format !== 'table' || own.outputFile !== undefined)
    await output.result(toResult(rows));
  else if (rows.length > 0) {
    const lines = rows.map(({ usage, summary, warning }): [string, string] => [
      usage,
      warning ? `${summary} (${warning})` : summary,
    ]);
    await print(`${section('Commands', lines, { isStacked: true })}\n`);
  }
  if (vocabulary || rows.length === 0)
    note(`No command is about "${query}". Try the API's own words, or see "${name} help".`);
  else if (total)
    note(`These are ${rows.length} of ${total}. "${name} help DOMAIN" lists them all.`);
  return 0;
}
