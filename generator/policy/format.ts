// The format of app.policy.yaml, as it stands once its JSON Schema has accepted a file.
import type { PolicyEntry } from '../../runtime/core/declarations.js';
import type { Rule } from '../manifest/format.js';

export const POLICY_FILE = 'app.policy.yaml';
export const EFFECTS = ['deny', 'ask', 'allow'] as const;

export type WrittenEntry = Rule['match'] &
  Pick<PolicyEntry, 'missing' | 'limit' | 'reason'> & {
    callers?: string | string[];
    approvers?: string | string[];
    /** A value or a JSON Schema, by an argument's name or a dotted path into it. */
    when?: Record<string, unknown>;
    unless?: Record<string, unknown>;
  };

/** A bare text is an id. A key with nothing after it is an empty list. */
export type PolicyManifest = {
  format?: 1;
  groups?: Record<string, string[]> | null;
} & { [Effect in (typeof EFFECTS)[number]]?: (string | WrittenEntry)[] | null };
