// Which of the declared operations an address is.
import {
  type Address,
  fits,
  listForms,
  percentDecode,
  type Shape,
  spellRoute,
  toShape,
} from '../../runtime/client/index.js';
import type { Context, Endpoint, Route } from '../../runtime/core/index.js';

/** A request's path below the base URL, and its query. */
export type Target = [path: string, query: URLSearchParams];

interface Pattern {
  route: Route;
  forms: string[][];
  shapes: Shape[];
  /** The pairs that its template spells out, as in `/bucket?acl`. */
  query: [name: string, value: string][];
}

/** As the most lenient server reads a path: decoded, in any case, and with its dots resolved. */
function splitPath(path: string): string[] {
  const segments: string[] = [];
  for (const segment of percentDecode(path).toLowerCase().split(/[/\\]/)) {
    if (segment === '..') segments.pop();
    else if (segment !== '' && segment !== '.') segments.push(segment);
  }
  return segments;
}

function compile(route: Route): Pattern {
  const forms = listForms(route.path).map(splitPath);
  const pairs = /\?([^#]*)/.exec(route.path)?.[1]?.split('&') ?? [];
  const query = [...new URLSearchParams(pairs.filter((pair) => !/[{}]/.test(pair)).join('&'))];
  return { route, forms, shapes: forms.map(toShape), query };
}

const ownPatterns = new WeakMap<Endpoint, Pattern>();

function compileOwn(own: Endpoint): Pattern {
  const pattern =
    ownPatterns.get(own) ?? compile({ ...own, path: spellRoute(own.path, own.parameters) });
  ownPatterns.set(own, pattern);
  return pattern;
}

const matches = ({ shapes, query }: Pattern, segments: string[], given: URLSearchParams): boolean =>
  shapes.some((shape) => fits(shape, segments)) &&
  query.every(([name, value]) => (value ? given.has(name, value) : given.has(name)));

/** Whether every address of `other` is also one of `pattern`'s. */
const covers = (pattern: Pattern, other: Pattern): boolean =>
  pattern.route.path === other.route.path ||
  other.forms.every((form) => matches(pattern, form, new URLSearchParams(other.query)));

export function splitTarget(target: string, { basePath }: Address): Target {
  const mark = `${target}?`.indexOf('?');
  const [path, query] = [target.slice(0, mark), target.slice(mark)];
  const isBelow = path.toLowerCase().startsWith(`${basePath.toLowerCase()}/`);
  return [isBelow ? path.slice(basePath.length) : path, new URLSearchParams(query)];
}

/** By app, and then by API, method and number of segments. */
const compiled = new WeakMap<object, Map<string, Pattern[][]>>();
/** Paths with more segments share one list. */
const MAX_LENGTH = 16;

async function loadPatterns({ app }: Context, api: string, method: string): Promise<Pattern[][]> {
  const routes = (await app.routes?.()) ?? [];
  const patterns = routes.filter((each) => each.api === api && each.method === method).map(compile);
  const mayHave = (shape: Shape, length: number): boolean =>
    shape.includes(null) || Math.min(shape.length, MAX_LENGTH) === length;
  return Array.from({ length: MAX_LENGTH + 1 }, (_, length) =>
    patterns.filter(({ shapes }) => shapes.some((shape) => mayHave(shape, length))),
  );
}

/** The routes of an API, other than `own`, that some server would take a request for. */
export async function findRoutes(
  context: Context,
  api: string,
  method: string,
  [path, query]: Target,
  own?: Endpoint,
): Promise<Route[]> {
  const key = `${api} ${method}`;
  let byLength = compiled.get(context.app)?.get(key);
  if (!byLength) {
    byLength = await loadPatterns(context, api, method);
    compiled.set(context.app, (compiled.get(context.app) ?? new Map()).set(key, byLength));
  }
  // Some servers keep an encoded slash in its segment, and some read `.json` as a format.
  const others = /[%.]/.test(path)
    ? [path.replace(/%(?=2F|5C)/gi, '%25'), path.replace(/\.\w+(?=\/?$)/, '')]
    : [];
  const spellings = [path, ...others].map(splitPath);
  const mine = own?.method === method && compileOwn(own);
  const isMine = mine && spellings.some((segments) => matches(mine, segments, query));
  const found = new Set<Route>();
  for (const segments of spellings) {
    const candidates = byLength[Math.min(segments.length, MAX_LENGTH)] ?? [];
    const all = candidates.filter(
      (each) => matches(each, segments, query) && !(isMine && covers(each, mine)),
    );
    // As on a server, `/jobs/latest` wins over `/jobs/{id}`.
    for (const each of all)
      if (!all.some((other) => covers(each, other) && !covers(other, each))) found.add(each.route);
  }
  return [...found];
}
