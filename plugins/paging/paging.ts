// Walks a paged list through the router, so that each page is checked and masked like any call.

import { LINKED_URL } from '../../runtime/client/request/request.js';
import type { Call } from '../../runtime/core/call.js';
import type { Context } from '../../runtime/core/context.js';
import type { Paging } from '../../runtime/core/declarations.js';
import { CapsmithError } from '../../runtime/core/error.js';
import type { PageOptions } from '../../runtime/core/lists.js';
import { dataOf, jsonOf, type Result } from '../../runtime/core/result.js';
import { IS_FOLLOWED, PAGE, type PagePlace } from './page.js';
import { pick } from './read-page.js';
import { endsList, type Step, startTrail, stepOver } from './walk.js';

const SHOWN_CHARACTERS = 300;

export function callAt(call: Call, { arguments: changed, pageUrl }: PagePlace): Call {
  return LINKED_URL.with({ ...call, arguments: { ...call.arguments, ...changed } }, pageUrl);
}

/** `result` is masked, so its start can be shown. */
export function notAPage(id: string, { items }: Paging, result: Result): CapsmithError {
  const where = items ? `at "${items}"` : 'as its reply';
  return new CapsmithError(
    'api_error',
    `${id} gave an error, or no list ${where}. If the reply is right, check paging.items in the manifest. It starts: ${jsonOf(result).slice(0, SHOWN_CHARACTERS)}`,
  );
}

async function pagingOf(context: Context, { id, surface, caller }: Call): Promise<Paging> {
  const { paging, mutates } = await context.catalog.find(id, surface, caller.access);
  if (paging && !mutates) return paging;
  throw new CapsmithError(
    'invalid_arguments',
    paging
      ? `${id} changes data, so it is not called once for each page.`
      : `${id} has no paging. Declare it under paging in the manifest.`,
  );
}

async function* walk(
  context: Context,
  first: Call,
  paging: Paging,
  { send = (call) => context.call(call), onResult }: PageOptions,
): AsyncGenerator<unknown[]> {
  let step: Step | undefined;
  const held: unknown[][] = [];
  do {
    let result: Result;
    try {
      result = await send(step?.next ? callAt(first, step.next) : first);
    } catch (error) {
      if (!step || !endsList(step, paging, CapsmithError.from(error).apiStatus)) throw error;
      return yield* held;
    }
    const page = await PAGE.get(result)?.();
    if (step?.seemsLast && page?.kind === 'other') return;
    if (!page || page.kind === 'other' || result.meta?.incomplete)
      throw notAPage(first.id, paging, result);
    const items = page.count > 0 ? pick(dataOf(result), paging.items) : [];
    if (!Array.isArray(items)) throw notAPage(first.id, paging, result);
    onResult?.(result);
    step = stepOver(step?.trail ?? startTrail(page), page, paging);
    if (items.length > 0) held.push(items);
    if (step.items === 'new') yield* held.splice(0);
    if (step.fault) throw new CapsmithError('api_error', step.fault);
  } while (step.next);
}

/**
 * Yields each page's items. It either gives the whole list, or throws and says how far it got.
 * `onResult` is given each page's result, for its `meta`.
 */
export async function* walkPages(
  context: Context,
  first: Call,
  options: PageOptions,
): AsyncGenerator<unknown[]> {
  const paging = await pagingOf(context, first);
  let count = 0;
  try {
    for await (const items of walk(context, IS_FOLLOWED.with(first, true), paging, options)) {
      count += items.length;
      yield items;
    }
  } catch (thrown) {
    if (count === 0) throw thrown;
    const error = CapsmithError.from(thrown);
    const progress = `The list is not whole: it stopped after ${count} item${count === 1 ? '' : 's'}.`;
    throw error.with({ message: `${progress} ${error.message}` });
  }
}
