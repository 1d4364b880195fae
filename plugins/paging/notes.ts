// What to tell a caller who has read one page, if it may not be the last.
import { ALL_PAGES_ADVICE, type RoutedCall } from '../../runtime/core/index.js';
import type { Page } from './page.js';
import { advance, explainMissing, startProgress } from './progress.js';
import { namesPlace } from './read-page.js';

const [SURE, UNSURE] = ['There are more pages.', 'There may be more.'];

/** With no rule, the reply's own fields and the names of the arguments are all there is to go by. */
function judgeWithoutRule(page: Page, { capability }: RoutedCall): string | undefined {
  const { items, keys, more, total, leads, start = 0, size } = page;
  if (page.next || (keys && (more || (start === 0 && Number(total) > items.length)))) return SURE;
  if (!keys || more === false || total === items.length) return undefined;
  const takesPlace = Object.keys(capability.input.properties ?? {}).some(namesPlace);
  return leads.length > 0 || (items.length > 0 && (takesPlace || items.length === size))
    ? UNSURE
    : undefined;
}

export function describeRest(page: Page, call: RoutedCall): string | undefined {
  const { paging } = call.capability;
  if (!paging) {
    const rest = judgeWithoutRule(page, call);
    return (
      rest &&
      `${call.id} gave one page. ${rest} It has no paging rule, so ask for the rest by its own arguments.`
    );
  }
  if (!page.isList) return undefined;
  const { progress, next, fault } = advance(startProgress(page), page, paging);
  if (!fault && (!next || progress.seemsLast)) return undefined;
  const isSure = paging.style === 'cursor' || progress.last?.isLinked || explainMissing(progress);
  return `${call.id} gave one page. ${isSure ? SURE : UNSURE} ${ALL_PAGES_ADVICE.get(call) ?? ''}`.trim();
}
