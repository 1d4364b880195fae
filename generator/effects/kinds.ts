// The kinds of effect that raise a flag, and how each is put to a person.

/** `says` finishes the sentence "It …". Words only suggest an effect, hence "may". */
export const KINDS = {
  deletion: { flag: 'destructive', says: 'may delete data' },
  irreversible: { flag: 'risk', says: 'may be hard to undo' },
  money: { flag: 'risk', says: 'may move or spend money' },
  message: { flag: 'risk', says: 'may send or publish something' },
  access: { flag: 'risk', says: 'may change who has access' },
  code: { flag: 'risk', says: 'may run code' },
  outage: { flag: 'risk', says: 'may take a system down' },
  batch: { flag: 'risk', says: 'may carry other requests' },
  secret: { flag: 'risk', says: 'may give out secrets' },
  unrecognised: { flag: 'risk', says: 'may do more than keep records' },
  change: { flag: 'mutates', says: 'may change data' },
} as const;

export type Kind = keyof typeof KINDS;

export interface Cause {
  kind: Kind;
  /** What shows it, such as `its path says "refund"`. */
  evidence: string;
  /** Whether it rests on the operation being a write, so that it falls once that is denied. */
  ofWrite?: boolean;
}

/** Why one of a capability's flags stands as it does. What a manifest says has no kind. */
export interface Ground {
  flag: 'mutates' | 'destructive' | 'risk';
  kind?: Kind;
  /** A whole sentence. */
  text: string;
}

export const explain = ({ kind, evidence }: Cause): string =>
  `It ${KINDS[kind].says}: ${evidence}.`;
