// The kinds of thing that an API identifies, as its names and paths call them.
import { splitWords, toTerms } from '../../plugins/search/words.js';
import { memoised } from '../memo.js';
import type { CapabilityModel } from '../model/model.js';

export const IDENTIFIER = /^(?:id|uuid|guid|sid|uri|urn|arn|gid|pk)s?$/;

/** Words that say how a thing is wrapped or how much of it is shown, not what it is. */
const WRAPPING = new Set(
  toTerms(`object response result item data value record entry element list page paging paged
    paginated cursor collection array dto model schema resource
    simple simplified full minimal mini brief nested base basic short compact summary detail
    info nullable public private api rest search v1 v2 v3 json`),
);

/** The same names come up in hundreds of operations. */
export const splitName = memoised(splitWords);

/** What a name calls its thing: the whole phrase, then its last word. */
export const findKinds = memoised((name): string[] => {
  const terms = toTerms(name).filter(
    (term) => !WRAPPING.has(term) && !IDENTIFIER.test(term) && !/^\d+$/.test(term),
  );
  return [...new Set([terms.join(' '), terms.at(-1) ?? ''])].filter(Boolean);
});

/** The same for a path segment or an argument, where `collection` may be the thing itself. */
export const findNamedKinds = memoised((name): string[] => {
  return findKinds(name).length > 0
    ? findKinds(name)
    : toTerms(name).filter(
        (term) => !IDENTIFIER.test(term) && !/^(?:v?\d+|api|rest|list|search|json)$/.test(term),
      );
});

/** The kinds named by each fixed segment that names one. */
export const listPathKinds = memoised((path): readonly string[][] => {
  const fixed =
    path
      .split(/[#?]/)[0]
      ?.split('/')
      .filter((segment) => !segment.includes('{')) ?? [];
  return fixed.map(findNamedKinds).filter((kinds) => kinds.length > 0);
});

export const getPath = ({ http, id }: CapabilityModel): string =>
  http?.path ?? id.split('.', 2).join('/');
