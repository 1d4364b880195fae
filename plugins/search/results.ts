// What a search shows of the capabilities that it found, and of the API when it found none.
import { rankByCount, type SearchEntry, shorten, takeWithin } from '../../runtime/core/index.js';
import { countBytes } from '../../runtime/mcp/index.js';

/** Ten results stay under 4,000 bytes. */
const RESULT_BYTES = 385;
const MIN_SUMMARY_BYTES = 60;
const MAX_OTHER_VERBS_BYTES = 110;
/** Only the best results show their resource's other verbs. */
const RESULTS_WITH_VERBS = 4;
const MAX_VOCABULARY_LENGTH = 1200;

const getResource = (id: string): string => id.slice(0, id.lastIndexOf('.'));

const shortenToBytes = (text: string, bytes: number): string =>
  shorten(text, new TextEncoder().encodeInto(text, new Uint8Array(Math.max(bytes, 0))).read);

function showResult(entry: SearchEntry, verbs: string[]): object {
  const { id, summary, required, mutates, risk, deprecated } = entry;
  const room = (value: object): number => RESULT_BYTES - countBytes(value);
  const plain = {
    id,
    summary: '',
    required,
    mutates,
    risk: risk === 'high' ? risk : undefined,
    deprecated,
  };
  const fitting =
    room(plain) >= MIN_SUMMARY_BYTES
      ? plain
      : { ...plain, required: `${Object.keys(required).length} arguments: use describe` };
  const bytes = Math.min(MAX_OTHER_VERBS_BYTES, room(fitting) - MIN_SUMMARY_BYTES - 20);
  const shown = takeWithin(verbs, bytes, 1);
  const otherVerbs = [...shown, ...(shown.length < verbs.length ? ['…'] : [])].join(' ');
  const result = shown.length > 0 ? { ...fitting, otherVerbs } : fitting;
  return { ...result, summary: shortenToBytes(summary, room(result) - 3) };
}

/** `entries` are all that the caller may see. */
export function showResults(found: SearchEntry[], entries: SearchEntry[]): object[] {
  const resources = found.map(({ id }) => getResource(id));
  return found.map((entry, index) => {
    const resource = getResource(entry.id);
    const showsVerbs = index < RESULTS_WITH_VERBS && resources.indexOf(resource) === index;
    const others = (showsVerbs ? entries : []).filter(
      (other) =>
        other.id.startsWith(`${resource}.`) &&
        !other.deprecated &&
        !found.some(({ id }) => id === other.id),
    );
    return showResult(
      entry,
      others.map(({ id }) => id.slice(resource.length + 1)),
    );
  });
}

/** The API's own words for its things: each domain with its resources, the largest first. */
export function listVocabulary(entries: SearchEntry[]): Record<string, string> {
  const words = new Map<string, string[]>();
  let room = MAX_VOCABULARY_LENGTH;
  for (const [resource] of rankByCount(entries.map(({ id }) => getResource(id)))) {
    const [domain = '', name = ''] = resource.split('.');
    room -= words.has(domain) ? name.length + 1 : resource.length + 6;
    if (room < 0) break;
    words.set(domain, [...(words.get(domain) ?? []), name]);
  }
  return Object.fromEntries([...words].map(([domain, names]) => [domain, names.join(' ')]));
}
