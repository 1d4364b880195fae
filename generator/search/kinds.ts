// The kinds of thing that an API identifies, as its names and paths call them.
import { toTerms } from '../../plugins/search/words.js';
import type { DescribedCapability } from '../declare/declaration.js';
import { memoised } from '../memo.js';
import type { Signature } from '../model/model.js';

/** What search reads of a capability. Generated code has all but the last two. */
export type Searchable = Pick<
  DescribedCapability,
  'id' | 'title' | 'description' | 'keywords' | 'deprecated' | 'mutates' | 'risk'
> &
  Pick<Signature, 'input' | 'endpoint' | 'output'> & { positional?: string[] };

export const IDENTIFIER = /^(?:id|uuid|guid|sid|uri|urn|arn|gid|pk)s?$/;
const SAYS_NOTHING = /^(?:v?\d+|api|rest|list|search|json)$/;

/** Words that say how a thing is wrapped or how much of it is shown, not what it is. */
const WRAPPING = new Set(
  toTerms(`object response result item data value record entry element page paging paged
    paginated cursor collection array dto model schema resource
    simple simplified full minimal mini brief nested base basic short compact summary detail
    info nullable public private`),
);

const listTerms = (name: string): string[] =>
  toTerms(name).filter((term) => !IDENTIFIER.test(term) && !SAYS_NOTHING.test(term));

/** What a name calls its thing: the whole phrase, then its last word. Most names come up often. */
export const findKinds = memoised((name): string[] => {
  const terms = listTerms(name).filter((term) => !WRAPPING.has(term));
  return [...new Set([terms.join(' '), terms.at(-1) ?? ''])].filter(Boolean);
});

/** The same for a path segment or an argument, where `collection` may be the thing itself. */
export const findNamedKinds = (name: string): string[] =>
  findKinds(name).length > 0 ? findKinds(name) : listTerms(name);

/** The kinds named by the path's last fixed segment that names one, before `parameter` if given. */
export function findPathKinds({ id, endpoint }: Searchable, parameter?: string): string[] {
  const [path = ''] = (endpoint?.path ?? id.split('.', 2).join('/')).split(`{${parameter}}`);
  const segments = path.replace(/[#?].*/, '').split('/');
  const named = segments.filter((segment) => !segment.includes('{')).map(findNamedKinds);
  return named.findLast((kinds) => kinds.length > 0) ?? [];
}
