// Paging's steps in the router.
import { REPLY_HEAD } from '../../runtime/client/index.js';
import {
  type Interceptor,
  isRecord,
  once,
  type RoutedCall,
  StateKey,
  withMeta,
} from '../../runtime/core/index.js';
import { MAX_DEPTH } from './envelope.js';
import { IS_FOLLOWED, PAGE, type Page } from './page.js';

/** On the call's deadline, which stays the same object when an interceptor copies the call. */
const READING = new StateKey<() => Promise<Page>>('page reading');
const loadReading = once(() => import('./read-page.js'));
const loadNotes = once(() => import('./notes.js'));

/** Leaves out the optional query and body arguments beside a cursor that must come alone. */
function sendAlone(call: RoutedCall): RoutedCall {
  const { paging, endpoint, input } = call.capability;
  const [cursor = ''] =
    paging?.style === 'cursor' && paging.alone ? paging.argument.split('.') : [];
  if (!cursor || !call.arguments[cursor]) return call;
  const values = { ...call.arguments };
  for (const { in: location, argument = cursor } of endpoint?.parameters ?? [])
    if (/query|body/.test(location) && argument !== cursor && !input.required?.includes(argument))
      delete values[argument];
  return { ...call, arguments: values };
}

/** Most replies are one record, and are not worth reading as a page. */
const holdsList = (data: unknown, depth = MAX_DEPTH): boolean =>
  Array.isArray(data) ||
  (depth > 0 && isRecord(data) && Object.values(data).some((each) => holdsList(each, depth - 1)));

/** Sees the reply before anything is masked, so the next page is asked for with the real cursor. */
export const attachPage: Interceptor = (next) => async (call) => {
  const result = await next(sendAlone(call));
  const { paging, mutates, endpoint } = call.capability;
  const mayBeList =
    paging ||
    (endpoint &&
      ((result.kind === 'json' && holdsList(result.data)) ||
        REPLY_HEAD.get(result)?.header('link')));
  if (mayBeList && !mutates && !call.dryRun)
    READING.set(
      call.deadline,
      once(async () => (await loadReading()).readPage(call, result)),
    );
  return result;
};

/**
 * Tells every surface when a result is only one page. It stands outside the app's own
 * interceptors, which may return a result of their own making.
 */
export const notePage: Interceptor = (next) => async (call) => {
  const answer = await next(call);
  const read = READING.get(call.deadline);
  if (!read) return answer;
  const result = PAGE.with(answer, read);
  const page = await read();
  if (IS_FOLLOWED.get(call) && (call.capability.paging || page.next)) return result;
  const note = (await loadNotes()).describeRest(page, call);
  return note ? withMeta(result, { notes: [note] }) : result;
};
