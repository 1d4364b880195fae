// What a request in plain words asks for.
import { type Intent, isSharedVerb, listIntents, PHRASES } from './vocabulary.js';
import { toTerms } from './words.js';

export interface Word {
  term: string;
  /** Quoted, or capitalised inside a sentence, and so more likely a thing's name than the API's. */
  isName: boolean;
  /** Whether it says which thing is meant, as a shared verb and "my" do not. */
  isTopic: boolean;
}

/** "Create a release and upload a file" has two. */
export interface Step {
  words: Word[];
  /** The term that opens it as a command. */
  verb?: string;
  /** What its verbs ask for. A question asks to read. */
  intents: Intent[];
}

const MAX_REQUEST_LENGTH = 1000;
const MAX_WORDS = 80;
const MAX_STEPS = 6;
/** A word, or a quotation. */
const PIECE = /(?<=^|\s)(?:'[^']+'|"[^"]+"|“[^”]+”)(?=$|[\s.,;:!?])|「[^」]+」|\S+/g;
const QUESTION = /^(?:who|what|which|when|where|why|how|is|are|was|were|do|does|did|search)\b/i;
const DETERMINER = /^(?:the|an?|my|our|your|this|that|each|every|its|their|of|which)$/i;
const JOINT = /^(?:and|then|also|plus|&|[,;.!?]+)$/i;

export function readSteps(query: string): Step[] {
  const text = PHRASES.reduce(
    (each, [phrase, meaning]) => each.replace(phrase, meaning),
    query.slice(0, MAX_REQUEST_LENGTH),
  );
  const pieces = text.match(PIECE)?.slice(0, MAX_WORDS) ?? [];
  const steps: Step[] = [];
  for (const [index, piece] of pieces.entries()) {
    const before = pieces[index - 1] ?? '.';
    if (JOINT.test(piece)) continue;
    if (steps.length < MAX_STEPS && (JOINT.test(before) || /[,;.!?、。]$/.test(before)))
      steps.push({ words: [], intents: QUESTION.test(piece) ? ['read'] : [] });
    const step = steps.at(-1) as Step;
    const isName = /^['"“「]/.test(piece) || (!/[.!?]$/.test(before) && /^\p{Lu}/u.test(piece));
    // "Attachment" and "the list" are things, though they stem like verbs.
    const isNoun =
      DETERMINER.test(before) || (step.words.length > 0 && /(?:ment|ion|[^s]s)\W*$/.test(piece));
    for (const term of toTerms(piece)) {
      // In "the albums I saved" nothing is to be saved.
      if (!isName && !isNoun && !/ed\W*$/.test(piece)) {
        const opens = step.words.length + step.intents.length === 0 && !/[^s]s$/.test(piece);
        if (opens) step.verb = term;
        step.intents.push(...listIntents(term, opens));
      }
      step.words.push({ term, isName, isTopic: term !== 'my' && (isNoun || !isSharedVerb(term)) });
    }
  }
  // In "list rates and currencies", the second step goes by the verb of the first.
  for (const [index, step] of steps.entries())
    if (step.intents.length === 0) step.intents = steps[index - 1]?.intents ?? [];
  return steps;
}
