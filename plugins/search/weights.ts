// Every number that shapes the ranking. They were chosen together on the task sets that
// docs/benchmarks.md names.

/** The weightiest first. */
export const FIELD_WEIGHTS = {
  summary: 3,
  id: 2,
  names: 2,
  description: 1,
  takes: 0.5,
  returns: 0.35,
};

export const WEIGHTS = {
  /** A word that means the same, beside the word itself. */
  related: 0.7,
  /** A word that the document uses only in prose, taken for the thing that the prose is about. */
  inferred: 0.7,
  mistyped: 0.5,
  /** The power to which a hit is raised, as a share of the best: lower brings them closer. */
  spread: 0.7,
  /** A name, and a verb that any API shares, say little about which capability is meant. */
  name: 0.45,
  verb: 0.4,
  /** "I" and "my", which say whose things are meant and not which. */
  own: 0.5,
  /** A word among the arguments of a write that is asked for, beside the word's best match. */
  argument: 0.7,
  /** Each step of a request, beside its best match as a whole. */
  step: 1,
  /** How sharply a step favours its best matches, and how much of it one of them meets. */
  stepFocus: 3,
  stepMet: 0.6,
  /** The other steps' words, in a step that names its own thing and in one that does not. */
  context: 0.25,
  it: 0.6,
  /** The least that is left of a write that suits the request as a whole, but none of its steps. */
  crossed: 0.6,
  /** Another verb of a resource that was picked. */
  sibling: 0.15,
  /** The read of what a picked update changes, beside any other sibling. */
  readFirst: 2.5,
  /** For each word of its id and summary that the request does not have. */
  unsaid: 0.75,
  /** Of id and summary, the share of the one that is closer to the request. */
  closer: 0.75,
  /** An unsaid word that more than this share of the capabilities have, beside any other. */
  commonShare: 0.2,
  common: 0.4,
  /** A word such as "latest", where the thing that it qualifies is not matched. */
  loose: 0.3,
  /** What returns people, when the question is who. */
  who: 1.3,
  /** Also a streaming twin that was not asked for. */
  deprecated: 0.35,
  /**
   * A read when a change is asked for, a change of another sort than the one asked for, and one
   * that is clearly unwanted.
   */
  read: 0.65,
  otherChange: 0.6,
  unwanted: 0.35,
  /** The read of one thing, when a list is all that is asked for. */
  single: 0.75,
  /** How much of a word is used up by a result that matches it best. */
  used: 0.3,
  /** A look-up, beside the result that needs it, and how much of the need one look-up meets. */
  lookup: 0.9,
  met: 0.42,
  /** A need for a kind of thing that the request neither mentions nor seems to name. */
  unasked: 0.75,
  /** A need for what only holds the thing, as a repository holds an issue. */
  outer: 0.55,
  /** The least appeal of the plainest way to look a thing up. */
  plainest: 0.7,
  /**
   * A look-up's appeal before the request's words are counted, and for a free-text search when the
   * request names something.
   */
  plainAppeal: 0.4,
  finderAppeal: 1.2,
  /** The power to which a look-up's yield is raised, against those that only mention the thing. */
  along: 1.3,
  /** A look-up that needs a further identifier, and one from another domain. */
  further: 0.5,
  stranger: 0.9,
  /** A word that no capability has, as a sign that the request names something. */
  unknownWord: 0.6,
  /**
   * What can follow from a result: its match is raised, and a read that tells more about the same
   * thing gains a little regardless.
   */
  follow: 0.3,
  detail: 0.15,
  part: 0.4,
  unmentioned: 0.5,
};
