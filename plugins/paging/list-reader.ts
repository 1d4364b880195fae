// Serves a list to a model one result at a time, so that following each `nextPage` reaches every
// item or ends in an error.

import { LINKED_URL } from '../../runtime/client/request/request.js';
import type { Call } from '../../runtime/core/call.js';
import type { Context } from '../../runtime/core/context.js';
import type { Capability } from '../../runtime/core/declarations.js';
import { CapsmithError } from '../../runtime/core/error.js';
import { canonicalJson, copyJson, isRecord, stringifyJson } from '../../runtime/core/json.js';
import { copyData, jsonOf, type Result, withMeta } from '../../runtime/core/result.js';
import { MASK } from '../../runtime/core/secrets/secrets.js';
import type { Cut } from '../../runtime/mcp/cut.js';
import type { Continuation, NextPage } from '../../runtime/mcp/present.js';
import { type Bookmark, isBookmark, readBookmark, writeBookmark } from './bookmark.js';
import { digestOf, idOf } from './digest.js';
import { argumentsOfLink } from './link-arguments.js';
import { PAGE, type Page, type PagePlace, UNREAD_PAGE } from './page.js';
import { callAt, notAPage } from './paging.js';
import { keysOfPath, placeAt } from './read-page.js';
import { carriesBookmark, resumeArgumentOf } from './resume-argument.js';
import { type Step, startTrail, stepOver, type Trail } from './walk.js';

type Values = Record<string, unknown>;
type Filter = (result: Result) => Result | Promise<Result>;

/** A place that may not be shown, or the reason why there is none. */
type Hidden = PagePlace & { fault?: string };

const MAX_REMEMBERED = 1000;
const TRAIL_LIFE_MS = 600_000;
const MAX_SHOWN_ADDRESS_LENGTH = 1000;
/** Fields and headers that lead past the items of a page that were cut. */
const LEADS_ON = /(?:^|[-_.])next|cursor$|continuation|^link$/i;
const START_AGAIN = 'Start again from the first page';
const SCROLL_WAS_CUT = `A page was cut, and the API gives it only once. ${START_AGAIN}, and ask for smaller pages.`;

const progressOf = ({ seen }: Trail): string => (seen ? `It stopped after ${seen} items. ` : '');

function remember<Value>(memory: Map<string, Value>, key: string, value: Value): void {
  memory.delete(key);
  memory.set(key, value);
  if (memory.size > MAX_REMEMBERED) memory.delete(memory.keys().next().value as string);
}

/** An item's other fields may change between two readings of its page, so its id is preferred. */
const markOf = (item: unknown): string => digestOf(stringifyJson(idOf(item) ?? item));

const listAt = (data: unknown, keys: string[]): unknown[] =>
  [keys.reduce((holder, key) => Object(holder)[key], data)].flat();

/** The result without the items that an earlier one showed. */
async function skipShown(
  result: Result,
  [count, keys, mark]: NonNullable<Bookmark['skip']>,
): Promise<Result> {
  const data = copyData(result);
  const list = keys.reduce((holder, key) => Object(holder)[key], data);
  if (!Array.isArray(list) || markOf(list[count - 1]) !== mark)
    throw new CapsmithError(
      'conflict',
      `The page is no longer what it was when its first items were shown, so the rest of it cannot be given. ${START_AGAIN}, and ask for smaller pages or fewer fields.`,
    );
  list.splice(0, count);
  return { ...result, kind: 'json', data };
}

/** Takes from an envelope what would lead past the cut, and gives a cursor's field `cursor`. */
function redirect(
  data: unknown,
  isCursor: (key: string, value: unknown) => boolean,
  cursor?: string,
): void {
  if (!isRecord(data)) return;
  for (const [key, value] of Object.entries(data)) {
    if (cursor && isCursor(key, value)) data[key] = cursor;
    else if (Array.isArray(value) || typeof value === 'boolean') continue;
    else if (isCursor(key, value) || LEADS_ON.test(key)) delete data[key];
    else redirect(value, isCursor, cursor);
  }
}

/** What one server remembers between calls. Without it, only a hidden place cannot be reached. */
interface ListMemory {
  hidden: Map<string, Hidden>;
  trails: Map<string, { trail: Trail; at: number }>;
}

const memories = new WeakMap<Context, ListMemory>();

/** One tool call that reads a list. */
export class ListReader {
  readonly #context: Context;
  readonly #memory: ListMemory;
  readonly #capability: Capability;
  readonly #resumeArgument: string;
  /** The cursor's argument where it takes text, so that a reply's own cursor can be a bookmark. */
  readonly #carrier: string;
  readonly #mustClearResume: boolean;
  readonly #bookmark: Bookmark;
  readonly #call: Call;

  constructor(context: Context, capability: Capability, given: Call) {
    const { paging, input } = capability;
    this.#context = context;
    this.#memory = memories.get(context) ?? { hidden: new Map(), trails: new Map() };
    memories.set(context, this.#memory);
    this.#capability = capability;
    this.#resumeArgument = resumeArgumentOf(input);
    const cursor = paging?.style === 'cursor' ? paging.argument : '';
    this.#carrier = carriesBookmark(paging, input) ? cursor : this.#resumeArgument;

    const { [this.#resumeArgument]: resume, ...values } = given.arguments;
    this.#mustClearResume = Boolean(resume);
    this.#bookmark = resume ? readBookmark(this.#resumeArgument, resume) : {};
    if (isBookmark(values[cursor])) {
      this.#bookmark = readBookmark(cursor, values[cursor]);
      values[cursor] = this.#bookmark.cursor;
      if (values[cursor] === undefined) delete values[cursor];
    } else if (String(values[cursor]).includes(MASK))
      throw new CapsmithError(
        'invalid_arguments',
        `Part of ${cursor} was masked. Use the arguments in the result's nextPage instead.`,
      );
    this.#call = callAt({ ...given, arguments: values }, this.#hiddenPlace(given));
  }

  /** The call for the router, which knows no bookmarks. */
  get call(): Call {
    return this.#call;
  }

  /** Gives what to show of the call's result, and how to go on from it. */
  async read(whole: Result, filter?: Filter): Promise<[Result, Continuation]> {
    const isOnTrail = this.#bookmark.skip || this.#memory.trails.has(this.#trailKey(this.#call));
    const page = (await PAGE.get(whole)?.()) ?? (isOnTrail ? UNREAD_PAGE : undefined);
    const step = page && this.#stepOver(page, whole);
    let result = filter ? await filter(whole) : whole;
    const { skip } = this.#bookmark;
    if (skip) result = await skipShown(result, skip);
    if (step?.fault)
      result = withMeta(result, {
        incomplete: true,
        notes: [`The list is not whole. ${step.fault}`],
      });
    else if (step && step.items !== 'new')
      result = withMeta(result, { notes: ['These items repeat those of an earlier page.'] });
    const next = page && step && this.#offer(page, step, whole);
    const afterCut: Continuation['afterCut'] = async (cut) =>
      page ? this.#afterCut(result, cut, page, next, Boolean(filter)) : { cut };
    return [result, { next, afterCut }];
  }

  #keyOf(...parts: unknown[]): string {
    return canonicalJson([this.#call.caller.name, this.#call.id, ...parts]);
  }

  #trailKey(call: Call): string {
    return digestOf(this.#keyOf(call.arguments, LINKED_URL.get(call) ?? null));
  }

  #hiddenPlace({ caller, id }: Call): PagePlace {
    const { handle } = this.#bookmark;
    if (!handle) return {};
    const place = this.#memory.hidden.get(stringifyJson([caller.name, id, handle]));
    if (!place)
      throw new CapsmithError(
        'not_found',
        `This server no longer knows that page. ${START_AGAIN}.`,
      );
    if (place.fault) throw new CapsmithError('api_error', `The list is not whole. ${place.fault}`);
    return place;
  }

  #hide(place: Hidden): string {
    const handle = crypto.randomUUID().slice(-12);
    const { caller, id } = this.#call;
    remember(this.#memory.hidden, stringifyJson([caller.name, id, handle]), place);
    return handle;
  }

  /** A result with notes may have had its cursor or link withheld. */
  #isWithheld({ arguments: values = {}, pageUrl }: PagePlace, result: Result): boolean {
    const { paging } = this.#capability;
    if (!paging || !('next' in paging) || !paging.next || !result.meta?.notes) return false;
    const [place = pageUrl] = Object.values(values);
    return !jsonOf(result).includes(String(place));
  }

  #stepOver(page: Page, result: Result): Step | undefined {
    const { paging } = this.#capability;
    if (!paging) return { trail: startTrail(page), next: page.next, items: 'new' };
    const known = this.#memory.trails.get(this.#trailKey(this.#call));
    const trail = known && performance.now() - known.at < TRAIL_LIFE_MS ? known.trail : undefined;
    if (page.kind !== 'other') {
      const step = stepOver(trail ?? startTrail(page), page, paging);
      if (step.fault && trail && (page.count === 0 || step.items === 'none'))
        throw new CapsmithError(
          'api_error',
          `The list is not whole. ${progressOf(trail)}${step.fault}`,
        );
      return step;
    }
    // A first reply that is no list speaks for itself. A later one would pass for the end.
    if (trail || page.start !== 0) throw notAPage(this.#call.id, paging, result);
    return undefined;
  }

  /** The arguments that carry a bookmark. They replace any that an earlier offer gave. */
  #carrying(bookmark: Bookmark): Values {
    return { ...this.#cleared(), [this.#carrier]: writeBookmark(bookmark) };
  }

  #cleared(): Values {
    return this.#mustClearResume ? { [this.#resumeArgument]: '' } : {};
  }

  #offer(
    page: Page,
    { next, fault, seemsLast, trail }: Step,
    result: Result,
  ): NextPage | undefined {
    if (fault) {
      return {
        arguments: this.#carrying({ handle: this.#hide({ fault: progressOf(trail) + fault }) }),
      };
    }
    if (!next || seemsLast) return undefined;
    const { pageUrl } = next;
    const masker = this.#context.secrets.of(this.#call.caller);
    // Once a link has been followed, the arguments no longer describe the address.
    const values = pageUrl
      ? !LINKED_URL.get(this.#call) && argumentsOfLink(pageUrl, page.url, this.#capability, masker)
      : next.arguments;
    const isWithheld = page.isLinkWithheld || this.#isWithheld(next, result);
    const isShown = values && !isWithheld && !masker.mayBeIn(stringifyJson(values));
    const reached = callAt(this.#call, isShown ? { arguments: values } : next);
    remember(this.#memory.trails, this.#trailKey(reached), { trail, at: performance.now() });
    const url = !isWithheld && page.link && masker.mask(page.link);
    return {
      url: url && url.length <= MAX_SHOWN_ADDRESS_LENGTH ? url : undefined,
      arguments: isShown
        ? { ...values, ...this.#cleared() }
        : this.#carrying({ handle: this.#hide(next) }),
    };
  }

  /** The arguments that say which page this is, for a model that starts from its first call's. */
  #placeArguments(page: Page): Values {
    const { paging, endpoint } = this.#capability;
    const names =
      paging && 'argument' in paging
        ? [paging.argument]
        : (endpoint?.parameters ?? []).flatMap((each) =>
            each.in === 'query' && page.url ? (each.argument ?? []) : [],
          );
    const entries = Object.entries(this.#call.arguments).filter(([name]) => names.includes(name));
    return this.#bookmark.handle ? {} : Object.fromEntries(entries);
  }

  /** It gets a trail of its own, or one from an earlier walk would be taken for it. */
  #offsetAfter(page: Page, argument: string, shown: number): Values {
    const seen = (page.start ?? 0) + shown;
    const place = placeAt(this.#capability, argument, seen);
    const trail = { ...startTrail(page), pages: 1, seen, total: page.total, more: true };
    remember(this.#memory.trails, this.#trailKey(callAt(this.#call, place)), {
      trail,
      at: performance.now(),
    });
    return { ...place.arguments, ...this.#cleared() };
  }

  /** A scroll gives the next page for the same cursor, and without ids that could go unnoticed. */
  #mayBeScroll({ next, hasIds }: Page): boolean {
    const here = this.#trailKey(this.#call);
    return !hasIds && next !== undefined && this.#trailKey(callAt(this.#call, next)) === here;
  }

  /** A page that lost items goes on with those, and nothing in it may lead past them. */
  async #afterCut(
    result: Result,
    cut: Cut,
    page: Page,
    next: NextPage | undefined,
    isFiltered: boolean,
  ): ReturnType<Continuation['afterCut']> {
    const { paging } = this.#capability;
    const { skip, handle } = this.#bookmark;
    const isAsDeclared = paging && !isFiltered && page.kind !== 'other';
    const known = skip?.[1] ?? (isAsDeclared ? keysOfPath(paging.items) : undefined);
    const lost = cut.omissions.flatMap(({ path, unit, kept }) => {
      const keys = keysOfPath(path);
      const isOnTheWay = keys?.every((key, index) => !known || known[index] === key);
      return keys && isOnTheWay && (unit !== 'characters' || path === '@')
        ? [{ keys, unit, kept }]
        : [];
    });
    const [list, ...others] = lost;
    if (!list) return { cut, next };

    let values: Values | undefined;
    if (list.unit === 'items' && list.kept > 0 && others.length === 0 && result.kind === 'json') {
      const count = (skip?.[0] ?? 0) + list.kept;
      if (isAsDeclared && paging.style === 'offset')
        values = this.#offsetAfter(page, paging.argument, count);
      else if (this.#mayBeScroll(page))
        values = this.#carrying({ handle: this.#hide({ fault: SCROLL_WAS_CUT }) });
      else {
        const mark = markOf(listAt(result.data, list.keys)[list.kept - 1]);
        const { [this.#carrier]: cursor, ...place } = this.#placeArguments(page);
        values = {
          ...place,
          ...this.#carrying({ skip: [count, list.keys, mark], cursor, handle }),
        };
      }
    }
    const data = copyJson(cut.data);
    const field = paging && 'next' in paging && paging.next && keysOfPath(paging.next)?.at(-1);
    const real = page.next?.arguments?.[this.#carrier];
    const isCursor = (key: string, value: unknown): boolean =>
      key === field || (real !== undefined && value === real);
    const cursor = this.#carrier === this.#resumeArgument ? undefined : values?.[this.#carrier];
    redirect(data, isCursor, cursor as string | undefined);
    const header = paging && 'nextHeader' in paging && paging.nextHeader?.toLowerCase();
    return {
      cut: { ...cut, data },
      next: values && { arguments: values },
      hidesHeader: (name) => name === header || LEADS_ON.test(name),
    };
  }
}
