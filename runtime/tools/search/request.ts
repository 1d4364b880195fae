// What a request in plain words asks for.
import { type Intent, intentsOf } from './vocabulary.js';
import { termsOf } from './words.js';

export interface Request {
  /** `isName`: quoted, or capitalised inside a sentence, and so more likely a thing's name than a word of the API. */
  terms: { term: string; isName: boolean }[];
  /** The sorts of change that its verbs ask for. */
  changes: Set<Intent>;
  onlyAsks: boolean;
  /** All of its terms in order, to compare with an id or a summary. */
  whole: string;
}

const MAX_REQUEST_LENGTH = 1000;
const PIECE = /(?<=^|\s)(?:'[^']+'|"[^"]+"|“[^”]+”)(?=$|[\s.,;:!?])|「[^」]+」|\S+/g;
/** Words that pick among a reply's items or address the agent. */
const FILLER =
  /(?<=\w) me\b|\b(?:first|second|third|one|two|three|called|named|all|right|something|more)\b/gi;
const QUESTION = /^\s*(?:who|what|which|when|where|how many|search)\b/i;

export function readRequest(query: string): Request {
  const asked = query.slice(0, MAX_REQUEST_LENGTH);
  const text = asked.replace(FILLER, '').replace(/\b(?:a|an) new\b/gi, 'create');
  const terms = new Map<string, boolean>();
  const changes = new Set<Intent>();
  let startsSentence = true;
  for (const piece of text.match(PIECE) ?? []) {
    const isName =
      /^['"“「]/.test(piece) || (!startsSentence && /^\p{Lu}/u.test(piece) && !/^I\b/.test(piece));
    for (const term of termsOf(piece)) {
      terms.set(term, isName && (terms.get(term) ?? true));
      // In "the albums I saved" nothing is to be saved.
      if (!isName && !/ed\W*$/.test(piece))
        for (const intent of intentsOf(term)) if (intent !== 'read') changes.add(intent);
    }
    startsSentence = /[.!?]$/.test(piece);
  }
  const hasReadVerb = [...terms].some(
    ([term, isName]) => !isName && intentsOf(term).includes('read'),
  );
  return {
    terms: [...terms].map(([term, isName]) => ({ term, isName })),
    changes,
    whole: termsOf(asked).join(' '),
    onlyAsks: changes.size === 0 && (hasReadVerb || QUESTION.test(text)),
  };
}
