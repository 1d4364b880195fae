// The paging that a document declares for SDK generators: AutoRest's, Fern's and Speakeasy's.
import { OFFSET, PAGE_NUMBER } from '../../plugins/paging/names.js';
import type { Paging } from '../../runtime/core/declarations.js';
import { isRecord } from '../../runtime/core/json.js';
import { type Argument, type Pageable, printPath } from './pageable.js';

interface Declared {
  items?: string;
  link?: string;
  cursor?: string;
  more?: string;
  argument?: Argument;
  counts?: 'offset' | 'page';
}

/** Reads `$response.a.b`, and a JSONPath of keys and indexes. Anything else gives nothing. */
function toJmespath(path: unknown): string | undefined {
  const steps = String(path)
    .replace('(@.length-1)', '-1')
    .replace(/\[['"]([^.'"]+)['"]\]/g, '.$1')
    .replace(/\[\*\]$/, '')
    .match(/^\$(?:response)?((?:\.[^.[*]+|\[-?\d+\])*)$/)?.[1];
  return steps?.replace(/\.([^.[]+)/g, (_, key) => `.${printPath([key])}`).replace(/^\./, '');
}

function readExtension({ operation, arguments: all }: Pageable): Declared | undefined {
  const findArgument = (name: unknown): Argument | undefined =>
    all.find(({ wirePath }) => wirePath === String(name).replace(/^\$request\./, ''));
  const fern = operation.extension('x-fern-pagination');
  if (isRecord(fern)) {
    const argument = findArgument(fern.cursor ?? fern.offset);
    // Fern calls a page number an offset too.
    const isOffset =
      OFFSET.test(argument?.name ?? '') || (fern.step && !PAGE_NUMBER.test(argument?.name ?? ''));
    return {
      argument,
      items: toJmespath(fern.results),
      link: toJmespath(fern.next_uri ?? fern.next_path),
      cursor: toJmespath(fern.next_cursor),
      more: toJmespath(fern['has-next-page']),
      counts: fern.offset ? (isOffset ? 'offset' : 'page') : undefined,
    };
  }
  const speakeasy = operation.extension('x-speakeasy-pagination');
  if (isRecord(speakeasy)) {
    const { results, nextUrl, nextCursor } = Object(speakeasy.outputs);
    const input = [speakeasy.inputs]
      .flat()
      .map(Object)
      .find(({ type }) => /^(?:cursor|offset|page)$/.test(type));
    const counts = input?.type === 'cursor' ? undefined : input?.type;
    return {
      argument: findArgument(input?.name),
      items: toJmespath(results),
      link: toJmespath(nextUrl),
      cursor: toJmespath(nextCursor),
      counts,
    };
  }
  const autorest = operation.extension('x-ms-pageable');
  if (!isRecord(autorest) || typeof autorest.nextLinkName !== 'string') return undefined;
  return {
    items: printPath([String(autorest.itemName ?? 'value')]),
    link: printPath([autorest.nextLinkName]),
  };
}

export function readDeclaredRule(pageable: Pageable): Paging | undefined {
  const { items, link, cursor, more, argument, counts } = readExtension(pageable) ?? {};
  // Documents name lists that their own schemas lack, and the schema's is then the better guess.
  const isNews =
    items &&
    items !== pageable.items &&
    (pageable.items === undefined || pageable.find(items.split('.')));
  const common = { ...(isNews && { items }), ...(more && { more }) };
  if (link) return { style: 'link', next: link, ...common };
  if (argument && cursor)
    return { style: 'cursor', argument: argument.path, next: cursor, ...common };
  return argument && counts && { style: counts, argument: argument.path, ...common };
}
