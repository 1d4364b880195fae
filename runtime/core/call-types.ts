// Types for calling a capability by its id. `Calls` is a generated table from ids to signatures.

/**
 * An id that is only known at run time is any text. One that is written out must be in the table.
 */
export type IdIn<Calls, Id extends string> = string extends Id
  ? Id
  : unknown extends Calls
    ? Id
    : Id extends keyof Calls
      ? Id
      : keyof Calls & string;

type PartOf<Calls, Id, Part extends string, Otherwise> = Id extends keyof Calls
  ? Calls[Id] extends Record<Part, infer Found>
    ? Found
    : never
  : Otherwise;

export type InputOf<Calls, Id> = PartOf<Calls, Id, 'input', object>;
export type OutputOf<Calls, Id> = PartOf<Calls, Id, 'output', unknown>;
export type ItemOf<Calls, Id> = PartOf<Calls, Id, 'item', unknown>;

declare const CALLS: unique symbol;

/** Lets a domain's generated interface say what its code may call. No value has this key. */
export interface Calling<Calls> {
  readonly [CALLS]?: Calls;
}

export type CallsOf<Handlers> = Handlers extends Calling<infer Calls> ? Calls : unknown;
