// A document that the user named by its URL, whole: servers show strangers less, or list its parts.
import { isRecord, stringifyJson } from '../../runtime/core/json.js';
import { throwProblem } from '../problems.js';
import type { DocumentCredential } from './document-credential.js';
import { download } from './download.js';
import { parseText } from './parse.js';
import { MAX_BYTES, refuseSize, Sources } from './sources.js';

const MAX_PARTS = 2000;

function listPaths({ entry: { data } }: Sources): [string, unknown][] | undefined {
  return isRecord(data) && isRecord(data.paths) ? Object.entries(data.paths) : undefined;
}

/** Maps are joined down to `depth`. Below that the first value stays, as parts repeat schemas. */
function join(first: unknown, second: unknown, depth: number): unknown {
  if (depth === 0 || !isRecord(first) || !isRecord(second)) return first ?? second;
  const joined = Object.entries(second).map(([key, value]) => [
    key,
    join(Object.hasOwn(first, key) ? first[key] : undefined, value, depth - 1),
  ]);
  return { ...first, ...Object.fromEntries(joined) };
}

/** Kubernetes' `/openapi/v3` lists a document for each API group, which lies below the index. */
async function joinParts(
  index: string,
  names: string[],
  credential?: DocumentCredential,
): Promise<string> {
  const { origin, pathname } = new URL(index);
  if (names.length > MAX_PARTS)
    throwProblem(`${origin}${pathname} lists over ${MAX_PARTS} documents. Give one of them.`);
  let [whole, size]: [unknown, number] = [undefined, 0];
  for (const name of names.toSorted()) {
    const address = `${origin}${pathname.replace(/\/$/, '')}/${name}`;
    const text = await download(address, { credential });
    size += text.length;
    if (size > MAX_BYTES) refuseSize(origin + pathname);
    const { data, fault } = parseText(text, address);
    if (fault) throw fault;
    whole = join(whole, data, 3);
  }
  return `${stringifyJson(whole, 2)}\n`;
}

export async function fetchDocument(
  address: string,
  root: string,
  credential?: DocumentCredential,
): Promise<Sources> {
  const open = (text: string): Sources => new Sources(address, root, text);
  let sources = open(await download(address, { credential }));
  const isEmpty = (): boolean => listPaths(sources)?.length === 0;
  if (credential && (isEmpty() || credential.isMeantForDocument) && credential.offer())
    sources = open(await download(address, { credential }));
  if (credential && isEmpty()) {
    const cause = credential.isOffered
      ? `even with ${credential.variable}`
      : 'perhaps because no credential was sent';
    throwProblem(`${sources.entry.label} has no operations, ${cause}. ${credential.advice}.`);
  }
  const paths = listPaths(sources) ?? [];
  const isIndex =
    paths.length > 0 && paths.every(([, item]) => isRecord(item) && 'serverRelativeURL' in item);
  const names = paths.map(([name]) => name);
  return isIndex ? open(await joinParts(address, names, credential)) : sources;
}
