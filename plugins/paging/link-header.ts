// Reads a Link header (RFC 8288, 3). The libraries for it stop at a space before a comma, or at a
// parameter with no value, and a list would then end early.

const QUOTED = String.raw`"(?:[^"\\]|\\.)*"`;
const LINK = new RegExp(`<([^<>]*)>((?:${QUOTED}|[^",<])*)`, 'g');
const PARAMETER = new RegExp(String.raw`;\s*([^\s;=]+)\s*(?:=\s*(${QUOTED}|[^;]*))?`, 'g');

function isNext(parameters: string): boolean {
  const all = [...parameters.matchAll(PARAMETER)];
  const first = (wanted: string): string | undefined =>
    all.find(([, name]) => name?.toLowerCase() === wanted)?.[2]?.replace(/["']/g, '');
  // With an anchor, the link is about some other resource.
  return !first('anchor') && /(?:^|\s)next(?:\s|$)/i.test(first('rel') ?? '');
}

/** The target of the first link whose relation is `next`, as it is written. */
export function nextLinkIn(header: string): string | undefined {
  for (const [, target = '', parameters = ''] of header.matchAll(LINK))
    if (isNext(parameters)) return target.trim();
  return undefined;
}
