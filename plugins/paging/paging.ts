// Walks a paged list through the router, so that each page is checked and masked like any call.
import type { Call } from '../../runtime/core/call.js';
import type { Catalog } from '../../runtime/core/catalog.js';
import type { Paging } from '../../runtime/core/declarations.js';
import { CapsmithError } from '../../runtime/core/error.js';
import { dataOf, jsonOf, type Result } from '../../runtime/core/result.js';
import type { Router } from '../../runtime/core/router/router.js';
import type { PagePlace } from './page.js';
import { pick } from './read-page.js';
import { endsList, type Step, startTrail, stepOver } from './walk.js';

const SHOWN_CHARACTERS = 300;

export const callAt = (call: Call, { arguments: changed, pageUrl }: PagePlace): Call => ({
  ...call,
  arguments: { ...call.arguments, ...changed },
  pageUrl,
});

/** `result` is masked, so its start can be shown. */
export function notAPage(id: string, { items }: Paging, result: Result): CapsmithError {
  const where = items ? `at "${items}"` : 'as its reply';
  return new CapsmithError(
    'api_error',
    `${id} gave an error, or no list ${where}. If the reply is right, check paging.items in the manifest. It starts: ${jsonOf(result).slice(0, SHOWN_CHARACTERS)}`,
  );
}

async function pagingOf(
  runtime: Pick<Router, 'call'> & { catalog: Catalog },
  { id, surface, caller }: Call,
): Promise<Paging> {
  const { paging, mutates } = await runtime.catalog.find(id, surface, caller.access);
  if (paging && !mutates) return paging;
  throw new CapsmithError(
    'invalid_arguments',
    paging
      ? `${id} changes data, so it is not called once for each page.`
      : `${id} has no paging. Declare it under paging in the manifest.`,
  );
}

async function* walk(
  runtime: Pick<Router, 'call'> & { catalog: Catalog },
  first: Call,
  paging: Paging,
  onResult?: (result: Result) => void,
): AsyncGenerator<unknown[]> {
  let step: Step | undefined;
  const held: unknown[][] = [];
  do {
    let result: Result;
    try {
      result = await runtime.call(step?.next ? callAt(first, step.next) : first);
    } catch (error) {
      if (!step || !endsList(step, paging, CapsmithError.from(error).apiStatus)) throw error;
      return yield* held;
    }
    const page = await result.page?.();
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
export async function* pagesOf(
  runtime: Pick<Router, 'call'> & { catalog: Catalog },
  first: Call,
  onResult?: (result: Result) => void,
): AsyncGenerator<unknown[]> {
  const paging = await pagingOf(runtime, first);
  let count = 0;
  try {
    for await (const items of walk(runtime, first, paging, onResult)) {
      count += items.length;
      yield items;
    }
  } catch (thrown) {
    if (count === 0) throw thrown;
    const { code, message, apiStatus } = CapsmithError.from(thrown);
    const progress = `The list is not whole: it stopped after ${count} item${count === 1 ? '' : 's'}.`;
    throw new CapsmithError(code, `${progress} ${message}`, apiStatus);
  }
}
