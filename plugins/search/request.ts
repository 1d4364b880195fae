// What a request in plain words asks for.
import { type Intent, listIntents, PHRASES } from './vocabulary.js';
import { toTerms } from './words.js';

/** A whole request, or one of its steps. */
export interface Ask {
  terms: string[];
  /** The words that open its commands. */
  verbs: string[];
  /** What its verbs ask for. A question asks to read. */
  intents: Intent[];
}

export interface Request extends Ask {
  /** Quoted, or capitalised inside a sentence, and so more likely a thing's name than the API's. */
  names: string[];
  /** Used as things, as "attachment" and "the list" are, though they stem like verbs. */
  nouns: string[];
  /** "Create a release and upload a file" has two. */
  steps: Ask[];
}

const MAX_REQUEST_LENGTH = 1000;
const MAX_WORDS = 80;
const MAX_STEPS = 6;
/** A word, or a quotation. */
const PIECE = /(?<=^|\s)(?:'[^']+'|"[^"]+"|“[^”]+”)(?=$|[\s.,;:!?])|「[^」]+」|\S+/g;
const QUESTION = /^(?:who|what|which|when|where|why|how|is|are|was|were|do|does|did|search)\b/i;
const DETERMINER = /^(?:the|an?|my|our|your|this|that|each|every|its|their|of|which)$/i;
const JOINT = /^(?:and|then|also|plus|&|[,;.!?]+)$/i;

export function readRequest(query: string): Request {
  const text = PHRASES.reduce(
    (each, [phrase, meaning]) => each.replace(phrase, meaning),
    query.slice(0, MAX_REQUEST_LENGTH),
  );
  const pieces = text.match(PIECE)?.slice(0, MAX_WORDS) ?? [];
  const [names, nouns, steps]: [string[], string[], Ask[]] = [[], [], []];
  for (const [index, piece] of pieces.entries()) {
    const before = pieces[index - 1] ?? '.';
    if (JOINT.test(piece)) continue;
    if (JOINT.test(before) || /[,;.!?、。]$/.test(before))
      steps.push({ terms: [], verbs: [], intents: QUESTION.test(piece) ? ['read'] : [] });
    const step = steps.at(-1) as Ask;
    const isName = /^['"“「]/.test(piece) || (!/[.!?]$/.test(before) && /^\p{Lu}/u.test(piece));
    const isNoun =
      DETERMINER.test(before) || (step.terms.length > 0 && /(?:ment|ion|[^s]s)\W*$/.test(piece));
    for (const term of toTerms(piece)) {
      const opens = step.terms.length + step.intents.length === 0 && !/[^s]s$/.test(piece);
      if (isName || isNoun) (isName ? names : nouns).push(term);
      // In "the albums I saved" nothing is to be saved.
      else if (!/ed\W*$/.test(piece)) {
        if (opens) step.verbs.push(term);
        step.intents.push(...listIntents(term, opens));
      }
      step.terms.push(term);
    }
  }
  const gather = <Item>(pick: (step: Ask) => Item[]): Item[] => [...new Set(steps.flatMap(pick))];
  return {
    terms: gather(({ terms }) => terms),
    verbs: gather(({ verbs }) => verbs),
    intents: gather(({ intents }) => intents),
    names,
    nouns,
    steps: steps.filter(({ terms }) => terms.length > 0).slice(0, MAX_STEPS),
  };
}
