// Serves a list to a model one result at a time, so that following each `nextPage` reaches every
// item or ends in an error.
import { LINKED_URL } from '../../runtime/client/index.js';
import {
  Cache,
  type Call,
  type Capability,
  CapsmithError,
  type Context,
  canonicalJson,
  getData,
  isRecord,
  MASK,
  type Paging,
  type Result,
  type ResultFilter,
  stringifyJson,
  toJsonText,
  withData,
  withMeta,
} from '../../runtime/core/index.js';
import type { Answer, Continuation, NextPage } from '../../runtime/mcp/index.js';
import { type Bookmark, isBookmark, readBookmark, writeBookmark } from './bookmark.js';
import { linkToArguments } from './links.js';
import { NEXT_HEADER } from './names.js';
import { IS_FOLLOWED, moveTo, PAGE, type Page, type Place } from './page.js';
import { getAt, parsePath, setAt } from './paths.js';
import { advance, type Progress, type Step, startProgress } from './progress.js';
import { dropRepeats, refuseAsPage } from './read-all.js';
import { makePlace } from './read-page.js';
import { digest, findId, markItem } from './repeats.js';
import { carriesBookmark, nameResumeArgument } from './resume-argument.js';

type Values = Record<string, unknown>;
type Cut = Parameters<Continuation['afterCut']>[0];

/** What one server remembers between calls. Without it, only a hidden place cannot be reached. */
interface Memory {
  /** Places that may not be shown, or the reason why there is none. */
  hidden: Cache<Place & { fault?: string }>;
  walks: Cache<Progress>;
  /** By capability, where its rule does not say. */
  countsFromOne: Map<string, boolean>;
}

const MAX_REMEMBERED = 1000;
const WALK_LIFE_MS = 600_000;
const MAX_SHOWN_ADDRESS_LENGTH = 1000;
const START_AGAIN = 'Start again from the first page';
const SCROLL_WAS_CUT = `A page was cut, and the API gives it only once. ${START_AGAIN}, and ask for smaller pages.`;
const memories = new WeakMap<Context, Memory>();

const describeStop = ({ seen }: Progress): string =>
  seen ? `It stopped after ${seen} items. ` : '';

/** The result without the items that an earlier one showed. */
function skipShown(result: Result, [count, keys, identity]: NonNullable<Bookmark['skip']>): Result {
  const list = getAt(getData(result), keys);
  if (
    !Array.isArray(list) ||
    count > list.length ||
    markItem(list[count - 1]).identity !== identity
  )
    throw new CapsmithError(
      'conflict',
      `The page is no longer what it was when its first items were shown, so the rest of it cannot be given. ${START_AGAIN}, and ask for smaller pages or fewer fields.`,
    );
  return withData(result, setAt(getData(result), keys, list.slice(count)));
}

/** One tool call that reads a list. */
export class ListReader {
  /** The call for the router, which knows no bookmarks. */
  readonly call: Call;
  readonly #context: Context;
  readonly #memory: Memory;
  readonly #capability: Capability;
  /** The argument that takes a bookmark: the cursor's own, where that is text. */
  readonly #carrier: string;
  /** Takes back a bookmark that an earlier offer gave. */
  readonly #cleared: Values;
  readonly #bookmark: Bookmark;

  constructor(context: Context, capability: Capability, given: Call) {
    const { paging, input } = capability;
    this.#context = context;
    this.#capability = capability;
    this.#memory = memories.get(context) ?? {
      hidden: new Cache(MAX_REMEMBERED),
      walks: new Cache(MAX_REMEMBERED),
      countsFromOne: new Map(),
    };
    memories.set(context, this.#memory);
    const resumeArgument = nameResumeArgument(input);
    const cursor = paging?.style === 'cursor' ? paging.argument : '';
    this.#carrier = carriesBookmark(paging, input) ? cursor : resumeArgument;

    const { [resumeArgument]: resume, ...values } = given.arguments;
    this.#cleared = resume ? { [resumeArgument]: '' } : {};
    this.#bookmark = resume ? readBookmark(resumeArgument, resume) : {};
    if (isBookmark(values[cursor])) {
      this.#bookmark = readBookmark(cursor, values[cursor]);
      values[cursor] = this.#bookmark.cursor;
      if (values[cursor] === undefined) delete values[cursor];
    } else if (stringifyJson(getAt(values, cursor.split('.'))).includes(MASK))
      throw new CapsmithError(
        'invalid_arguments',
        `Part of ${cursor} was masked. Use the arguments in the result's nextPage instead.`,
      );

    const { handle } = this.#bookmark;
    const place = handle
      ? this.#memory.hidden.get(digest([given.caller.name, given.id, handle]))
      : {};
    if (!place)
      throw new CapsmithError(
        'not_found',
        `This server no longer knows that page. ${START_AGAIN}.`,
      );
    if (place.fault) throw new CapsmithError('api_error', `The list is not whole. ${place.fault}`);
    this.call = moveTo({ ...given, arguments: values }, place);
  }

  /** Gives what to show of the call's result, and how to go on from it. */
  async read(whole: Result, filter?: ResultFilter): Promise<Answer> {
    const page = await PAGE.get(whole)?.();
    const step = page && (await this.#advance(page, whole));
    let result = whole;
    const list = page?.keys && getAt(getData(whole), page.keys);
    if (page?.keys && step?.repeats?.size && Array.isArray(list))
      result = withData(whole, setAt(getData(whole), page.keys, dropRepeats(list, page, step)));
    else if (step && !step.fault && (step.verdict !== 'new' || step.repeats?.size))
      result = withMeta(whole, { notes: ['Some of these items repeat those of an earlier page.'] });
    if (filter) result = await filter(result);
    if (this.#bookmark.skip) result = skipShown(result, this.#bookmark.skip);
    if (step?.fault)
      result = withMeta(result, {
        incomplete: true,
        notes: [`The list is not whole. ${step.fault}`],
      });
    if (!page) return { result };
    const next = step && this.#offer(page, step, whole);
    const afterCut: Continuation['afterCut'] = async (cut) =>
      this.#afterCut(result, cut, page, Boolean(filter)) ?? { cut, next };
    return { result, continuation: { next, afterCut } };
  }

  #makeKey(call: Call): string {
    return digest(
      canonicalJson([call.caller.name, call.id, call.arguments, LINKED_URL.get(call) ?? null]),
    );
  }

  #recall(): Progress | undefined {
    return this.#memory.walks.get(this.#makeKey(this.call));
  }

  #note(place: Place, progress: Progress): void {
    this.#memory.walks.set(this.#makeKey(moveTo(this.call, place)), progress, WALK_LIFE_MS);
  }

  #carry(bookmark: Bookmark): Values {
    return { ...this.#cleared, [this.#carrier]: writeBookmark(bookmark) };
  }

  #hide(place: Place & { fault?: string }): Values {
    const handle = crypto.randomUUID().slice(-12);
    this.#memory.hidden.set(digest([this.call.caller.name, this.call.id, handle]), place);
    return this.#carry({ handle });
  }

  /** Asks the API once. If that fails, offering page 1 is right either way. */
  async #countsFromOne({ items }: Page, pageOne: Place): Promise<boolean> {
    const { id } = this.call;
    if (!this.#memory.countsFromOne.has(id)) {
      const probe = IS_FOLLOWED.with(moveTo(this.call, pageOne), true);
      const page = await this.#context.call(probe).then(
        (result) => PAGE.get(result)?.(),
        () => {},
      );
      if (page?.isList)
        this.#memory.countsFromOne.set(
          id,
          markItem(page.items[0]).identity === markItem(items[0]).identity,
        );
    }
    return this.#memory.countsFromOne.get(id) ?? false;
  }

  async #advance(page: Page, result: Result): Promise<Step | undefined> {
    const { paging } = this.#capability;
    if (!paging) return { progress: startProgress(page), next: page.next, verdict: 'new' };
    const before = this.#recall();
    // A first reply that is no list speaks for itself. A later one would pass for the end.
    if (!page.isList && !before && (page.start === 0 || !paging.items)) return undefined;
    if (!page.isList) throw refuseAsPage(this.call.id, paging, result);
    const step = advance(before ?? startProgress(page), page, paging);
    if (step.fault && before && (page.items.length === 0 || step.verdict === 'repeated'))
      throw new CapsmithError(
        'api_error',
        `The list is not whole. ${describeStop(before)}${step.fault}`,
      );
    const isUnsure = paging.style === 'page' && paging.first === undefined && page.mayRepeat;
    if (
      !isUnsure ||
      !step.next ||
      step.progress.seemsLast ||
      !(await this.#countsFromOne(page, step.next))
    )
      return step;
    const next = makePlace({ ...this.call, capability: this.#capability }, paging.argument, 2);
    return advance(startProgress(page), { ...page, next, mayRepeat: false }, paging);
  }

  #offer(page: Page, { next, fault, progress }: Step, result: Result): NextPage | undefined {
    if (fault) return { arguments: this.#hide({ fault: describeStop(progress) + fault }) };
    if (!next || progress.seemsLast) return undefined;
    const masker = this.#context.secrets.of(this.call.caller);
    // Once a link has been followed, the arguments no longer describe the address.
    const values = next.url
      ? !LINKED_URL.get(this.call) && linkToArguments(next.url, page.url, this.#capability, masker)
      : next.arguments;
    // A result with notes may have had its cursor or link withheld.
    const isWithheld =
      page.isLinkWithheld ||
      (result.meta?.notes &&
        page.cursor !== undefined &&
        !toJsonText(result).includes(stringifyJson(page.cursor).replace(/^"|"$/g, '')));
    const isShown = values && !isWithheld && !masker.mayBeIn(stringifyJson(values));
    this.#note(isShown ? { arguments: values } : next, progress);
    const url = !isWithheld && page.link && masker.mask(page.link);
    return {
      url: url && url.length <= MAX_SHOWN_ADDRESS_LENGTH ? url : undefined,
      arguments: isShown ? { ...values, ...this.#cleared } : this.#hide(next),
    };
  }

  /** The arguments that lead to the items after the first `kept` of the list at `keys`. */
  #offerRest(result: Result, page: Page, keys: string[], kept: number): Values {
    const { paging, endpoint } = this.#capability;
    const { skip, handle } = this.#bookmark;
    // A scroll gives the next page for the same cursor, and without ids that could go unnoticed.
    const isScroll =
      page.next && this.#makeKey(moveTo(this.call, page.next)) === this.#makeKey(this.call);
    if (isScroll && findId(page.items[0]) === undefined)
      return this.#hide({ fault: SCROLL_WAS_CUT });
    // A model may lay the offer over its first call's arguments, so it says which page this is.
    const names =
      paging && 'argument' in paging
        ? paging.argument.split('.', 1)
        : (endpoint?.parameters ?? []).flatMap((each) =>
            each.in === 'query' ? each.argument : [],
          );
    const place = Object.entries(this.call.arguments).filter(
      ([name]) => !handle && names.includes(name),
    );
    const { [this.#carrier]: cursor, ...others } = Object.fromEntries(place);
    const { identity } = markItem((getAt(getData(result), keys) as unknown[])[kept - 1]);
    return {
      ...others,
      ...this.#carry({ skip: [(skip?.[0] ?? 0) + kept, keys, identity], cursor, handle }),
    };
  }

  /** An offset can point into a page, as if the API had ended it `left` items earlier. */
  #offerOffset(page: Page, paging: Extract<Paging, { style: 'offset' }>, left: number): Values {
    const offset = Number(getAt(page.next?.arguments, paging.argument.split('.'))) - left;
    const next = makePlace({ ...this.call, capability: this.#capability }, paging.argument, offset);
    const part = { ...page, items: page.items.slice(0, -left), next, more: true };
    this.#note(next, advance(this.#recall() ?? startProgress(page), part, paging).progress);
    return { ...next.arguments, ...this.#cleared };
  }

  /** A page that lost items goes on with those, and nothing in it may lead past them. */
  #afterCut(
    result: Result,
    cut: Cut,
    page: Page,
    isFiltered: boolean,
  ): Awaited<ReturnType<Continuation['afterCut']>> | undefined {
    const { paging } = this.#capability;
    const known = this.#bookmark.skip?.[1] ?? (isFiltered || !page.isList ? undefined : page.keys);
    const [list, ...others] = cut.omissions.flatMap((omission) => {
      const keys = parsePath(omission.path);
      const isOnTheWay = keys?.every((key, index) => !known || known[index] === key);
      return keys && isOnTheWay && (omission.unit !== 'characters' || keys.length === 0)
        ? { ...omission, keys }
        : [];
    });
    if (!list) return undefined;
    let values: Values | undefined;
    if (list.unit === 'items' && list.kept > 0 && others.length === 0)
      values =
        paging?.style === 'offset' && !isFiltered && list.total === page.items.length
          ? this.#offerOffset(page, paging, list.total - list.kept)
          : this.#offerRest(result, page, list.keys, list.kept);
    // The reply's own cursor becomes the bookmark, where its argument takes one.
    const bookmark = paging?.style === 'cursor' ? values?.[paging.argument] : undefined;
    const own = paging && 'next' in paging && paging.next ? parsePath(paging.next) : undefined;
    const data = replaceLeads(cut.data, page, own, isBookmark(bookmark) ? bookmark : undefined);
    const header = paging && 'nextHeader' in paging && paging.nextHeader?.toLowerCase();
    return {
      cut: { ...cut, data },
      next: values && { arguments: values },
      hidesHeader: (name) => name === header || NEXT_HEADER.test(name),
    };
  }
}

/** Takes out the fields that lead to the next page. The rule's own gets `bookmark`, if there is one. */
function replaceLeads(data: unknown, { leads }: Page, own?: string[], bookmark?: string): unknown {
  let shown = data;
  for (const keys of [...leads, ...(own ? [own] : [])])
    if (getAt(data, keys) !== undefined && isRecord(getAt(shown, keys.slice(0, -1))))
      shown = setAt(shown, keys, keys === own ? bookmark : undefined);
  return shown;
}
