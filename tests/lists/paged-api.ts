// A list in every style of paging, and the ways in which real APIs go wrong while serving one.

export const TOKEN = 'k9Zq7-Xw2Lr8-Vb4Nt6';

const STYLES = {
  link: { style: 'link', items: 'rows' },
  body_link: { style: 'link', items: 'rows', next: 'next' },
  cursor: { style: 'cursor', argument: 'at', items: 'rows', next: 'next' },
  header: { style: 'cursor', argument: 'at', items: 'rows', nextHeader: 'X-Next' },
  scroll: { style: 'cursor', argument: 'at', items: 'rows', next: 'next' },
  offset: { style: 'offset', argument: 'at', items: 'rows' },
  page: { style: 'page', argument: 'at', items: 'rows' },
  page_zero: { style: 'page', argument: 'at', items: 'rows' },
};
export const STYLE_NAMES = Object.keys(STYLES);

const capabilityOf = ([name, paging]) => [
  `shop.${name}.list`,
  {
    description: `A list by ${name}.`,
    endpoint: `GET /${name}`,
    input: { at: /offset|page/.test(name) ? 'integer' : 'string' },
    paging,
  },
];

export const FILES = {
  'package.json': { type: 'module' },
  'manifests/shop/app.yaml': 'name: shop\nversion: 1.0.0\n',
  'manifests/shop/shop.yaml': JSON.stringify({
    domain: 'shop',
    capabilities: Object.fromEntries(Object.entries(STYLES).map(capabilityOf)),
  }),
};

const FAULTS = {
  refusal: () => ({ json: { success: false, message: 'Rate limit' } }),
  emptyBody: () => ({ body: '' }),
  error404: () => ({ status: 404, json: { error: 'No backend' } }),
  emptyObject: () => ({ json: {} }),
  proxy404: () => ({ status: 404, body: 'Not Found' }),
  html: () => ({ headers: { 'content-type': 'text/html' }, body: '<p>Sign in</p>' }),
};
export const FAULT_NAMES = [...Object.keys(FAULTS), 'noCursor', 'stuck'];

export const rowsOf = ({ count, width, areEqual }) =>
  Array.from({ length: count }, (_, id) => ({ ...(!areEqual && { id }), text: 'x'.repeat(width) }));

/** The fault strikes at the page numbered `faultAt`, and `signal` is how the API tells of more. */
export function responderFor(plan) {
  const { style, size, signal, fault, faultAt, isSecret, hidesLink } = plan;
  const { base = 0, growth = 0 } = plan;
  const all = rowsOf(plan);
  let scrolled = 0;
  return ({ url }) => {
    const query = new URL(url, 'http://127.0.0.1').searchParams;
    const at = query.get('at') ?? query.get('opaque');
    if (at?.includes('masked')) return { status: 400 };
    let start = Number(at?.split('~').at(-1) ?? 0);
    if (style === 'page') start = (Number(at ?? 1) - 1) * size;
    if (style === 'page_zero') start *= size;
    if (style === 'offset') start = Math.max(start - base, 0);
    // Items come in at the front once the first page has been read.
    const added = Array.from({ length: start > 0 ? growth : 0 }, (_, index) => ({
      id: -1 - index,
    }));
    const rows = [...added, ...all];
    const count = rows.length;
    if (style === 'scroll') start = scrolled = at === null ? 0 : scrolled + size;
    const isStruck = fault && start >= faultAt * size && start < count;
    if (isStruck && FAULTS[fault]) return FAULTS[fault]();
    if (fault === 'stuck' && start >= faultAt * size && faultAt * size < count)
      start = (faultAt - 1) * size;

    const hasMore = start + size < count;
    const place = style === 'scroll' ? 'same' : start + size;
    const cursor = isSecret ? `${TOKEN}~${place}` : `c~${place}`;
    const next = hasMore && !(isStruck && fault === 'noCursor') ? cursor : null;
    const link = next && `/${style}?${hidesLink ? 'opaque' : 'at'}=${next}`;
    return {
      headers: {
        ...(style === 'link' &&
          link && { link: `</a.css>; rel=preload; as , <${link}>; rel=next` }),
        ...(style === 'header' && next && { 'x-next': next }),
        ...(signal === 'header' && { 'x-total-count': count }),
      },
      json: {
        rows: rows.slice(start, start + size),
        ...(/cursor|scroll/.test(style) && { next }),
        ...(style === 'body_link' && { next: link }),
        ...(signal === 'total' && { meta: { total_count: count } }),
        ...(signal === 'flag' && { has_more: hasMore }),
      },
    };
  };
}
