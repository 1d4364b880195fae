// The Server Object, and Swagger's host, basePath and schemes.
import { didYouMean } from '../../runtime/core/suggestion.js';
import { ProblemsError } from '../problems.js';
import type { DocumentNode } from './document-node.js';
import type { FoundOperation } from './paths.js';
import { isUrl } from './sources.js';

export interface Servers {
  shared: string[];
  /** The operation's own server, where it has one that differs from the document's. */
  of(operation: FoundOperation): string | undefined;
}

const VARIABLE = /\{([^{}]+)\}/g;

const schemeFor = (host: string): string =>
  /^(?:localhost|127\.0\.0\.1|\[::1\])(?:[:/]|$)/.test(host) ? 'http' : 'https';

function absolute(url: string, base: string | undefined): string {
  if (isUrl(url)) return url;
  const host =
    /^(?:\/\/|(?=localhost\b|[\w-]+(?:\.[\w-]+){2,}|[\w.-]+:\d|[\w-]+\.[a-z]{2,}(?:\/|$)))(.*)/.exec(
      url,
    )?.[1];
  if (host) return `${schemeFor(host)}://${host}`;
  const resolved = base && URL.parse(url, base);
  return resolved ? resolved.origin + resolved.pathname : url;
}

function swaggerUrls(top: DocumentNode): string[] {
  const basePath = top.text('basePath')?.replace(/^\/*/, '/') ?? '';
  const host = top.text('host')?.replace(/\/+$/, '');
  if (!host) return basePath ? [basePath] : [];
  const schemes = ['https', 'http'].filter((scheme) => top.words('schemes').includes(scheme));
  return isUrl(host)
    ? [host + basePath]
    : (schemes.length ? schemes : [schemeFor(host)]).map(
        (scheme) => `${scheme}://${host}${basePath}`,
      );
}

function refuseUnknownVariables(holders: DocumentNode[], chosen: string[]): void {
  const urls = holders.flatMap((holder) =>
    holder.list('servers').map((each) => each.text('url') ?? ''),
  );
  const known = urls.flatMap((url) => [...url.matchAll(VARIABLE)].map(([, name]) => `${name}`));
  const unknown = chosen.filter((name) => !known.includes(name));
  const explain = (name: string): string =>
    `No server in the document has the variable "${name}".${didYouMean(name, known)}`;
  if (unknown.length)
    throw new ProblemsError(
      unknown.map((name) => ({ place: holders[0]?.at('servers').place(), message: explain(name) })),
    );
}

export function readServers(
  top: DocumentNode,
  operations: FoundOperation[],
  chosen: Record<string, string>,
): Servers {
  const names = Object.keys(chosen);
  if (names.length)
    refuseUnknownVariables(
      [top, ...operations.flatMap(({ node, pathItem }) => [node, pathItem])],
      names,
    );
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
  const declared = [...listUrls(top), ...swaggerUrls(top)];
  // With no server, the standard means the root of wherever the document came from.
  const shared = [
    ...new Set((declared.length || !origin ? declared : ['/']).map((url) => absolute(url, origin))),
  ];
  return {
    shared,
    of({ node, pathItem }) {
      const [url] = [...listUrls(node), ...listUrls(pathItem)];
      const own = url && absolute(url, origin ?? shared.find(isUrl));
      return own && own !== shared[0] ? own : undefined;
    },
  };
}
