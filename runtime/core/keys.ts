// The two kinds of typed key by which the runtime and its plug-ins meet.

/** A place where any number of plug-ins add a value, such as a tool or a router step. */
export class Hook<Value> {
  /** Carries the type. It is never set. */
  declare readonly value: Value;
}

/** A feature's own state on a call or a result. Copies keep it, and nothing prints it. */
export class StateKey<Value> {
  readonly #symbol: symbol;

  constructor(name: string) {
    this.#symbol = Symbol(name);
  }

  get(holder: object): Value | undefined {
    return (holder as Record<symbol, Value | undefined>)[this.#symbol];
  }

  /** Changes `holder` itself. It is for an error, which a spread cannot copy. */
  set<Holder extends object>(holder: Holder, value: Value | undefined): Holder {
    (holder as Record<symbol, unknown>)[this.#symbol] = value;
    return holder;
  }

  /** Gives a copy of `holder` that has the value. */
  with<Holder extends object>(holder: Holder, value: Value | undefined): Holder {
    return this.set(Object.assign({}, holder), value);
  }
}

/** Middleware: it may act before and after `next`, or answer in its place. */
export type Around<Run> = (next: Run) => Run;

/** The first of `steps` is the outermost. */
export const chain = <Run>(steps: readonly Around<Run>[], last: Run): Run =>
  steps.reduceRight((next, step) => step(next), last);
