// Every number that shapes the ranking. They were chosen together on the tasks in bench/search.

export const FIELD_WEIGHTS = {
  summary: 3,
  id: 2,
  names: 2,
  description: 1,
  takes: 0.5,
  returns: 0.35,
};

export const WEIGHTS = {
  /** A word that means the same, or is spelled nearly so, beside the word itself. */
  related: 0.7,
  /** The power to which a hit is raised, as a share of the best: lower brings them closer. */
  spread: 0.7,
  /** A name, "my", and a verb that any API shares say little about which capability is meant. */
  minor: 0.4,
  /** A word among the arguments of a write that is asked for, beside the word's best match. */
  argument: 0.7,
  /** For each word of its id and summary that the request does not have. */
  unsaid: 0.75,
  /** A read or a change of another sort than was asked for, and one that is clearly unwanted. */
  other: 0.6,
  unwanted: 0.35,
  /** The urgency of a look-up and of what may follow a result, beside that result's value. */
  lookUp: 0.9,
  follow: 0.15,
  /** A look-up of what the request does not mention, or that needs a further identifier itself. */
  unasked: 0.6,
  further: 0.5,
  /** A look-up's appeal before the request's words count, and a search's if a name is given. */
  plain: 0.4,
  finder: 1.2,
  /** The plainest look-up beside all of them, and a search for a name beside the best match. */
  plainest: 0.5,
  byName: 0.4,
  /** How much of a word, and of any other want, its best match uses up. */
  used: 0.3,
  met: 0.5,
};
