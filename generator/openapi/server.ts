// The Server Object, and Swagger's host, basePath and schemes.
import { didYouMean } from '../../runtime/core/suggestion.js';
import { ProblemsError } from '../problems.js';
import type { DocumentNode } from './document-node.js';
import type { FoundOperation } from './paths.js';
import { isUrl } from './sources.js';

export interface Servers {
  shared: string[];
  /** The operation's own server, where it has one that differs from the document's. */
  findOwn(operation: FoundOperation): string | undefined;
}

const VARIABLE = /\{([^{}]+)\}/g;
const WITHOUT_SCHEME =
  /^(?:\/\/|(?=localhost\b|[\w-]+(?:\.[\w-]+){2,}|[\w.-]+:\d|[\w-]+\.[a-z]{2,}(?:\/|$)))(.*)/;

const guessScheme = (host: string): string =>
  /^(?:localhost|127\.0\.0\.1|\[::1\])(?:[:/]|$)/.test(host) ? 'http' : 'https';

function makeAbsolute(url: string, base: string | undefined): string {
  if (isUrl(url)) return url;
  const host = WITHOUT_SCHEME.exec(url)?.[1];
  if (host) return `${guessScheme(host)}://${host}`;
  const resolved = base && URL.parse(url, base);
  return resolved ? resolved.origin + resolved.pathname : url;
}

function listSwaggerUrls(top: DocumentNode): string[] {
  const basePath = top.text('basePath')?.replace(/^\/*/, '/') ?? '';
  const host = top.text('host')?.replace(/\/+$/, '');
  if (!host) return basePath ? [basePath] : [];
  if (isUrl(host)) return [host + basePath];
  const schemes = ['https', 'http'].filter((scheme) => top.words('schemes').includes(scheme));
  if (schemes.length === 0) schemes.push(guessScheme(host));
  return schemes.map((scheme) => `${scheme}://${host}${basePath}`);
}

/** `holders` begins with the whole document. */
function refuseUnknownVariables(holders: DocumentNode[], chosen: string[]): void {
  const servers = holders.flatMap((holder) => holder.list('servers'));
  const urls = servers.map((server) => server.text('url')).join(' ');
  const known = [...urls.matchAll(VARIABLE)].map(([, name]) => `${name}`);
  const problems = chosen
    .filter((name) => !known.includes(name))
    .map((name) => ({
      place: holders[0]?.at('servers').place(),
      message: `No server in the document has the variable "${name}".${didYouMean(name, known)}`,
    }));
  if (problems.length > 0) throw new ProblemsError(problems);
}

export function readServers(
  top: DocumentNode,
  operations: FoundOperation[],
  chosen: Record<string, string>,
): Servers {
  const names = Object.keys(chosen);
  refuseUnknownVariables([top, ...operations.flatMap((each) => [each.node, each.pathItem])], names);
  const fill = (server: DocumentNode): string[] => {
    const url = server.text('url')?.replace(VARIABLE, (whole, name) => {
      const variable = server.get('variables').get(name);
      return names.includes(name)
        ? String(chosen[name])
        : (variable.exactText('default') ?? variable.words('enum')[0] ?? whole);
    });
    if (url?.includes('{'))
      server.note(
        'A server variable has no default. Set it under serverVariables, or set BASE_URL.',
        url,
      );
    return url?.trim() ? [url.trim()] : [];
  };
  const listUrls = (holder: DocumentNode): string[] => holder.list('servers').flatMap(fill);

  const origin = isUrl(top.file.location) ? top.file.location : undefined;
  const declared = [...listUrls(top), ...listSwaggerUrls(top)];
  // With no server, the standard means the root of wherever the document came from.
  if (origin && declared.length === 0) declared.push('/');
  const shared = [...new Set(declared.map((url) => makeAbsolute(url, origin)))];
  return {
    shared,
    findOwn({ node, pathItem }) {
      const [url] = [...listUrls(node), ...listUrls(pathItem)];
      const own = url && makeAbsolute(url, origin ?? shared.find(isUrl));
      return own && own !== shared[0] ? own : undefined;
    },
  };
}
