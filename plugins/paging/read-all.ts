// Walks a paged list through the router, so that each page is checked and masked like any call.
import {
  type Call,
  CapsmithError,
  type Context,
  getData,
  type PageOptions,
  type Paging,
  printCount,
  type Result,
  toJsonText,
} from '../../runtime/core/index.js';
import { loadJmespath } from '../filters/index.js';
import { IS_FOLLOWED, moveTo, PAGE, type Page } from './page.js';
import { getAt } from './paths.js';
import { advance, endsList, type Step, startProgress } from './progress.js';

import { markItem } from './repeats.js';

const SHOWN_CHARACTERS = 300;

/** `result` is masked, so its start can be shown. */
const quoteStart = (result: Result): string => toJsonText(result).slice(0, SHOWN_CHARACTERS);

export function refuseAsPage(id: string, { items }: Paging, result: Result): CapsmithError {
  const where = items ? `at "${items}"` : 'in its reply';
  return new CapsmithError(
    'api_error',
    `${id} gave an error, or no list ${where}. If the reply is right, check paging.items in the manifest. It starts: ${quoteStart(result)}`,
  );
}

async function* walk(
  first: Call,
  rule: Paging | undefined,
  { send, onResult }: Required<PageOptions>,
): AsyncGenerator<unknown[]> {
  const { compileFilter } = await loadJmespath();
  const paging = rule ?? { style: 'link' };
  let step: Step | undefined;
  const doubtful: unknown[][] = [];
  do {
    let result: Result;
    try {
      result = await send(step?.next ? moveTo(first, step.next) : first);
    } catch (error) {
      if (!step || !endsList(step.progress, paging, CapsmithError.from(error))) throw error;
      return yield* doubtful;
    }
    const page = await PAGE.get(result)?.();
    // With no rule, only the reply's own link shows how the list goes on.
    if (!rule && !step && !page?.next)
      throw new CapsmithError(
        'invalid_arguments',
        `${first.id} has no paging, and its reply links to no next page. Read it as one page, or declare it under paging in the manifest.`,
      );
    if (step?.progress.seemsLast && !page?.isList) return;
    if (!page?.isList || result.meta?.incomplete) throw refuseAsPage(first.id, paging, result);
    // The page's own items are not masked.
    const shown = page.keys
      ? getAt(getData(result), page.keys)
      : compileFilter(paging.items ?? '@')(getData(result));
    const items = page.items.length > 0 ? shown : [];
    if (!Array.isArray(items)) throw refuseAsPage(first.id, paging, result);
    onResult(result);
    step = advance(step?.progress ?? startProgress(page), page, paging);
    const fresh = dropRepeats(items, page, step);
    if (fresh.length > 0) doubtful.push(fresh);
    if (step.verdict === 'new') yield* doubtful.splice(0);
    const start = items.length > 0 ? '' : ` Its reply starts: ${quoteStart(result)}`;
    if (step.fault) throw new CapsmithError('api_error', step.fault + start);
  } while (step.next);
}

/** `shown` is the page's list as the caller gets it, which an interceptor may have thinned out. */
export function dropRepeats(shown: unknown[], { items }: Page, { repeats }: Step): unknown[] {
  if (!repeats?.size) return shown;
  if (shown.length === items.length) return shown.filter((_, index) => !repeats.has(index));
  if (repeats.size === items.length) return [];
  const identities = new Set([...repeats].map((index) => markItem(items[index]).identity));
  return shown.filter((item) => !identities.has(markItem(item).identity));
}

export async function* readAll(
  context: Context,
  first: Call,
  { send = (call) => context.call(call), onResult = () => {} }: PageOptions,
): AsyncGenerator<unknown[]> {
  const { id, surface, caller } = first;
  const { paging, mutates } = await context.catalog.find(id, surface, caller);
  if (mutates)
    throw new CapsmithError(
      'invalid_arguments',
      `${id} changes data, so it is not called once for each page.`,
    );
  let count = 0;
  try {
    for await (const items of walk(IS_FOLLOWED.with(first, true), paging, { send, onResult })) {
      count += items.length;
      yield items;
    }
  } catch (thrown) {
    if (count === 0) throw thrown;
    const error = CapsmithError.from(thrown);
    const start = `The list is not whole: it stopped after ${printCount(count, 'item')}.`;
    const advice =
      error.apiStatus === 404 && paging && 'argument' in paging && paging.style !== 'cursor'
        ? '\nIf this API always ends a list so, add "end: 404" to its paging rule.'
        : '';
    throw error.with({ message: `${start} ${error.message}${advice}` });
  }
}
