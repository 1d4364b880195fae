// What a request in plain words asks for.
import { type Intent, impliedBy, intentsOf, PHRASES } from './vocabulary.js';
import { stemOf, termsOf, wordsOf } from './words.js';

/** A whole request, or one of its steps. */
export interface Ask {
  terms: Set<string>;
  /** The words that open its commands. */
  verbs: Set<string>;
  /** The sorts of change that its verbs ask for. */
  changes: Set<Intent>;
  onlyAsks: boolean;
}

export interface Request extends Ask {
  /** Quoted, or capitalised inside a sentence, and so more likely a thing's name than the API's. */
  names: Set<string>;
  /** Used only as things, as "attachment" and "the list" are, though they stem like verbs. */
  nouns: Set<string>;
  /** "Create a release and upload a file" has two. */
  steps: Ask[];
  /** The terms that neighbouring words would be if written as one, as "user group" may be. */
  compounds: string[];
  asksWho: boolean;
  /** All of its terms in order, to compare with an id or a summary. */
  whole: string[];
}

/** Stands for "I", "my" and "mine". */
export const OWN = 'my';

const MAX_REQUEST_LENGTH = 1000;
const MAX_WORDS = 80;
const MAX_STEPS = 6;
const PIECE = /(?<=^|\s)(?:'[^']+'|"[^"]+"|“[^”]+”)(?=$|[\s.,;:!?])|「[^」]+」|\S+/g;
/** Here "I" only says who is speaking, and nothing about whose things are meant. */
const COURTESY =
  /\b(?:I(?:'d| would)? (?:just |really )?(?:want|need|like|wish|have to)(?: you)?(?: to)?|(?:how )?(?:can|could|may|should) (?:I|you|we)|how do I|help me|let me|let's|please|I(?:'m| am) (?:trying|going) to)\b/gi;
/** Words that pick among a reply's items or address the agent. */
const FILLER =
  /(?<=\w) me\b|\b(?:first|second|third|one|two|three|called|named|all|right|(?:some|any|every)thing|more|still|really|know)\b/gi;
const QUESTION = /^(?:who|what|which|when|where|why|how|is|are|was|were|do|does|did|search)\b/i;
const DETERMINER = /^(?:the|an?|my|our|your|this|that|each|every|its|their|of|which)$/i;
const NOUN_ENDING = /(?:ment|ion|[^s]s)\W*$/;
const JOINT = /^(?:and|then|also|plus|&|[,;.!?]+)$/i;

/** A word, or a quotation. */
interface Piece {
  piece: string;
  isName: boolean;
}

type Role = 'name' | 'noun' | 'other';

function stepsIn(text: string): Piece[][] {
  const steps: Piece[][] = [[]];
  let startsSentence = true;
  for (const piece of text.match(PIECE)?.slice(0, MAX_WORDS) ?? []) {
    const isName = /^['"“「]/.test(piece) || (!startsSentence && /^(?!I\b)\p{Lu}/u.test(piece));
    if (!JOINT.test(piece)) steps.at(-1)?.push({ piece, isName });
    if (JOINT.test(piece) || /[,;.!?、。]$/.test(piece)) steps.push([]);
    startsSentence = /[.!?]$/.test(piece);
  }
  return steps.filter((step) => step.length > 0);
}

function compoundsIn(text: string): string[] {
  const words = wordsOf(text);
  return words.slice(1).flatMap((second, index) => {
    const first = words[index] ?? '';
    const [stem] = termsOf(first);
    return stem && stemOf(second) ? termsOf(`${first}${second} ${stem}${second}`) : [];
  });
}

/** `uses` gets each term, under the part that it plays. */
function readStep(pieces: Piece[], uses: Record<Role, Set<string>>): Ask {
  const isQuestion = QUESTION.test(pieces[0]?.piece ?? '');
  const [terms, verbs, intents] = [new Set<string>(), new Set<string>(), new Set<Intent>()];
  for (const [index, { piece, isName }] of pieces.entries()) {
    const isOwn = !isName && /^(?:I|my|mine|myself)(?:'\w+)?\W*$/i.test(piece);
    const followsDeterminer = DETERMINER.test(pieces[index - 1]?.piece ?? '');
    const isNoun = followsDeterminer || (index > 0 && NOUN_ENDING.test(piece));
    const role = isName ? 'name' : isNoun ? 'noun' : 'other';
    // In "the albums I saved" nothing is to be saved.
    const mayBeVerb = role === 'other' && !/ed\W*$/.test(piece);
    for (const term of isOwn ? [OWN] : termsOf(piece)) {
      const opens = mayBeVerb && !isQuestion && terms.size === 0 && !/[^s]s$/.test(piece);
      if (opens) verbs.add(term);
      if (mayBeVerb) for (const intent of intentsOf(term)) intents.add(intent);
      if (opens) for (const intent of impliedBy(term)) intents.add(intent);
      terms.add(term);
      uses[role].add(term);
    }
  }
  const reads = intents.delete('read') || isQuestion;
  return { terms, verbs, changes: intents, onlyAsks: reads && intents.size === 0 };
}

export function readRequest(query: string): Request {
  const asked = query.slice(0, MAX_REQUEST_LENGTH);
  const text = PHRASES.reduce(
    (each, [phrase, meaning]) => each.replace(phrase, meaning),
    asked.replace(/(?<=\w)’/g, "'").replace(COURTESY, 'to'),
  ).replace(FILLER, '');
  const uses = { name: new Set<string>(), noun: new Set<string>(), other: new Set<string>() };
  const steps = stepsIn(text)
    .map((pieces) => readStep(pieces, uses))
    .filter(({ terms }) => terms.size > 0);
  const all = <T>(pick: (step: Ask) => Set<T>): Set<T> =>
    new Set(steps.flatMap((step) => [...pick(step)]));
  const changes = all((step) => step.changes);
  return {
    terms: all((step) => step.terms),
    verbs: all((step) => step.verbs),
    changes,
    onlyAsks: changes.size === 0 && steps.some((step) => step.onlyAsks),
    names: new Set([...uses.name].filter((term) => !uses.noun.has(term) && !uses.other.has(term))),
    nouns: new Set([...uses.noun].filter((term) => !uses.other.has(term))),
    steps: steps.slice(0, MAX_STEPS),
    compounds: compoundsIn(text),
    asksWho: /\bwho(?:m|se)?\b/i.test(text),
    whole: termsOf(asked),
  };
}
