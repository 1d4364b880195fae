// Walks a paged list through the router, so that every page is checked, gated and masked like any call.
import { createHash } from 'node:crypto';
import type { Call } from '../../core/call.js';
import type { Capability, Paging } from '../../core/declarations.js';
import { CapsmithError } from '../../core/error.js';
import { compileFilter } from '../../core/jmespath.js';
import { isRecord, stringifyJson } from '../../core/json.js';
import { dataOf, jsonOf, type Result } from '../../core/result.js';
import type { Runtime } from '../../runtime.js';

interface Page {
  call: Call;
  result: Result;
  data: unknown;
  items: unknown[];
}

const SHOWN_CHARACTERS = 300;

const pick = (data: unknown, expression: string | undefined): unknown =>
  expression ? compileFilter(expression)(data) : data;
const isAbsent = (value: unknown): boolean =>
  value === undefined || value === null || value === '' || value === false;

/** APIs leave an empty list out. A reply that holds another list, or an error, is not such a page. */
function isEmptyPage(data: unknown): boolean {
  if (!isRecord(data)) return data === null;
  return (
    !data.error && !Object.values(data).some((value) => Array.isArray(value) && value.length > 0)
  );
}

function readPage({ id }: Capability, paging: Paging, call: Call, result: Result): Page {
  const data = dataOf(result);
  const items = pick(data, paging.items);
  if (Array.isArray(items) || (items === null && isEmptyPage(data)))
    return { call, result, data, items: items ?? [] };
  const where = paging.items ? `at "${paging.items}"` : 'as its reply';
  const start = jsonOf(result).slice(0, SHOWN_CHARACTERS);
  throw new CapsmithError(
    'api_error',
    `${id} gave no list ${where}. Check paging.items in the manifest. The reply starts: ${start}`,
  );
}

/** APIs answer with a number where they ask for text, and the other way round. */
function withArgument({ input }: Capability, call: Call, name: string, value: unknown): Call {
  const types = [input.properties?.[name]?.type].flat();
  const wantsNumber =
    !types.includes('string') && (types.includes('integer') || types.includes('number'));
  let fitted = value;
  if (wantsNumber && typeof value === 'string' && /^-?\d+$/.test(value)) fitted = BigInt(value);
  if (!wantsNumber && types.includes('string') && typeof value !== 'object') fitted = String(value);
  return { ...call, arguments: { ...call.arguments, [name]: fitted } };
}

function nextCall(
  capability: Capability,
  paging: Paging,
  { call, result, data, items }: Page,
): Call | undefined {
  if (paging.style === 'link') {
    const link = paging.next ? pick(data, paging.next) : result.nextUrl;
    return isAbsent(link) ? undefined : { ...call, pageUrl: String(link) };
  }
  if (paging.style === 'cursor') {
    if (paging.more && !pick(data, paging.more)) return undefined;
    const cursor = pick(data, paging.next);
    return isAbsent(cursor) ? undefined : withArgument(capability, call, paging.argument, cursor);
  }
  if (items.length === 0) return undefined;
  const [start, step] = paging.style === 'offset' ? [0, items.length] : [paging.first ?? 1, 1];
  return withArgument(
    capability,
    call,
    paging.argument,
    Number(call.arguments[paging.argument] ?? start) + step,
  );
}

/** Gives whether a value is new. It keeps digests, so memory does not grow with the pages' size. */
function noveltyCheck(): (value: unknown) => boolean {
  const seen = new Set<string>();
  return (value) =>
    seen.size < seen.add(createHash('sha256').update(stringifyJson(value)).digest('base64')).size;
}

/** Yields each page's items. It stops at a cursor, link or page that it has seen, and throws at a link to another origin. */
export async function* pagesOf(runtime: Runtime, first: Call): AsyncGenerator<unknown[]> {
  const capability = await runtime.catalog.find(first.id, first.surface, first.caller.access);
  const { paging } = capability;
  if (!paging)
    throw new CapsmithError(
      'invalid_arguments',
      `${first.id} has no paging. Declare it under paging in the manifest.`,
    );
  if (capability.mutates)
    throw new CapsmithError(
      'invalid_arguments',
      `${first.id} changes data, so it is not called once for each page.`,
    );
  const counts = paging.style === 'offset' || paging.style === 'page';
  const [isNewPlace, isNewPage] = [noveltyCheck(), noveltyCheck()];
  const placeOf = (call: Call): unknown =>
    paging.style === 'link' ? call.pageUrl : call.arguments[paging.argument];

  for (let call: Call | undefined = first; call && isNewPlace(placeOf(call)); ) {
    let result: Result;
    try {
      result = await runtime.call(call);
    } catch (error) {
      // This is how many APIs say that the count has passed the last page.
      if (counts && call !== first && [404, 416].includes(CapsmithError.from(error).apiStatus ?? 0))
        return;
      throw error;
    }
    const page = readPage(capability, paging, call, result);
    call = nextCall(capability, paging, page);
    // An API that ignores the argument gives the same items for ever.
    if (!isNewPage([page.items, call && !counts ? placeOf(call) : null])) return;
    if (page.items.length > 0) yield page.items;
  }
}
