// The kinds of effect that raise a flag, and how each is told to a person.

/** `says` finishes the sentence "It …". */
export const KINDS = {
  deletion: { flag: 'destructive', says: 'deletes data' },
  irreversible: { flag: 'risk', says: 'is hard to undo' },
  money: { flag: 'risk', says: 'moves or spends money' },
  message: { flag: 'risk', says: 'sends or publishes a message' },
  access: { flag: 'risk', says: 'changes who has access' },
  code: { flag: 'risk', says: 'starts code' },
  outage: { flag: 'risk', says: 'takes a system down' },
  batch: { flag: 'risk', says: 'carries other requests' },
  secret: { flag: 'risk', says: 'reads secrets' },
  unrecognised: { flag: 'risk', says: 'is not recognisably an ordinary write' },
  change: { flag: 'mutates', says: 'changes data' },
} as const;

export type Kind = keyof typeof KINDS;

export interface Cause {
  kind: Kind;
  /** What shows it, such as `its name says "refund"`. */
  evidence: string;
  /** Whether it rests on the operation being a write, so that it falls once that is denied. */
  ofWrite?: boolean;
}

/** Why a capability's flag stands as it does, in a sentence. What a manifest says has no kind. */
export interface Ground {
  kind?: Kind;
  text: string;
}

export const namedBy = (kind: Kind, words: string): Cause => ({
  kind,
  evidence: `its name says "${words}"`,
});

export const explain = ({ kind, evidence }: Cause): string =>
  `It ${KINDS[kind].says}: ${evidence}.`;
