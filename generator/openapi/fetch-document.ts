// A document that the user named by its URL, whole: servers show strangers less, or list its parts.
import { isRecord, stringifyJson } from '../../runtime/core/json.js';
import { throwProblem } from '../problems.js';
import type { DocumentCredential } from './document-credential.js';
import { download } from './download.js';
import { isWebPage, parseText } from './parse.js';
import { labelUrl, MAX_BYTES, refuseSize, Sources } from './sources.js';

const MAX_PARTS = 2000;

function listPaths(sources?: Sources): [string, unknown][] | undefined {
  const data = sources?.entry.data;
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
  const label = labelUrl(index);
  if (names.length > MAX_PARTS)
    throwProblem(`${label} lists over ${MAX_PARTS} documents. Give one of them.`);
  let [whole, size]: [unknown, number] = [undefined, 0];
  for (const name of names.toSorted()) {
    const address = `${label.replace(/\/$/, '')}/${name}`;
    const text = await download(address, { credential });
    size += text.length;
    if (size > MAX_BYTES) refuseSize(label);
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
  // In its place, a stranger may be shown a login page, or a document with no operations.
  const fetchOnce = async (): Promise<Sources | undefined> => {
    const text = await download(address, { credential });
    return credential && isWebPage(text) ? undefined : open(text);
  };
  let sources = await fetchOnce();
  const isWithheld = (): boolean => !sources || listPaths(sources)?.length === 0;
  if ((isWithheld() || credential?.isMeantForDocument) && credential?.offer())
    sources = await fetchOnce();
  if (!sources || (credential && isWithheld())) {
    const found = sources ? 'has no operations' : 'is a web page and no YAML or JSON document';
    const cause = credential?.isOffered
      ? `even with ${credential.variable}`
      : 'perhaps because no credential was sent';
    const other = sources ? '' : ", or give the document's own address";
    throwProblem(`${labelUrl(address)} ${found}, ${cause}. ${credential?.advice}${other}.`);
  }
  const paths = listPaths(sources) ?? [];
  const isIndex =
    paths.length > 0 && paths.every(([, item]) => isRecord(item) && 'serverRelativeURL' in item);
  const names = paths.map(([name]) => name);
  return isIndex ? open(await joinParts(address, names, credential)) : sources;
}
