// Runs one capability's command: calls the router and prints the result.

import type { Call, Progress } from '../core/call.js';
import type { Context } from '../core/context.js';
import { CapsmithError } from '../core/error.js';
import { FILE_SINK } from '../core/files.js';
import { openFilter, type ResultFilter } from '../core/filter.js';
import { stringifyJson } from '../core/json.js';
import { chain } from '../core/keys.js';
import { ALL_PAGES_ADVICE, readPages } from '../core/lists.js';
import { jsonResult, type Result, toJsonData, toJsonText } from '../core/result.js';
import { WANTS_ITEMS } from '../core/stream.js';
import { isTaken, OWN_FLAGS, type OwnValues } from './flags.js';
import { COMMAND_RUNS } from './hooks.js';
import { type Entry, writeWarning } from './menu.js';
import { Output } from './output.js';
import { untilSignalled } from './signals.js';
import { ask, canAsk, note, printable, ReaderGone, showProgress } from './terminal.js';
import { usageError } from './usage.js';

/** How to give one of the app's flags to this command. */
function spell(name: keyof OwnValues, { command }: Entry): string {
  const isShadowed = OWN_FLAGS.some(
    (own) => own.argument === name && isTaken(own, command.arguments),
  );
  return isShadowed
    ? `--${name} before "${command.path}" (after it, --${name} is the command's own argument)`
    : `--${name}`;
}

/**
 * With --all the result is the list itself, where a query that was written for one page, such as
 * `rows[].id`, would find nothing.
 */
function adaptQuery({ jmespath, all }: OwnValues, items: string | undefined): string | undefined {
  const rest =
    all && items && jmespath?.startsWith(items) ? jmespath.slice(items.length) : undefined;
  return rest !== undefined && /^\s*(?:[[|]|$)/.test(rest) ? `@${rest}` : jmespath;
}

async function* withProgress(pages: AsyncIterable<unknown[]>): AsyncGenerator<unknown[]> {
  let [pageCount, itemCount] = [0, 0];
  try {
    showProgress('Fetching page 1');
    for await (const items of pages) {
      // The reader of a pipe may print to the same terminal.
      showProgress();
      yield items;
      itemCount += items.length;
      showProgress(`Fetching page ${++pageCount + 1} (${itemCount} items so far)`);
    }
  } finally {
    showProgress();
  }
}

/**
 * The call has run, so a failure here is not wrong usage, and the reply to a write must not be lost
 * with it.
 */
async function deliver(
  result: Result,
  output: Output,
  filter: ResultFilter | undefined,
  hasWritten: boolean,
): Promise<void> {
  try {
    await output.result(filter ? await filter(result) : result, { isRead: !hasWritten });
  } catch (error) {
    if (error instanceof ReaderGone) throw error;
    const isHeld = !result.download || result.download.bytes;
    const reply = hasWritten && isHeld ? ` Its reply was:\n${toJsonText(result)}` : '';
    const failure = CapsmithError.from(error).with({ code: 'internal' });
    const noted = hasWritten && !failure.writeOutcome ? failure.afterWrite('done') : failure;
    throw noted.with({ message: noted.message + reply });
  }
}

/** On stderr, so that a pipe gets the data alone. What page after page repeats is shown once. */
function createMetaPrinter(): (result: Result, onlyNotes?: boolean) => void {
  const shown = new Set<string>();
  return ({ meta: { notes = [], ...rest } = {} }, onlyNotes = false) => {
    for (const [name, value] of Object.entries(onlyNotes ? {} : rest))
      if (value !== undefined) note(`${name}: ${stringifyJson(value)}`);
    for (const text of notes) if (shown.size < shown.add(text).size) note(text);
  };
}

function onProgress({ progress, total, message = '' }: Progress): void {
  const count = total === undefined ? progress : `${progress} of ${total}`;
  showProgress(printable(`${count} ${message}`).replace(/\s+/g, ' '));
}

export async function runCommand(
  context: Context,
  entry: Entry,
  given: Call,
  own: OwnValues,
): Promise<void> {
  const { capability, command } = entry;
  if (own.all && !capability.paging && (capability.mutates || !capability.imported))
    throw usageError(`--all needs paging, and the manifest declares none for "${command.path}".`);
  const query = adaptQuery(own, capability.paging?.items);
  const filter = query === undefined ? undefined : await openFilter(context, query, false);
  // A dry run has no reply to filter, and must not replace the file that is meant for one.
  const output = new Output(context, own.dryRun ? { output: own.output } : own);
  if (own.dryRun) return output.result(await context.call({ ...given, dryRun: true }));
  const { destination } = output;
  const showMeta = createMetaPrinter();

  const printAllPages = async (call: Call): Promise<void> => {
    const pages = withProgress(
      readPages(context, call, { onResult: (page) => showMeta(page, true) }),
    );
    // A table needs every row before it can be aligned, and a terminal is busy showing progress.
    if (!filter && output.format !== 'table' && !destination.isTerminal) return output.list(pages);
    const lists: unknown[][] = [];
    for await (const items of pages) lists.push(items);
    return deliver(jsonResult(lists.flat()), output, filter, capability.mutates);
  };

  async function* readItems(items: AsyncIterable<Result>): AsyncGenerator<unknown[]> {
    for await (const item of items) {
      showMeta(item, true);
      yield [toJsonData(item)];
    }
  }

  const printOne = async (call: Call): Promise<void> => {
    // A filter and a table need the whole list.
    const stream = !filter && own.output !== 'table';
    const maxBytes = context.config.MAX_FILE_BYTES;
    const sink = output.isRaw && !filter ? { write: destination.stage, maxBytes } : undefined;
    const advised = ALL_PAGES_ADVICE.with(call, `For all of them, add ${spell('all', entry)}.`);
    const result = await context
      .call(FILE_SINK.with(WANTS_ITEMS.with(advised, stream), sink))
      .finally(showProgress);
    if (!result.items) await deliver(result, output, filter, capability.mutates);
    showMeta(result);
    if (result.items) await output.list(readItems(result.items), { isStream: true });
  };

  const print = own.all ? printAllPages : printOne;
  const run = chain(context.provided(COMMAND_RUNS), ({ call }) =>
    untilSignalled((signal) => print({ ...call, signal, onProgress })),
  );
  await run({
    call: { ...given, cautious: true, confirmed: Boolean(own.yes) },
    path: command.path,
    warning: writeWarning(entry),
    yesFlag: spell('yes', entry),
    ask: canAsk() ? ask : undefined,
  }).finally(() => destination.discard());
}
