// Many documents give their schemas no names. A thing is then known by its fields, which resemble
// those of `GET /things/{id}`.

import { groupBy } from '../../runtime/core/collections.js';
import { type Definitions, listProperties } from '../../runtime/core/schema/walk.js';
import type { CapabilityModel } from '../model/model.js';
import { listPathKinds } from './kinds.js';

const MIN_SHARED_FIELDS = 3;
const MIN_LIKENESS = 0.4;
/** A field that more kinds than this have tells none of them apart. */
const MAX_HOLDERS = 24;

/** What one `GET /things/{id}` says a thing looks like. */
export interface Portrait {
  kinds: string[];
  fields: string[];
}

export function makePortrait(
  { http, mutates, signature }: CapabilityModel,
  definitions: Definitions,
): Portrait[] {
  const output = http && !mutates && /\}\/?$/.test(http.path) ? signature.output : undefined;
  const kinds = output && listPathKinds(http?.path ?? '').at(-1);
  return output && kinds
    ? [{ kinds, fields: [...listProperties(output, definitions).keys()] }]
    : [];
}

/**
 * Makes a function that gives the kinds of the thing that a list of field names is most like, if
 * any.
 */
export function createRecogniser(portraits: Portrait[]): (fields: string[]) => string[] {
  const mentions = portraits.flatMap(({ kinds, fields }) =>
    fields.map((field) => ({ field, kinds })),
  );
  const holders = groupBy(mentions, ({ field }) => field);
  return (fields) => {
    const shared = new Map<string, { kinds: string[]; fields: Set<string>; weight: number }>();
    let whole = 0;
    for (const field of fields) {
      const having = holders.get(field) ?? [];
      const rarity = Math.log(1 + portraits.length / Math.max(having.length, 2));
      whole += rarity;
      for (const { kinds } of having.length > MAX_HOLDERS ? [] : having) {
        const match = shared.get(kinds.join()) ?? { kinds, fields: new Set(), weight: 0 };
        if (!match.fields.has(field)) match.weight += rarity;
        match.fields.add(field);
        shared.set(kinds.join(), match);
      }
    }
    const [best] = [...shared.values()].sort((one, other) => other.weight - one.weight);
    return best && best.fields.size >= MIN_SHARED_FIELDS && best.weight >= whole * MIN_LIKENESS
      ? best.kinds
      : [];
  };
}
