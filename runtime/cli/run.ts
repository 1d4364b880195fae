// Runs one capability's command: confirms it, calls the router and prints the result.

import type { Call, Progress } from '../core/call.js';
import { CapsmithError } from '../core/error.js';
import { openFilter, type ResultFilter } from '../core/filter.js';
import { stringifyJson } from '../core/json.js';
import { chain } from '../core/keys.js';
import { ALL_PAGES_ADVICE, readPages } from '../core/lists.js';
import { jsonOf, type Result } from '../core/result.js';
import type { Runtime } from '../runtime.js';
import { isTaken, OWN_FLAGS, type OwnValues } from './flags.js';
import { COMMAND_RUNS, type CommandRun } from './hooks.js';
import { type Entry, warningOf } from './menu.js';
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
function queryOf({ jmespath, all }: OwnValues, items: string | undefined): string | undefined {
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

async function collect(pages: AsyncIterable<unknown[]>): Promise<Result> {
  const lists: unknown[][] = [];
  for await (const items of pages) lists.push(items);
  return { kind: 'json', data: lists.flat() };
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
    await output.result(filter ? await filter(result) : result);
  } catch (error) {
    if (error instanceof ReaderGone) throw error;
    const isHeld = !result.download || result.download.bytes;
    const reply = hasWritten && isHeld ? ` Its reply was:\n${jsonOf(result)}` : '';
    const failure = CapsmithError.from(error).with({ code: 'internal' });
    const noted = hasWritten && !failure.writeOutcome ? failure.afterWrite('done') : failure;
    throw noted.with({ message: noted.message + reply });
  }
}

/** On stderr, so that a pipe gets the data alone. */
function showMeta({ meta: { notes = [], ...rest } = {} }: Result): void {
  for (const [name, value] of Object.entries(rest))
    if (value !== undefined) note(`${name}: ${stringifyJson(value)}`);
  for (const sentence of notes) note(sentence);
}

function onProgress({ progress, total, message = '' }: Progress): void {
  const count = total === undefined ? progress : `${progress} of ${total}`;
  showProgress(printable(`${count} ${message}`).replace(/\s+/g, ' '));
}

/** Notes that page after page repeats, such as that something was masked, are shown once. */
function showNewNotes(): (result: Result) => void {
  const shown = new Set<string>();
  return ({ meta }) => {
    for (const text of meta?.notes ?? []) if (shown.size < shown.add(text).size) note(text);
  };
}

async function* withNotes(items: AsyncIterable<Result>): AsyncGenerator<Result> {
  const showNotes = showNewNotes();
  for await (const item of items) {
    showNotes(item);
    yield item;
  }
}

export async function runCommand(
  runtime: Runtime,
  entry: Entry,
  call: Call,
  own: OwnValues,
): Promise<void> {
  const { capability, command } = entry;
  if (own.all && !capability.paging)
    throw usageError(`--all needs paging, and the manifest declares none for "${command.path}".`);
  const query = queryOf(own, capability.paging?.items);
  const filter = query === undefined ? undefined : await openFilter(runtime, query, false);
  // A dry run has no reply to filter, and must not replace the file that is meant for one.
  if (own.dryRun)
    return new Output({ output: own.output }).result(await runtime.call({ ...call, dryRun: true }));
  const output = new Output(own, !capability.mutates);

  const run = ({ call }: CommandRun): Promise<void> =>
    untilSignalled(async (signal) => {
      const made: Call = { ...call, signal, onProgress };
      if (own.all) {
        const pages = withProgress(readPages(runtime, made, { onResult: showNewNotes() }));
        return output.canStream && !filter
          ? output.stream(pages)
          : deliver(await collect(pages), output, filter, false);
      }
      // A filter and a table need the whole list.
      const stream = !filter && own.output !== 'table' && !capability.paging;
      const sink = filter ? undefined : output.sinkFor(runtime.config.MAX_FILE_BYTES);
      const advised = ALL_PAGES_ADVICE.with(made, `For all of them, add ${spell('all', entry)}.`);
      const result = await runtime.call({ ...advised, stream, sink }).finally(showProgress);
      if (result.items) {
        showMeta(result);
        return output.items(withNotes(result.items));
      }
      await deliver(result, output, filter, capability.mutates);
      showMeta(result);
    }).finally(() => output.discard());
  await chain(
    runtime.provided(COMMAND_RUNS),
    run,
  )({
    call: { ...call, cautious: true, confirmed: Boolean(own.yes) },
    path: command.path,
    warning: warningOf(entry),
    yesFlag: spell('yes', entry),
    ask: canAsk() ? ask : undefined,
  });
}
